// A budget grid as a table whose column means are its metrics, and those metrics as statistics for the jackknife.

import { at } from "../../base/collections.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { scoreOf } from "../../evaluation/tally.ts";
import type { Statistic } from "../../statistics/jackknife.ts";
import type { ItemScores } from "../../statistics/scores.ts";
import type { Columns } from "../common/score-table.ts";
import { TEXT } from "./conditions.ts";
import { labelRow, reaches } from "./labels.ts";
import { arrangeGrid } from "./table.ts";

/** In points: the largest of the report's drops, since rewording alone moves a text's score by a point or two. */
export const REGRESSION_DROP = 5;

/** The extra columns after an item's scores. */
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

function meanOf(mark: (typeof MARKS)[number], { conditions }: Columns): Statistic {
  return (means) => at(means, conditions.length + MARKS.indexOf(mark));
}

function hasTwoCosts({ conditions }: Columns): boolean {
  return arrangeGrid({ results: [], conditions }).grid.levels.length > 1;
}

export function oracle(columns: Columns): Statistic {
  return meanOf("best", columns);
}

export function confusion(columns: Columns): Statistic | undefined {
  return !columns.continuous && hasTwoCosts(columns) ? meanOf("regresses", columns) : undefined;
}

export function regressionRate(columns: Columns): Statistic | undefined {
  return columns.continuous && hasTwoCosts(columns) ? meanOf("regresses", columns) : undefined;
}

export function textOverwrite(columns: Columns): Statistic | undefined {
  const { conditions, continuous } = columns;
  return conditions.includes(TEXT) && conditions.length > 1 && !continuous ? meanOf("overwritten", columns) : undefined;
}

export function bestFixed({ conditions }: Columns): Statistic {
  return (means) => Math.max(...means.slice(0, conditions.length));
}

export function headroom(columns: Columns): Statistic {
  const [best, fixed] = [oracle(columns), bestFixed(columns)];
  return (means) => best(means) - fixed(means);
}
