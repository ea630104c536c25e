// Whether a report, or one task of it, says anything about its model.
import type { Obstacle, Report } from "../../../protos/types.ts";
import { LEAST_SCORE } from "../../scoring/open-ended/obstacles.ts";

/** Why a position report, or its finding on one task, is uninformative. */
export function positionObstacle({ position }: Report, task?: string): Obstacle | undefined {
  const finding = task === undefined ? position?.evidence : position?.evidence.byTask.find((one) => one.task === task);
  return finding?.verdict === "uninformative" ? finding.obstacle : undefined;
}

/** The same for a budget or blind report. */
export function otherObstacle({ budget, blind }: Report): Obstacle | undefined {
  if (budget) return budget.uninformative ? budget.obstacle : undefined;
  if (!blind) return undefined;
  const { aboveChance, chanceAccuracy, accuracy } = blind.overall;
  if (aboveChance === false) return "at-chance";
  return chanceAccuracy === undefined && accuracy < 100 * LEAST_SCORE ? "near-zero" : undefined;
}
