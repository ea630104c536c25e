// Whether pooled results say anything about the model.
import type { Obstacle } from "../../protos/types.ts";
import { at } from "../base/collections.ts";
import type { TrialResult } from "../evaluation/results.ts";
import { MIN_CLIPS } from "../statistics/jackknife.ts";
import { asOneTask, pick } from "../statistics/pooled.ts";
import { type ItemScores, totalsOf } from "../statistics/scores.ts";
import { chanceOf } from "./chance.ts";
import { scoreObstacles } from "./open-ended/obstacles.ts";

export interface Validity {
  uninformative: boolean;
  obstacle?: Obstacle;
  /** These two are in percent. */
  chanceAccuracy?: number;
  unanswered?: number;
}

/** In percent. */
const MOST_UNANSWERED = 20;
const WITHOUT_ANSWER = ["unparsed", "truncated", "refused"];

/** `columns` are the conditions under which the model should do well. It may rightly decline to answer under others. */
export function validityOf(
  rows: (ItemScores & { trials: TrialResult[] })[],
  columns: number[],
  continuous: boolean,
): Validity {
  if (rows.length === 0) return { uninformative: false, obstacle: "too-few-clips" };
  const trials = rows.flatMap((row) => pick(row.trials, columns));
  const unanswered = (100 * trials.filter(({ outcome }) => WITHOUT_ANSWER.includes(outcome)).length) / trials.length;

  const all = asOneTask(rows, ({ scores }) => scores);
  const table = asOneTask(rows, ({ scores }) => pick(scores, columns));
  const totals = totalsOf(table);
  const best = totals.indexOf(Math.max(...totals));
  const bestTrials = rows.map((row) => at(row.trials, at(columns, best)));
  // Marks that never change are a sign of a habit, and one column alone cannot change.
  const [marks, column] = columns.length > 1 ? [table, best] : [all, at(columns, 0)];
  const chance = continuous ? undefined : chanceOf(marks, bestTrials, column, columns.length);
  const facts = { chanceAccuracy: chance?.accuracy, unanswered };
  if (unanswered > MOST_UNANSWERED) return { uninformative: true, obstacle: "unanswered", ...facts };
  if (continuous) {
    const [obstacle] = scoreObstacles(all, at(columns, best)).find(([, stands]) => stands) ?? [];
    if (obstacle) return { uninformative: true, obstacle, ...facts };
  }
  if (chance?.beaten === false || totals[best] === 0) return { uninformative: true, obstacle: "at-chance", ...facts };
  const hasClips = new Set(rows.map(({ clip }) => clip)).size >= MIN_CLIPS;
  return { uninformative: false, obstacle: hasClips ? undefined : "too-few-clips", ...facts };
}
