import type { Interval } from "../../../../protos/types.ts";
import { at } from "../../../base/collections.ts";
import { intervalAround } from "../../../statistics/interval.ts";
import { jackknife, type Statistic } from "../../../statistics/jackknife.ts";
import type { ItemScores } from "../../../statistics/scores.ts";
import { mean } from "../../../statistics/summary.ts";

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
    return found && intervalAround(found, { ceiling, unit });
  };
  const relative = (accuracyOf: Statistic): Interval | undefined =>
    accuracy && intervalOf((curve) => (100 * accuracyOf(curve)) / at(curve, 0), 100 / accuracy.value);
  return {
    sMeta: intervalOf((curve) => at(curve, 0), 1, 100),
    pMean: relative((curve) => mean(curve.slice(1))),
    relativeScores: positions.map((_, index) => relative((curve) => at(curve, index + 1))),
  };
}
