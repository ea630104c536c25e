import type {
  BiasVerdict,
  Obstacle,
  Outcome,
  Pattern,
  PositionEvidence,
  PositionFinding,
  TaskFinding,
} from "../../../../protos/types.ts";
import { at, groupBy } from "../../../base/collections.ts";
import type { TrialResult } from "../../../evaluation/results.ts";
import { scoresOf } from "../../../evaluation/tally.ts";
import { chanceOf } from "../../../scoring/chance.ts";
import { scoreObstacles } from "../../../scoring/open-ended/obstacles.ts";
import { resampledCurves } from "../../../statistics/bootstrap.ts";
import { adjustPValues } from "../../../statistics/false-discovery.ts";
import { MIN_CLIPS } from "../../../statistics/jackknife.ts";
import { seededRandom } from "../../../statistics/random.ts";
import { type ItemScores, taskWeights } from "../../../statistics/scores.ts";
import { mean, sum } from "../../../statistics/summary.ts";
import type { PositionFigures } from "../figures.ts";
import { fitCurve, patternOf } from "../pattern.ts";
import { detectableDip } from "./detectable-dip.ts";
import { type FlipTest, flipTest, SIGNIFICANCE } from "./flip-test.ts";
import { intervalsOf } from "./intervals.ts";
import { noiseFloor, positionPValues } from "./noise.ts";

/** In percent. Above this, the metrics measure the format of the replies rather than what the model sees. */
export const MOST_UNANSWERED = 20;
const RESAMPLES = 500;
const ANSWERED: Outcome[] = ["correct", "wrong", "scored"];
const UNINFORMATIVE: Obstacle[] = ["at-chance", "unanswered", "near-zero", "unchanging"];

/** An item's trials: alone if that was asked, and then at each position. */
type Row = TrialResult[];

export const EVIDENCE_OF_TOTALS: PositionEvidence = {
  verdict: "insufficient-data",
  obstacle: "only-totals",
  byPosition: [],
  byTask: [],
};

export function positionEvidence(rows: Row[], figures: PositionFigures): PositionEvidence {
  const { positions, sMeta, pMean, pattern } = figures;
  if (rows.length === 0) return { ...EVIDENCE_OF_TOTALS, obstacle: "too-few-clips", clips: 0 };
  const { items, test, ...facts } = examine(rows, figures);
  const verdict = verdictOf(facts.obstacle, test?.pValue);
  const intervals = sMeta === undefined ? undefined : intervalsOf(items, positions);
  const pValues = test && positionPValues(test);
  const byPosition = positions.map((position, index): PositionFinding => {
    const pValue = pValues?.[index];
    return withoutUndefined({
      position,
      interval: intervals?.relativeScores[index],
      pValue,
      differs: verdict === "biased" && pValue !== undefined && pValue <= SIGNIFICANCE,
      unanswered: unansweredShare(rows.map((row) => at(row, row.length - positions.length + index))),
    });
  });
  const hasRs = test !== undefined && sMeta !== undefined && pMean !== undefined;
  const weights = items.map(taskWeights(items));
  const weightSquares = sum(weights.map((weight) => weight ** 2));
  return withoutUndefined({
    verdict,
    pValue: test?.pValue,
    ...facts,
    sMeta: intervals?.sMeta,
    pMean: intervals?.pMean,
    noiseFloor: hasRs ? noiseFloor(test, sMeta, pMean) : undefined,
    patternHolds: test && pattern && patternShare(items, positions, pattern),
    detectableDip:
      hasRs && verdict === "not-detected"
        ? detectableDip({ positions, curves: test.curves, weightSquares, accuracy: sMeta })
        : undefined,
    byPosition,
    byTask: taskFindings(rows, figures, facts.obstacle),
  });
}

type Examination = Pick<PositionEvidence, "obstacle" | "clips" | "chanceAccuracy" | "unanswered"> & {
  items: ItemScores[];
  test: FlipTest | undefined;
};

/** Runs the statistical tests on these items, unless there is a blocker. */
function examine(rows: Row[], { positions, accuracies, sMeta }: PositionFigures): Examination {
  const items = scoresOf({ items: rows });
  const clips = new Set(items.map(({ clip }) => clip)).size;
  const unanswered = unansweredShare(rows.flat());
  // If the probe was never shown alone, the best position is used instead.
  const column = sMeta === undefined ? accuracies.indexOf(Math.max(...accuracies)) : 0;
  const isOpenEnded = rows.some((row) => row.some(({ outcome }) => outcome === "scored"));
  const trials = rows.map((row) => at(row, column));
  const chance = isOpenEnded ? undefined : chanceOf(items, trials, column);
  const obstacles: [Obstacle, boolean][] = [
    ["unanswered", unanswered > MOST_UNANSWERED],
    ["at-chance", chance?.beaten === false],
    ...(isOpenEnded ? scoreObstacles(items, column) : []),
    ["too-few-clips", clips < MIN_CLIPS],
    ["too-few-positions", positions.length < 2],
  ];
  const obstacle = obstacles.find(([, stands]) => stands)?.[0];
  const test = obstacle ? undefined : flipTest(items, positions);
  return { items, test, obstacle, clips, chanceAccuracy: chance?.accuracy, unanswered };
}

function verdictOf(obstacle: Obstacle | undefined, pValue: number | undefined): BiasVerdict {
  if (pValue !== undefined) return pValue <= SIGNIFICANCE ? "biased" : "not-detected";
  return obstacle && UNINFORMATIVE.includes(obstacle) ? "uninformative" : "insufficient-data";
}

/** An overall blocker applies to every task: among a broken model's many tasks, one would look valid by chance. */
function taskFindings(rows: Row[], figures: PositionFigures, overall: Obstacle | undefined): TaskFinding[] {
  const byTask = groupBy(rows, (row) => at(row, 0).task);
  const findings = figures.byTask.map(({ task }) => {
    const { obstacle, test } = overall
      ? { obstacle: overall, test: undefined }
      : examine(byTask.get(task) ?? [], figures);
    return { task, obstacle, pValue: test?.pValue };
  });
  const adjusted = adjustPValues(findings.flatMap(({ pValue }) => pValue ?? []));
  return findings.map(({ task, obstacle, pValue }) => {
    const adjustedPValue = pValue === undefined ? undefined : adjusted.shift();
    return withoutUndefined({ task, verdict: verdictOf(obstacle, adjustedPValue), obstacle, pValue, adjustedPValue });
  });
}

export function unansweredShare(trials: TrialResult[]): number {
  return (100 * trials.filter(({ outcome }) => !ANSWERED.includes(outcome)).length) / trials.length;
}

function patternShare(items: ItemScores[], positions: number[], pattern: Pattern): number {
  const holds = ([alone = 0, ...accuracies]: number[]): boolean => {
    const relativeScores = accuracies.map((accuracy) => (100 * accuracy) / alone);
    return alone > 0 && patternOf(fitCurve(positions, relativeScores)) === pattern;
  };
  return 100 * mean(resampledCurves(items, RESAMPLES, seededRandom("resamples")).map((curve) => Number(holds(curve))));
}

/** So that a report is the same object before and after it has been stored. */
function withoutUndefined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}
