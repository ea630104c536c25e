// What a run could detect, before it starts. The simulation's noise is computed here rather than sampled.
import type { DetectableDip } from "../../../../protos/types.ts";
import { at, groupBy, range } from "../../../base/collections.ts";
import { bisect } from "../../../statistics/bisect.ts";
import { MIN_CLIPS } from "../../../statistics/jackknife.ts";
import { seededRandom } from "../../../statistics/random.ts";
import { type ItemScores, taskWeights, totalsOf } from "../../../statistics/scores.ts";
import { mean, sum } from "../../../statistics/summary.ts";
import { centred, dot } from "../../../statistics/vectors.ts";
import { type DipShape, detectableDip, dipProfile } from "./detectable-dip.ts";
import { clipCurves, FLIPS, flipTest, SIGNIFICANCE } from "./flip-test.ts";
import { CLIP_LUCK, layOut, type Scenario, simulate } from "./simulation.ts";

/** What a plan assumes about the model and the dataset. */
export interface Assumptions {
  positions: number;
  /** Alone, in percent. */
  accuracy: number;
  /** The percentage of items on which two positions disagree by luck alone. */
  disagreement: number;
  questionsPerClip: number;
  /** Relative to each other. */
  taskSizes: number[];
}

/** The example of Video-LevelGauge's authors, rounded, as one task. */
export const USUAL: Assumptions = {
  positions: 10,
  accuracy: 65,
  disagreement: 10,
  questionsPerClip: 2.7,
  taskSizes: [1],
};

export const MOST_ITEMS = 100_000;
/** Enough items to show how tasks fall into clips. From there on, noise is in proportion to one over their number. */
const SAMPLE_ITEMS = 5000;

type Placed = Pick<ItemScores, "clip" | "task">;

/** The sums of the squares of the weights of the items, and of the clips. */
interface Squares {
  items: number;
  clips: number;
}

/** The dips that these items would show, for a model like the usual one. */
export function dipOfDataset(items: Placed[], positions: number): DetectableDip {
  if (positions < 2 || new Set(items.map(({ clip }) => clip)).size < MIN_CLIPS) return {};
  return dipFinder({ ...USUAL, positions })(squaresOf(items));
}

/** The number of items that detects such a dip 4 times in 5, or undefined if MOST_ITEMS is not enough. */
export function itemsNeeded(dip: number, shape: DipShape, assumptions: Assumptions): number | undefined {
  const sample = squaresOf(layOut(scenarioOf(assumptions, SAMPLE_ITEMS), 0));
  const dipOf = dipFinder(assumptions);
  const isEnough = (items: number): boolean => {
    const scale = SAMPLE_ITEMS / items;
    return (dipOf({ items: sample.items * scale, clips: sample.clips * scale })[shape] ?? Infinity) <= dip;
  };
  if (!isEnough(MOST_ITEMS)) return undefined;
  return Math.ceil(bisect(MIN_CLIPS * assumptions.questionsPerClip, MOST_ITEMS, isEnough) - 1e-3);
}

/** The percentage of simulated runs of this size in which the test finds the dip. */
export function simulatedPower(
  dip: number,
  shape: DipShape,
  assumptions: Assumptions,
  items: number,
  runs: number,
): number {
  const positions = positionsUpTo(assumptions.positions);
  const curve = dipProfile(shape, positions).map((depth) => 100 - dip * depth);
  const scenario = { ...scenarioOf(assumptions, items), curve };
  return (
    100 * mean(range(runs).map((seed) => Number(flipTest(simulate(scenario, seed), positions).pValue <= SIGNIFICANCE)))
  );
}

/**
 * Assumptions that make the simulation as noisy as an earlier run. Each item's scores are alone first, then by
 * position. The disagreement is higher than the counted one if the questions on a clip are more correlated than usual.
 */
export function assumptionsOf(items: ItemScores[], positions: number[]): Assumptions {
  const curves = clipCurves(items, positions);
  const observed = sum(curves.map((curve) => dot(curve, curve))) / (positions.length - 1);
  const squares = squaresOf(items);
  const accuracy = 100 * at(totalsOf(items, taskWeights(items)), 0);
  return {
    positions: positions.length,
    accuracy,
    disagreement: bisect(
      0,
      mostDisagreement(accuracy),
      (disagreement) => noiseVariance(disagreement, squares) >= observed,
    ),
    questionsPerClip: items.length / new Set(items.map(({ clip }) => clip)).size,
    taskSizes: [...groupBy(items, ({ task }) => task).values()].map(({ length }) => length),
  };
}

/** The disagreement, in percent, of answers that have nothing to do with the item. */
export function mostDisagreement(accuracy: number): number {
  return (2 * accuracy * (100 - accuracy)) / 100;
}

function dipFinder({ positions, accuracy, disagreement }: Assumptions): (squares: Squares) => DetectableDip {
  const random = seededRandom("planned noise");
  const draws = range(FLIPS).map(() => centred(range(positions).map(() => random.normal())));
  return (squares) => {
    const spread = Math.sqrt(noiseVariance(disagreement, squares));
    const curves = draws.map((draw) => draw.map((value) => spread * value));
    return detectableDip({ positions: positionsUpTo(positions), curves, weightSquares: squares.items, accuracy });
  };
}

/** The variance of the accuracy at one position, in points. Shared luck moves only items near their threshold. */
function noiseVariance(disagreement: number, { items, clips }: Squares): number {
  const share = disagreement / 100;
  const correlation = Math.min(1, (CLIP_LUCK * share * Math.PI) / 2);
  return 100 ** 2 * (share / 2) * (correlation * clips + (1 - correlation) * items);
}

function squaresOf(items: Placed[]): Squares {
  const weightOf = taskWeights(items);
  const clips = [...groupBy(items, ({ clip }) => clip).values()].map((own) => sum(own.map(weightOf)));
  const weights = items.map(weightOf);
  return { items: dot(weights, weights), clips: dot(clips, clips) };
}

function scenarioOf({ accuracy, disagreement, questionsPerClip, taskSizes }: Assumptions, items: number): Scenario {
  const tasks = taskSizes.map((size, index) => ({ task: String(index), size, accuracy }));
  return { items, curve: [], tasks, questionsPerClip, disagreement, neighbourLuck: 0 };
}

function positionsUpTo(last: number): number[] {
  return range(last).map((index) => index + 1);
}
