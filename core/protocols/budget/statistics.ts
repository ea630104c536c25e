// A budget grid as a table whose column means are its figures, and those figures for the jackknife.

import { at } from "../../base/collections.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { scoreOf } from "../../evaluation/tally.ts";
import type { Statistic } from "../../statistics/jackknife.ts";
import type { ItemScores } from "../../statistics/scores.ts";
import type { Columns } from "../common/score-table.ts";
import type { Figure } from "../position/statistics.ts";
import { TEXT } from "./conditions.ts";
import { labelRow, reaches } from "./labels.ts";
import { arrangeGrid } from "./table.ts";

/** In points: the largest of the report's drops, since rewording alone moves a text's score by a point or two. */
export const REGRESSION_DROP = 5;

/** What follows an item's scores. */
const MARKS = ["best", "regresses", "overwritten"] as const;

/** Takes each item's trials in the order of the budgets, and the items by id. */
export function budgetScores(items: TrialResult[][]): ItemScores[] {
  const { grid } = arrangeGrid({ results: items.flat() });
  return items.map((trials, index) => {
    const { item, clip, task, largestDrop, overwritten } = labelRow(at(grid.rows, index), grid);
    const scores = trials.map(scoreOf);
    const marks = { best: Math.max(...scores), regresses: reaches(largestDrop, REGRESSION_DROP), overwritten };
    return { item, clip, task, scores: [...scores, ...MARKS.map((name) => Number(marks[name]))] };
  });
}

function meanOf(mark: (typeof MARKS)[number], { grid }: Columns, isDefined = true): Statistic | undefined {
  return grid && isDefined ? (curve) => at(curve, grid.budgets.length + MARKS.indexOf(mark)) : undefined;
}

export const oracle: Figure = (columns) => meanOf("best", columns);

export const confusion: Figure = (columns) =>
  meanOf("regresses", columns, columns.grid?.hasSteps === true && !columns.continuous);

export const regressionRate: Figure = (columns) =>
  meanOf("regresses", columns, columns.grid?.hasSteps === true && columns.continuous === true);

export const textOverwrite: Figure = (columns) => {
  const budgets = columns.grid?.budgets ?? [];
  return meanOf("overwritten", columns, budgets.includes(TEXT) && budgets.length > 1 && !columns.continuous);
};

export const bestFixed: Figure = ({ grid }) => grid && ((curve) => Math.max(...curve.slice(0, grid.budgets.length)));

export const headroom: Figure = (columns) => {
  const [best, fixed] = [oracle(columns), bestFixed(columns)];
  return best && fixed && ((curve) => best(curve) - fixed(curve));
};
