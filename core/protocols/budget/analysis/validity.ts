// Whether a grid says anything about the model. A blind guesser has more headroom than any real one.
import type { BudgetReport } from "../../../../protos/types.ts";
import { at } from "../../../base/collections.ts";
import { chanceOf } from "../../../scoring/chance.ts";
import { scoreObstacles } from "../../../scoring/open-ended/obstacles.ts";
import { MIN_CLIPS } from "../../../statistics/jackknife.ts";
import { asOneTask, pick } from "../../../statistics/pooled.ts";
import { totalsOf } from "../../../statistics/scores.ts";
import { type Grid, visualColumns } from "../table.ts";

export type Validity = Pick<BudgetReport, "uninformative" | "obstacle" | "chanceAccuracy" | "unanswered">;

/** In percent. */
const MOST_UNANSWERED = 20;
const WITHOUT_ANSWER = ["unparsed", "truncated", "refused"];

/** `text` is left aside, because a model may rightly decline to answer about a video that it was not shown. */
export function validityOf(grid: Grid): Validity {
  const { rows, continuous } = grid;
  if (rows.length === 0) return { uninformative: false, obstacle: "too-few-clips" };
  const visual = visualColumns(grid);
  const columns = visual.length > 0 ? visual : [0];
  const trials = rows.flatMap((row) => pick(row.trials, columns));
  const unanswered = (100 * trials.filter(({ outcome }) => WITHOUT_ANSWER.includes(outcome)).length) / trials.length;

  const table = asOneTask(rows, ({ scores }) => pick(scores, columns));
  const totals = totalsOf(table);
  const best = totals.indexOf(Math.max(...totals));
  const bestTrials = rows.map((row) => at(row.trials, at(columns, best)));
  const chance = continuous ? undefined : chanceOf(table, bestTrials, best, columns.length);
  const facts = { chanceAccuracy: chance?.accuracy, unanswered };
  if (unanswered > MOST_UNANSWERED) return { uninformative: true, obstacle: "unanswered", ...facts };
  if (continuous) {
    const withText = asOneTask(rows, ({ scores }) => scores);
    const [obstacle] = scoreObstacles(withText, at(columns, best)).find(([, stands]) => stands) ?? [];
    if (obstacle) return { uninformative: true, obstacle, ...facts };
  }
  if (chance?.beaten === false || totals[best] === 0) return { uninformative: true, obstacle: "at-chance", ...facts };
  const hasClips = new Set(rows.map(({ clip }) => clip)).size >= MIN_CLIPS;
  return { uninformative: false, obstacle: hasClips ? undefined : "too-few-clips", ...facts };
}
