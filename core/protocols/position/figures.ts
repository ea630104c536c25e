import type { PositionReport, TaskPositionReport } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import type { TaskTally } from "../../evaluation/tally.ts";
import { mean, variance } from "../../statistics/summary.ts";
import { ALONE } from "./conditions.ts";
import { fitCurve, MIN_PATTERN_POSITIONS, patternOf } from "./pattern.ts";

export type PositionFigures = Omit<PositionReport, "evidence">;
type Figures = Omit<TaskPositionReport, "task" | "items">;

/** The metrics of Video-LevelGauge (arXiv 2508.19650, sections 3.4 and A.5), overall and for each task. */
export function positionFigures(positions: number[], tasks: TaskTally[]): PositionFigures {
  return {
    positions,
    ...figuresOf(positions, tasks),
    byTask: tasks.map((tally) => ({ task: tally.task, items: tally.items, ...figuresOf(positions, [tally]) })),
  };
}

function figuresOf(positions: number[], tasks: TaskTally[]): Figures {
  const accuracies = positions.flatMap((position) => accuracyOf(tasks, String(position)) ?? []);
  const sMeta = accuracyOf(tasks, ALONE);
  if (sMeta === undefined) return { accuracies, relativeScores: [] };
  if (sMeta === 0 || accuracies.length === 0) return { accuracies, relativeScores: [], sMeta };

  const relativeScores = accuracies.map((accuracy) => 100 * (accuracy / sMeta));
  const sorted = relativeScores.toSorted((a, b) => a - b);
  const pMean = mean(relativeScores);
  const pRan = at(sorted, sorted.length - 1) - at(sorted, 0);
  const pVar = variance(relativeScores);
  const composite = compositeOf(pRan, pMean, pVar);
  const figures = { accuracies, relativeScores, sMeta, pMean, pRan, pVar, composite };
  if (positions.length < MIN_PATTERN_POSITIONS) return figures;
  const fit = fitCurve(positions, relativeScores);
  return { ...figures, pattern: patternOf(fit), fit };
}

export function compositeOf(pRan: number, pMean: number, pVar: number): number {
  return 4 * pRan + 3 * (100 - pMean) + 3 * pVar;
}

/** The unweighted mean over tasks, so that a large task does not drown the others. */
function accuracyOf(tasks: TaskTally[], condition: string): number | undefined {
  const accuracies = tasks.flatMap(({ accuracy }) => accuracy.get(condition) ?? []);
  return accuracies.length === 0 ? undefined : 100 * mean(accuracies);
}
