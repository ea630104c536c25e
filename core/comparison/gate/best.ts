import type { Report } from "../../../protos/types.ts";
import { TEXT } from "../../protocols/budget/conditions.ts";
import { mean } from "../../statistics/summary.ts";

/** The best by each main check of the default gate, since one accuracy may slip while another rises. */
export function bestOf<Entrant>(entrants: Entrant[], accuraciesOf: (entrant: Entrant) => number[]): Entrant[] {
  const leaders = new Map<number, { entrant: Entrant; accuracy: number }>();
  for (const entrant of entrants) {
    for (const [check, accuracy] of accuraciesOf(entrant).entries()) {
      if (accuracy > (leaders.get(check)?.accuracy ?? -1)) leaders.set(check, { entrant, accuracy });
    }
  }
  return [...new Set([...leaders.values()].map(({ entrant }) => entrant))];
}

export function mainAccuracies({ position, budget, blind }: Report): number[] {
  if (position) return [mean(position.accuracies), position.sMeta ?? Number.NaN];
  if (!budget) return blind ? [blind.overall.accuracy] : [];
  const seeing = budget.conditions.filter(({ condition }, _, all) => condition !== TEXT || all.length === 1);
  return seeing.map(({ accuracy }) => accuracy ?? Number.NaN);
}
