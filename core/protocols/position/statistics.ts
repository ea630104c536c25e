// The figures as functions of a curve, for the jackknife. Each is undefined for columns that cannot give it.

import { at } from "../../base/collections.ts";
import type { Statistic } from "../../statistics/jackknife.ts";
import { mean, variance } from "../../statistics/summary.ts";
import { TEXT } from "../budget/conditions.ts";
import { type Columns, conditionsOf, UNANSWERED } from "../common/score-table.ts";
import { ALONE } from "./conditions.ts";
import { compositeOf } from "./figures.ts";

export type Figure = (columns: Columns) => Statistic | undefined;

const MIDDLE_POSITIONS = 4;
const END_POSITIONS = 3;

function ofRelativeScores(leastPositions: number, figure: (scores: number[]) => number): Figure {
  return ({ alone, positions }) =>
    alone && positions.length >= leastPositions
      ? (curve) => figure(curve.slice(1, 1 + positions.length).map((accuracy) => 100 * (accuracy / at(curve, 0))))
      : undefined;
}

export const sMeta: Figure = ({ alone }) => (alone ? (curve) => at(curve, 0) : undefined);
export const pMean: Figure = ofRelativeScores(1, mean);
export const pVar: Figure = ofRelativeScores(2, variance);
export const pRan: Figure = ofRelativeScores(2, spread);
export const composite: Figure = ofRelativeScores(2, (rs) => compositeOf(spread(rs), mean(rs), variance(rs)));
export const worstPosition: Figure = ofRelativeScores(1, (scores) => Math.min(...scores));

/** The two ends minus the middle four: three of an odd number, and fewer where the ends leave fewer. */
export const middleDip: Figure = ofRelativeScores(3, (scores) => {
  const outer = Math.max(1, Math.ceil((scores.length - MIDDLE_POSITIONS) / 2));
  return mean([at(scores, 0), at(scores, scores.length - 1)]) - mean(scores.slice(outer, -outer));
});

/** The first three minus the last three, or one half minus the other where there are fewer than six. */
export const tilt: Figure = ofRelativeScores(2, (scores) => {
  const count = Math.min(END_POSITIONS, Math.floor(scores.length / 2));
  return mean(scores.slice(0, count)) - mean(scores.slice(-count));
});

/** Over the positions, or the budgets that show frames. */
export const meanAccuracy: Figure = (columns) => {
  const counted = conditionsOf(columns).flatMap((name, column) => (name === ALONE || name === TEXT ? [] : [column]));
  return counted.length === 0 ? undefined : (curve) => mean(counted.map((column) => at(curve, column)));
};

/** At a position or a budget. */
export function accuracyAt(columns: Columns, condition: number | string | undefined): Statistic | undefined {
  const column = conditionsOf(columns).indexOf(String(condition));
  return column < 0 ? undefined : (curve) => at(curve, column);
}

export function relativeScoreAt(columns: Columns, position: number): Statistic | undefined {
  return ofRelativeScores(1, (scores) => at(scores, columns.positions.indexOf(position)))(columns);
}

/** The share of replies that have this outcome. */
export function shareOf(outcome: (typeof UNANSWERED)[number]): Figure {
  const column = UNANSWERED.indexOf(outcome) - UNANSWERED.length;
  return ({ outcomes }) => (outcomes ? (curve) => at(curve, curve.length + column) : undefined);
}

function spread(scores: number[]): number {
  return Math.max(...scores) - Math.min(...scores);
}
