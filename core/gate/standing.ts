// Whether a report, or one task of it, says anything about its model.
import type { Obstacle, Report } from "../../protos/types.ts";
import { asOneTask } from "../budget/pooled.ts";
import { scoreObstacles } from "../open-ended/obstacles.ts";
import type { TrialResult } from "../results.ts";
import { totalsOf } from "../statistics/scores.ts";
import { scoresOf, tallyTrials } from "../tally.ts";

/** Why a position report, or its finding on one task, is uninformative. */
export function positionObstacle({ position }: Report, task?: string): Obstacle | undefined {
  const finding = task === undefined ? position?.evidence : position?.evidence.byTask.find((one) => one.task === task);
  return finding?.verdict === "uninformative" ? finding.obstacle : undefined;
}

/** The same for a budget or blind report, which comes with the results that it was made from. */
export function otherObstacle(
  { budget, blind }: Report,
  results: TrialResult[],
  conditions: string[],
): Obstacle | undefined {
  if (budget?.uninformative) return budget.obstacle;
  if (blind?.overall.aboveChance === false) return "at-chance";
  const isOpenEnded = budget ? budget.continuous : blind && blind.overall.chanceAccuracy === undefined;
  const items = isOpenEnded ? asOneTask(scoresOf(tallyTrials(results, conditions)), ({ scores }) => scores) : [];
  if (items.length === 0) return undefined;
  const totals = totalsOf(items);
  return scoreObstacles(items, totals.indexOf(Math.max(...totals))).find(([, stands]) => stands)?.[0];
}
