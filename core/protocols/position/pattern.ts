import type { Pattern, PatternFit } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { mean } from "../../statistics/summary.ts";
import { centred, dot } from "../../statistics/vectors.ts";

/** A parabola passes through any three points, so fewer positions than this have no shape. */
export const MIN_PATTERN_POSITIONS = 4;
/** The number of positions that the thresholds were set for. */
export const PATTERN_POSITIONS = 10;

// Video-LevelGauge (arXiv 2508.19650), appendix A.3.
const MAX_LINEAR_MSE = 3;
const MAX_STABLE_SLOPE = 0.5;
const MAX_QUADRATIC_MSE = 2;
/** A curve that lies exactly on a threshold must not be pushed over it by rounding. */
const ROUNDING = 1e-9;

/** Least squares by orthogonal polynomials: each term is fitted to what the terms before it leave. */
export function fitCurve(positions: number[], scores: number[]): PatternFit {
  const [linear, quadratic] = trendTerms(positions);
  const afterLine = residuals(centred(scores), linear);
  return {
    slope: coefficient(centred(scores), linear),
    linearMse: meanSquare(afterLine),
    quadraticMse: meanSquare(residuals(afterLine, quadratic)),
  };
}

/** A line and a parabola over the positions, orthogonal to each other and to a constant. */
export function trendTerms(positions: number[]): [linear: number[], quadratic: number[]] {
  const linear = centred(positions);
  return [linear, residuals(centred(linear.map((x) => x * x)), linear)];
}

export function patternOf({ slope, linearMse, quadraticMse }: PatternFit): Pattern {
  const within = (value: number, limit: number): boolean => value <= limit + ROUNDING;
  if (!within(linearMse, MAX_LINEAR_MSE)) {
    return within(quadraticMse, MAX_QUADRATIC_MSE) ? "lost-in-the-middle" : "volatile";
  }
  if (within(Math.abs(slope), MAX_STABLE_SLOPE)) return "stable";
  return slope > 0 ? "neighbor-preference" : "head-preference";
}

function coefficient(values: number[], term: number[]): number {
  return dot(values, term) / dot(term, term);
}

function residuals(values: number[], term: number[]): number[] {
  const weight = coefficient(values, term);
  return values.map((value, index) => value - weight * at(term, index));
}

function meanSquare(values: number[]): number {
  return mean(values.map((value) => value * value));
}
