import type { PositionReport, Warning } from "../../../protos/types.ts";
import { ALONE } from "./conditions.ts";
import { MIN_PATTERN_POSITIONS, PATTERN_POSITIONS } from "./pattern.ts";

/** Why some metrics are absent, or should be read with care. */
export function positionWarnings(report: PositionReport, conditions: string[]): Warning[] {
  const { positions, sMeta, byTask, pattern } = report;
  if (byTask.length === 0) return [];
  if (!conditions.includes(ALONE)) {
    const message = `There is no "${ALONE}" condition to compare with, so RS is undefined and only accuracies are given.`;
    return [{ reason: "NO_ALONE_CONDITION", message }];
  }
  if (positions.length === 0) {
    return [{ reason: "NO_POSITIONS", message: `The only condition is "${ALONE}", so there is no curve.` }];
  }
  if (sMeta === 0) {
    const message = "No item earned any score with the probe alone, so RS is undefined.";
    return [{ reason: "ALONE_ACCURACY_ZERO", message }];
  }

  const warnings: Warning[] = [];
  const unanswered = byTask.filter((task) => task.sMeta === 0).map(({ task }) => `"${task}"`);
  if (unanswered.length > 0) {
    const message = `RS is undefined for tasks with a score of 0 with the probe alone: ${unanswered.join(", ")}.`;
    warnings.push({ reason: "TASK_ALONE_ACCURACY_ZERO", message });
  }
  if (pattern === undefined) {
    const message = `A pattern needs ${MIN_PATTERN_POSITIONS} positions or more, and these results have ${positions.length}.`;
    warnings.push({ reason: "TOO_FEW_POSITIONS", message });
  } else if (positions.length !== PATTERN_POSITIONS || positions.at(-1) !== PATTERN_POSITIONS) {
    const last = positions.at(-1);
    const have = last === positions.length ? `positions 1 to ${last}` : `${positions.length} positions up to ${last}`;
    const message =
      `The pattern's thresholds were set for positions 1 to ${PATTERN_POSITIONS}, and these results have ` +
      `${have}. Trust the curve more than its name.`;
    warnings.push({ reason: "PATTERN_THRESHOLDS", message });
  }
  return warnings;
}
