/** The best entrant for each main check of the default gate, since one accuracy may fall while another rises. */
export function bestOf<Entrant>(entrants: Entrant[], accuraciesOf: (entrant: Entrant) => number[]): Entrant[] {
  const leaders = new Map<number, { entrant: Entrant; accuracy: number }>();
  for (const entrant of entrants) {
    for (const [check, accuracy] of accuraciesOf(entrant).entries()) {
      if (accuracy > (leaders.get(check)?.accuracy ?? -1)) leaders.set(check, { entrant, accuracy });
    }
  }
  return [...new Set([...leaders.values()].map(({ entrant }) => entrant))];
}
