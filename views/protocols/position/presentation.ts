import { at } from "../../../core/base/collections.ts";
import { formatScore } from "../../../core/base/wording.ts";
import type { Interval, Pattern, PositionReport, TaskPositionReport } from "../../../protos/types.ts";

type Figures = PositionReport | TaskPositionReport;

const PATTERNS: Record<Pattern, { name: string; meaning: string }> = {
  stable: { name: "Stable", meaning: "The score stays about level from the first position to the last." },
  "neighbor-preference": {
    name: "Neighbor preference",
    meaning: "The score rises as the probe nears the end of the context, next to the question.",
  },
  "head-preference": {
    name: "Head preference",
    meaning: "The score falls as the probe moves away from the start of the context.",
  },
  "lost-in-the-middle": { name: "Lost in the middle", meaning: "The score dips between the two ends of the context." },
  volatile: { name: "Volatile", meaning: "The score moves from position to position without a simple shape." },
};

/** The paper's rule looks at how well a parabola fits, not at which way it opens. */
export function describePattern({ pattern, relativeScores }: Figures): { name: string; meaning: string } | undefined {
  if (pattern === undefined) return undefined;
  const ends = ((relativeScores[0] ?? 0) + (relativeScores.at(-1) ?? 0)) / 2;
  const arched = pattern === "lost-in-the-middle" && (relativeScores[relativeScores.length >> 1] ?? 0) > ends;
  const arch = "The paper's rule gives this name to any parabola. Here the middle scores higher than the ends.";
  return arched ? { ...PATTERNS[pattern], meaning: arch } : PATTERNS[pattern];
}

export const FIGURES = [
  { key: "sMeta", symbol: "S_meta", meaning: "The score with the probe alone, in percent." },
  { key: "pMean", symbol: "P_mean", meaning: "Mean RS. At 100, the context costs nothing." },
  { key: "pRan", symbol: "P_ran", meaning: "Best RS minus worst. Lower is better." },
  { key: "pVar", symbol: "P_var", meaning: "Variance of RS. Lower is steadier." },
  { key: "composite", symbol: "CM", meaning: "P_mean, P_ran and P_var in one. Lower is better." },
] as const;

export const TASK_COLUMNS = ["Task", "Items", ...FIGURES.map(({ symbol }) => symbol), "Pattern"];

export function taskRow(task: TaskPositionReport): string[] {
  const figures = FIGURES.map(({ key }) => formatScore(task[key]));
  return [task.task, task.items.toLocaleString("en-US"), ...figures, describePattern(task)?.name ?? "n/a"];
}

/** What a chart of the report shows: RS, or accuracy where RS is undefined. */
export interface Curve {
  measure: "relativeScores" | "accuracies";
  label: string;
  points: { position: number; value: number; interval: Interval | undefined; differs: boolean }[];
  /** Where noise alone would keep the whole curve, 19 times in 20. */
  band: Interval | undefined;
  /** The level of the probe alone. */
  alone: number | undefined;
  /** Multiples of 10, and never so close that small wobbles look like cliffs. */
  domain: [number, number];
}

const MIN_SPAN = 20;

export function curveOf({ positions, relativeScores, accuracies, sMeta, evidence }: PositionReport): Curve | undefined {
  if (accuracies.length === 0) return undefined;
  const relative = relativeScores.length > 0;
  const values = relative ? relativeScores : accuracies;
  const alone = relative ? 100 : sMeta;
  const points = positions.map((position, index) => {
    const { interval, differs = false } = evidence.byPosition[index] ?? {};
    return { position, value: at(values, index), interval, differs };
  });
  const band = evidence.noiseFloor?.band;
  const spans = [band, ...points.map(({ interval }) => interval)].flatMap((span) =>
    span ? [span.low, span.high] : [],
  );
  const levels = [...values, ...spans, ...(alone === undefined ? [] : [alone])];
  const top = Math.max(MIN_SPAN, 10 * Math.ceil(Math.max(...levels) / 10));
  const bottom = Math.min(top - MIN_SPAN, 10 * Math.floor(Math.min(...levels) / 10));
  return {
    measure: relative ? "relativeScores" : "accuracies",
    label: relative
      ? "Relative score (RS)"
      : evidence.clips && evidence.chanceAccuracy === undefined
        ? "Mean score"
        : "Accuracy",
    points,
    band,
    alone,
    domain: [bottom, top],
  };
}
