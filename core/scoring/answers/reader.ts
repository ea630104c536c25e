/** Raise it when a reply may be read otherwise. Reports without one are of reader 1. */
export const READER = "2";

/** What a report records once this reader has read some of its replies. */
export function readersAfter(recorded: string | undefined, hasOutcomes: boolean): string {
  const earlier = recorded ?? (hasOutcomes ? "1" : READER);
  return earlier.endsWith(READER) ? earlier : `${earlier} and ${READER}`;
}
