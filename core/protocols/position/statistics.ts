// The metrics as functions of the columns' means, for the jackknife. Each is undefined for columns that cannot give it.
import { at } from "../../base/collections.ts";
import type { Statistic } from "../../statistics/jackknife.ts";
import { mean, variance } from "../../statistics/summary.ts";
import { accuracyAt, type Columns } from "../common/score-table.ts";
import { ALONE } from "./conditions.ts";
import { compositeOf } from "./figures.ts";

type StatisticOf = (columns: Columns) => Statistic | undefined;

const MIDDLE_POSITIONS = 4;
const END_POSITIONS = 3;

function ofRelativeScores(leastPositions: number, metric: (scores: number[]) => number): StatisticOf {
  return ({ conditions }) =>
    conditions[0] === ALONE && conditions.length > leastPositions
      ? (curve) => metric(curve.slice(1, conditions.length).map((accuracy) => 100 * (accuracy / at(curve, 0))))
      : undefined;
}

export const sMeta: StatisticOf = (columns) => accuracyAt(columns, ALONE);
export const pMean: StatisticOf = ofRelativeScores(1, mean);
export const pVar: StatisticOf = ofRelativeScores(2, variance);
export const pRan: StatisticOf = ofRelativeScores(2, spread);
export const composite: StatisticOf = ofRelativeScores(2, (rs) => compositeOf(spread(rs), mean(rs), variance(rs)));
export const worstPosition: StatisticOf = ofRelativeScores(1, (scores) => Math.min(...scores));

/**
 * The two ends minus the middle four positions. The middle has three if the count is odd, and fewer on short curves.
 */
export const middleDip: StatisticOf = ofRelativeScores(3, (scores) => {
  const outer = Math.max(1, Math.ceil((scores.length - MIDDLE_POSITIONS) / 2));
  return mean([at(scores, 0), at(scores, scores.length - 1)]) - mean(scores.slice(outer, -outer));
});

/** The first three minus the last three, or one half minus the other where there are fewer than six. */
export const tilt: StatisticOf = ofRelativeScores(2, (scores) => {
  const count = Math.min(END_POSITIONS, Math.floor(scores.length / 2));
  return mean(scores.slice(0, count)) - mean(scores.slice(-count));
});

export function relativeScoreAt(columns: Columns, position?: number | string): Statistic | undefined {
  const index = columns.conditions.indexOf(String(position)) - 1;
  return index < 0 ? undefined : ofRelativeScores(1, (scores) => at(scores, index))(columns);
}

function spread(scores: number[]): number {
  return Math.max(...scores) - Math.min(...scores);
}
