// One-sided bounds on a loss. The jackknife's own are too narrow where few clips, or none, differ.
import { studentQuantile } from "./distributions.ts";
import { type JackknifeEstimate, marginOf } from "./jackknife.ts";

export interface BoundOptions {
  /** Each score is 0 or 1. */
  isBinary: boolean;
  /** The metric is compared with a fixed bound, not with a baseline. */
  isFixed: boolean;
}

export function lowerBoundOf(estimate: JackknifeEstimate, alpha: number, { isBinary, isFixed }: BoundOptions): number {
  const isFloored = estimate.standardError === 0 || (isBinary && isFixed);
  return estimate.value - Math.max(marginOf(estimate, 1 - alpha), isFloored ? unseenShare(estimate, alpha) : 0);
}

/** `allowsForSkew` is for early looks, where a few regressed clips give both a small estimate and a small error. */
export function upperBoundOf(
  estimate: JackknifeEstimate,
  alpha: number,
  { isBinary, isFixed }: BoundOptions,
  allowsForSkew = false,
): number {
  const { value, standardError } = estimate;
  const bound = value + (allowsForSkew ? skewedMargin(estimate, alpha) : marginOf(estimate, 1 - alpha));
  if (standardError > 0 && !isBinary) return bound;
  // With a loss on one clip, the bound must not be smaller than with no loss at all.
  const from = isFixed || standardError === 0 ? value : Math.min(value, 0);
  return Math.max(bound, from + unseenShare(estimate, alpha));
}

/** The binomial upper bound, in points, on the share of clips of a kind that this sample does not contain. */
function unseenShare({ freedom }: JackknifeEstimate, alpha: number): number {
  return 100 * (1 - alpha ** (1 / (freedom + 1)));
}

/** As in Wilson's interval, the variance is taken at the bound, not at the estimate. */
function skewedMargin({ standardError, freedom, varianceSlope = 0 }: JackknifeEstimate, alpha: number): number {
  const t = studentQuantile(1 - alpha, freedom);
  const half = (t ** 2 * Math.max(0, varianceSlope)) / 2;
  return half + Math.hypot(half, t * standardError);
}
