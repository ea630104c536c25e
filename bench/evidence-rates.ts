// How the evidence tests perform on simulated runs. The unit tests use a few runs, and bench/evidence.ts uses many.
import { at, range } from "../core/base/collections.ts";
import { type DipShape, detectableDip, dipProfile } from "../core/protocols/position/evidence/detectable-dip.ts";
import { flipTest, SIGNIFICANCE } from "../core/protocols/position/evidence/flip-test.ts";
import { intervalsOf } from "../core/protocols/position/evidence/intervals.ts";
import { EXAMPLE, type Scenario, simulate } from "../core/protocols/position/evidence/simulation.ts";
import { fitCurve, patternOf } from "../core/protocols/position/pattern.ts";
import { type ItemScores, taskWeights, totalsOf } from "../core/statistics/scores.ts";
import { mean, quantile, sum } from "../core/statistics/summary.ts";
import type { Interval } from "../protos/types.ts";

const POSITIONS = range(10).map((index) => index + 1);
const ACCURACY = mean(EXAMPLE.tasks.map(({ accuracy }) => accuracy));

/** Overrides of the example scenario. */
type Changes = Partial<Scenario>;
type Figures = Record<string, number>;

const percent = (flags: boolean[]): number => 100 * mean(flags.map(Number));
const eachRun = <T>(changes: Changes, runs: number, measure: (items: ItemScores[]) => T): T[] =>
  range(runs).map((seed) => measure(simulate({ ...EXAMPLE, ...changes }, seed)));
const isBiased = (items: ItemScores[]): boolean => flipTest(items, POSITIONS).pValue <= SIGNIFICANCE;

export function paperRule(changes: Changes, runs: number): Figures {
  const curves = eachRun(changes, runs, (items) => {
    const [alone = 0, ...accuracies] = totalsOf(items, taskWeights(items));
    return accuracies.map((accuracy) => (100 * accuracy) / alone);
  });
  const ranges = curves.map((curve) => Math.max(...curve) - Math.min(...curve));
  const unstable = percent(curves.map((curve) => patternOf(fitCurve(POSITIONS, curve)) !== "stable"));
  return { medianPRan: quantile(ranges, 0.5), highPRan: quantile(ranges, 0.95), unstable };
}

export function calledBiased(changes: Changes, runs: number): number {
  return percent(eachRun(changes, runs, isBiased));
}

export function coverage(changes: Changes, runs: number): Figures {
  const { curve } = { ...EXAMPLE, ...changes };
  const all = eachRun(changes, runs, (items) => intervalsOf(items, POSITIONS));
  const covers = (interval: Interval | undefined, truth: number): boolean =>
    interval !== undefined && interval.low <= truth && truth <= interval.high;
  return {
    rs: percent(all.flatMap(({ relativeScores }) => relativeScores.map((own, index) => covers(own, at(curve, index))))),
    pMean: percent(all.map(({ pMean }) => covers(pMean, mean(curve)))),
    sMeta: percent(all.map(({ sMeta }) => covers(sMeta, ACCURACY))),
  };
}

/** Plants the mean detectable dip that 25 unbiased runs report, and counts how often it is detected. */
export function statedDip(changes: Changes, shape: DipShape, runs: number): Figures {
  const stated = eachRun(changes, 25, (items) => {
    const weightSquares = sum(items.map(taskWeights(items)).map((weight) => weight ** 2));
    const { curves } = flipTest(items, POSITIONS);
    return detectableDip({ positions: POSITIONS, curves, weightSquares, accuracy: ACCURACY })[shape] ?? 100;
  });
  const dip = mean(stated);
  const curve = dipProfile(shape, POSITIONS).map((depth) => 100 - dip * depth);
  return { dip, found: calledBiased({ ...changes, curve }, runs) };
}
