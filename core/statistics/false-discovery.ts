import { at } from "../base/collections.ts";

/** Benjamini and Hochberg's adjusted p-values, in the order given. */
export function adjustPValues(pValues: number[]): number[] {
  const largestFirst = [...pValues.keys()].sort((a, b) => at(pValues, b) - at(pValues, a));
  const adjusted = [...pValues];
  let least = 1;
  for (const [larger, index] of largestFirst.entries()) {
    least = Math.min(least, (at(pValues, index) * pValues.length) / (pValues.length - larger));
    adjusted[index] = least;
  }
  return adjusted;
}
