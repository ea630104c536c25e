// A model whose truth is known. An item is correct when its own ease plus its luck at that position passes a threshold.
import { at, range } from "../../../base/collections.ts";
import type { TrialResult } from "../../../evaluation/results.ts";
import { bisect } from "../../../statistics/bisect.ts";
import { normalQuantile } from "../../../statistics/distributions.ts";
import { type Random, seededRandom } from "../../../statistics/random.ts";
import type { ItemScores } from "../../../statistics/scores.ts";
import { mean, sum } from "../../../statistics/summary.ts";
import { ALONE } from "../conditions.ts";

export interface SimulatedTask {
  task: string;
  /** Its size, relative to the other tasks. */
  size: number;
  /** With the probe alone, in percent. */
  accuracy: number;
  /** Overrides the scenario's curve. */
  curve?: number[];
}

export interface Scenario {
  items: number;
  /** The true RS at each position. */
  curve: number[];
  tasks: SimulatedTask[];
  questionsPerClip: number;
  /** The percentage of items on which two positions disagree by luck alone. */
  disagreement: number;
  /** The correlation of luck between neighbouring positions. */
  neighbourLuck: number;
}

/** The share of their luck that questions on one clip have in common. */
export const CLIP_LUCK = 0.5;

/** The RS of the example that Video-LevelGauge's authors released. */
export const EXAMPLE_CURVE = [98.66, 90.75, 88.54, 88.13, 87.64, 87.18, 86.26, 88.0, 88.7, 92.03];

/** That example's task sizes and accuracies, for a model that ignores position. */
export const EXAMPLE: Scenario = {
  items: 1177,
  curve: EXAMPLE_CURVE.map(() => 100),
  tasks: Object.entries({
    OCR: { size: 185, correct: 133 },
    AP: { size: 372, correct: 249 },
    OR: { size: 215, correct: 144 },
    CP: { size: 114, correct: 71 },
    RR: { size: 102, correct: 63 },
    AR: { size: 189, correct: 112 },
  }).map(([task, { size, correct }]) => ({ task, size, accuracy: (100 * correct) / size })),
  questionsPerClip: 2.7,
  disagreement: 10,
  neighbourLuck: 0,
};

/**
 * Scores alone and then at each position. The seed draws the items with their clips and their ease, and `run` draws
 * the luck: two runs with one seed are a pair of evaluations on the same items, whatever their curves.
 */
export function simulate(scenario: Scenario, seed: number, run = 0): ItemScores[] {
  const { curve, tasks, neighbourLuck } = scenario;
  const angle = luckAngle(scenario);
  const [easeWeight, luckWeight] = [Math.sqrt(Math.cos(angle)), Math.sqrt(1 - Math.cos(angle))];
  const [clipWeight, ownWeight] = [luckWeight * Math.sqrt(CLIP_LUCK), luckWeight * Math.sqrt(1 - CLIP_LUCK)];
  const thresholds = new Map(
    tasks.map((task) => [
      task.task,
      [100, ...(task.curve ?? curve)].map((rs) => thresholdOf((task.accuracy * rs) / 100)),
    ]),
  );
  const [eases, lucks] = [seededRandom(seed, "ease"), seededRandom(seed, "luck", run)];
  const drawLuck = (): number[] => [lucks.normal(), ...correlated(lucks, curve.length, neighbourLuck)];

  let shared = { clip: "", luck: [0] };
  return layOut(scenario, seed).map((item) => {
    if (shared.clip !== item.clip) shared = { clip: item.clip, luck: drawLuck() };
    const ease = easeWeight * eases.normal();
    const own = drawLuck();
    const scores = (thresholds.get(item.task) as number[]).map((threshold, index) =>
      Number(ease + clipWeight * at(shared.luck, index) + ownWeight * at(own, index) > threshold),
    );
    return { item: item.item, clip: item.clip, task: item.task, scores };
  });
}

/** The scenario's items, clip by clip. A clip's questions are of any tasks. */
export function layOut({ items, tasks, questionsPerClip }: Scenario, seed: number): Omit<ItemScores, "scores">[] {
  const total = sum(tasks.map(({ size }) => size));
  const endOf = (count: number): number =>
    Math.round((items * sum(tasks.slice(0, count).map(({ size }) => size))) / total);
  const names = tasks.flatMap(({ task }, index) => range(endOf(index + 1) - endOf(index)).map(() => task));
  return seededRandom(seed, "layout")
    .shuffled(names)
    .map((task, index) => ({ item: `item-${index}`, clip: `clip-${Math.floor(index / questionsPerClip)}`, task }));
}

/** A simulated run as a table of results. */
export function asResults(items: ItemScores[]): TrialResult[] {
  return items.flatMap(({ item, clip, task, scores }) =>
    scores.map(
      (score, index): TrialResult => ({
        item,
        clip,
        task,
        condition: index === 0 ? ALONE : String(index),
        outcome: score === 1 ? "correct" : "wrong",
        score,
      }),
    ),
  );
}

function thresholdOf(accuracy: number): number {
  if (accuracy <= 0) return Infinity;
  return accuracy >= 100 ? -Infinity : -normalQuantile(accuracy / 100);
}

function correlated(random: Random, count: number, correlation: number): number[] {
  const fresh = Math.sqrt(1 - correlation ** 2);
  const values = [random.normal()];
  while (values.length < count) values.push(correlation * at(values, values.length - 1) + fresh * random.normal());
  return values;
}

/**
 * Two normal draws whose correlation is cos(a) fall on different sides of t with probability
 * 1/π ∫₀ᵃ exp(−t² ÷ (1 + cos x)) dx. This finds the a that gives the scenario's disagreement.
 */
function luckAngle({ tasks, disagreement }: Scenario): number {
  const midpoints = range(8).map((step) => (step + 0.5) / 8);
  const squares = tasks.map(({ accuracy }) => thresholdOf(accuracy) ** 2);
  const disagreementAt = (angle: number): number =>
    (angle / Math.PI) *
    mean(squares.map((square) => mean(midpoints.map((part) => Math.exp(-square / (1 + Math.cos(part * angle)))))));
  return bisect(0, Math.PI / 2, (angle) => 100 * disagreementAt(angle) >= disagreement);
}
