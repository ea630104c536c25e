import type { Interval } from "../../protos/types.ts";
import { at, groupBy, range } from "../base/collections.ts";
import { intervalAround } from "./interval.ts";
import { sum } from "./summary.ts";

/** For each value, the number of values below it minus the number above it. */
export function centredRanks(values: number[]): number[] {
  const ranks = new Map<number, number>();
  let below = 0;
  for (const [value, { length }] of groupBy(Float64Array.from(values).sort(), (own) => own)) {
    ranks.set(value, 2 * below + length - values.length);
    below += length;
  }
  return values.map((value) => ranks.get(value) as number);
}

/**
 * How much more often a marked item's value is above an unmarked one's than below it. The interval sums each item's
 * influence within its group, since a group's items are not independent.
 */
export function cliffsDelta(
  values: number[],
  marked: boolean[],
  groups: number[][],
): { delta: number; interval: Interval } {
  const ranks = centredRanks(values);
  const sides = [true, false].map((side) => range(values.length).filter((item) => marked[item] === side));
  const pairs = at(sides, 0).length * at(sides, 1).length;
  const delta = sum(at(sides, 0).map((item) => at(ranks, item))) / pairs;
  const influence = values.map(() => 0);
  for (const [side, items] of sides.entries()) {
    const within = centredRanks(items.map((item) => at(values, item)));
    for (const [place, item] of items.entries()) {
      const wins = (side === 0 ? 1 : -1) * (at(ranks, item) - at(within, place));
      influence[item] = wins / pairs - delta / items.length;
    }
  }
  const freedom = groups.length - 1;
  const squares = sum(groups.map((group) => sum(group.map((item) => at(influence, item))) ** 2));
  const standardError = squares < 1e-18 ? 0 : Math.sqrt((squares * groups.length) / freedom);
  const estimate = { value: delta, corrected: delta, standardError, freedom };
  return { delta, interval: intervalAround(estimate, { floor: -1, ceiling: 1, unit: 0.01 }) };
}
