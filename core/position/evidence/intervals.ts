import type { Interval } from "../../../protos/types.ts";
import { at } from "../../collections.ts";
import { jackknife, marginOf, type Statistic } from "../../statistics/jackknife.ts";
import type { ItemScores } from "../../statistics/scores.ts";
import { mean } from "../../statistics/summary.ts";

const TAIL = 0.025;

export interface Intervals {
  sMeta: Interval | undefined;
  pMean: Interval | undefined;
  relativeScores: (Interval | undefined)[];
}

/** Each item's scores are those alone and then at each position. */
export function intervalsOf(items: ItemScores[], positions: number[]): Intervals {
  const estimate = jackknife(items);
  const accuracy = estimate((curve) => at(curve, 0));
  const intervalOf = (statistic: Statistic, unit: number, ceiling = Infinity): Interval | undefined => {
    const found = estimate(statistic);
    if (!found) return undefined;
    // When all the clips agree there is still doubt: this share of clips could differ, and none of them have been drawn.
    const unseen = 1 - TAIL ** (1 / (found.freedom + 1));
    const margin = found.standardError > 0 ? marginOf(found, 1 - TAIL) : 100 * unseen * unit;
    return { low: Math.max(0, found.value - margin), high: Math.min(ceiling, found.value + margin) };
  };
  const relative = (accuracyOf: Statistic): Interval | undefined =>
    accuracy && intervalOf((curve) => (100 * accuracyOf(curve)) / at(curve, 0), 100 / accuracy.value);
  return {
    sMeta: intervalOf((curve) => at(curve, 0), 1, 100),
    pMean: relative((curve) => mean(curve.slice(1))),
    relativeScores: positions.map((_, index) => relative((curve) => at(curve, index + 1))),
  };
}
