// The delete-one-clip jackknife. Questions on one clip are correlated, so the clip is the sampling unit.
import { at, groupBy } from "../base/collections.ts";
import { studentQuantile } from "./distributions.ts";
import { addTo, type ItemScores, totalsOf } from "./scores.ts";
import { mean, variance } from "./summary.ts";

/** With fewer clips than this, neither an interval nor a sign-flip test can be trusted to say anything. */
export const MIN_CLIPS = 10;

/** A sum or a standard error below this is rounding. */
const ROUNDING = 1e-9;

/**
 * Any function of a curve. A curve is the accuracy in percent under each condition, as the unweighted mean over tasks.
 */
export type Statistic = (curve: number[]) => number;

export interface JackknifeEstimate {
  /** The statistic of all the items. */
  value: number;
  /** `value` minus the jackknife's estimate of its bias. */
  corrected: number;
  /** Exactly 0 when no clip moves the statistic. */
  standardError: number;
  /** Degrees of freedom for Student's t. */
  freedom: number;
  /** How fast the variance grows with the statistic, from the clips' skew. It is large when few clips contribute. */
  varianceSlope?: number;
}

/**
 * Gives no estimate with fewer than MIN_CLIPS clips, or where the statistic is not finite without some clip: RS, say,
 * when one clip holds every correct answer to the probe alone.
 */
export type Jackknife = (statistic: Statistic) => JackknifeEstimate | undefined;

/**
 * Setup is linear in the table's size, and each statistic is then called once per clip. Sums follow the items' order.
 */
export function jackknife(items: ItemScores[], leastClips = MIN_CLIPS): Jackknife {
  const clips = [...groupBy(items, ({ clip }) => clip).values()];
  if (clips.length < leastClips) return () => undefined;
  const { whole, without } = curvesOf(items);
  const deleted = clips.map(without);
  const freedom = clips.length - 1;
  return (statistic) => {
    const value = statistic(whole);
    const values = deleted.map((curve) => statistic(curve));
    if (![value, ...values].every(Number.isFinite)) return undefined;
    const standardError = Math.sqrt(freedom * variance(values));
    if (standardError < ROUNDING) return { value, corrected: value, standardError: 0, freedom };
    const centre = mean(values);
    const skew = mean(values.map((one) => (centre - one) ** 3)) / variance(values);
    const varianceSlope = (skew * freedom) / clips.length;
    return { value, corrected: value - freedom * (centre - value), standardError, freedom, varianceSlope };
  };
}

/** Estimates a statistic of the candidate minus that of the baseline. Both list the same items in the same order. */
export function pairedJackknife(baseline: ItemScores[], candidate: ItemScores[], leastClips = MIN_CLIPS): Jackknife {
  if (baseline.length !== candidate.length || baseline.some(({ item }, index) => item !== at(candidate, index).item)) {
    throw new RangeError("Paired tables must list the same items in the same order");
  }
  const split = baseline[0]?.scores.length;
  const estimate = jackknife(
    baseline.map((item, index) => ({ ...item, scores: [...item.scores, ...at(candidate, index).scores] })),
    leastClips,
  );
  return (statistic) => estimate((both) => statistic(both.slice(split)) - statistic(both.slice(0, split)));
}

/** How far the one-sided bound at this confidence lies from the estimate. A 95% interval takes 0.975 on each side. */
export function marginOf({ standardError, freedom }: JackknifeEstimate, confidence: number): number {
  return standardError * studentQuantile(confidence, freedom);
}

function curvesOf(items: ItemScores[]): { whole: number[]; without(clip: ItemScores[]): number[] } {
  const byTask = [...groupBy(items, ({ task }) => task)];
  const tasks = new Map(byTask.map(([task, own]) => [task, { count: own.length, totals: totalsOf(own) }]));
  const sumOfMeans = at(items, 0).scores.map(() => 0);
  for (const { count, totals } of tasks.values()) addTo(sumOfMeans, totals, 1 / count);
  // Subtraction leaves a rounding error where the true value is 0. Dividing by it would give a false, finite RS.
  const inPercent = (sums: number[], count: number): number[] =>
    sums.map((total) => (total < ROUNDING ? 0 : (100 * total) / count));

  function without(clip: ItemScores[]): number[] {
    const sums = [...sumOfMeans];
    let tasksLeft = tasks.size;
    for (const [task, own] of groupBy(clip, (item) => item.task)) {
      const { count, totals } = tasks.get(task) as { count: number; totals: number[] };
      addTo(sums, totals, -1 / count);
      // A task that occurs only in this clip is removed with it. Holding it fixed would hide its noise.
      if (own.length === count) {
        tasksLeft -= 1;
        continue;
      }
      const rest = [...totals];
      addTo(rest, totalsOf(own), -1);
      addTo(sums, rest, 1 / (count - own.length));
    }
    return inPercent(sums, tasksLeft);
  }

  return { whole: inPercent(sumOfMeans, tasks.size), without };
}
