// How much two sets of items overlap, against two random sets of their sizes. The values are exact, not sampled.
import type { Overlap } from "../../../protos/types.ts";
import { at, range } from "../../base/collections.ts";
import { hypergeometric } from "../../statistics/distributions.ts";
import { sum } from "../../statistics/summary.ts";

const TAIL = 0.025;

export type OverlapCounts = Pick<Overlap, "firstConfused" | "secondConfused" | "shared">;

export function overlapOf(counts: OverlapCounts, items: number): Omit<Overlap, "first" | "second"> {
  const { firstConfused: first, secondConfused: second, shared } = counts;
  if (first === 0 || second === 0) return counts;
  const jaccardOf = (common: number): number => (100 * common) / (first + second - common);
  const chances = range(Math.min(first, second) + 1).map((common) => hypergeometric(common, items, first, second));
  const chanceJaccard = sum(chances.map((chance, common) => chance * jaccardOf(common)));
  const quantile = (share: number): number => {
    let [common, below] = [0, at(chances, 0)];
    while (below < share) below += at(chances, ++common);
    return jaccardOf(common);
  };
  return {
    ...counts,
    jaccard: jaccardOf(shared),
    chanceJaccard,
    chanceInterval: { low: quantile(TAIL), high: quantile(1 - TAIL) },
    ratio: jaccardOf(shared) / chanceJaccard,
    pValue: Math.min(1, sum(chances.slice(shared))),
  };
}
