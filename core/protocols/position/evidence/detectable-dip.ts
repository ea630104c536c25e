import type { DetectableDip } from "../../../../protos/types.ts";
import { at } from "../../../base/collections.ts";
import { bisect } from "../../../statistics/bisect.ts";
import { normalQuantile } from "../../../statistics/distributions.ts";
import { mean, quantile } from "../../../statistics/summary.ts";
import { centred, dot } from "../../../statistics/vectors.ts";
import { leastTailShares, type Product, SIGNIFICANCE, statisticsFor } from "./flip-test.ts";

export const POWER = 0.8;

export type DipShape = keyof DetectableDip;

export interface Noise {
  positions: number[];
  /** Centred curves that noise alone would draw, in points of accuracy. */
  curves: number[][];
  /** The sum of the squares of the items' weights: one over the number of items, if all weigh alike. */
  weightSquares: number;
  /** Alone, in percent. */
  accuracy: number;
}

/** How far each position falls in a dip that is 1 deep. */
export function dipProfile(shape: DipShape, positions: number[]): number[] {
  if (shape === "onePosition") return positions.map((_, index) => Number(index === positions.length >> 1));
  const [first, last] = [at(positions, 0), at(positions, positions.length - 1)];
  const parabola = positions.map((position) => (position - first) * (last - position));
  return parabola.map((depth) => depth / Math.max(...parabola));
}

export function detectableDip({ positions, curves, weightSquares, accuracy }: Noise): DetectableDip {
  const statistics = statisticsFor(positions);
  const level = quantile(leastTailShares(curves, statistics), SIGNIFICANCE);
  const tests = statistics.map((product) => {
    const values = curves.map((curve) => product(curve, curve));
    return { product, critical: quantile(values, 1 - level) };
  });
  const errorsToFind = normalQuantile(1 - SIGNIFICANCE / 2) + normalQuantile(POWER);

  const dips: DetectableDip = {};
  for (const shape of positions.length > 2 ? (["middle", "onePosition"] as const) : (["onePosition"] as const)) {
    const profile = centred(dipProfile(shape, positions));
    const crossings = curves.map((curve) =>
      Math.min(...tests.map(({ product, critical }) => crossing(curve, profile, product, critical))),
    );
    const shift = quantile(crossings, POWER);
    // A real dip is not a smooth shift: single items turn wrong. Without other noise, that adds the variance of a
    // count. With noise, those items were already unstable, so the term is second order. The hypotenuse joins the two
    // limits.
    const before = (Math.PI * mean(curves.map((curve) => dot(curve, profile) ** 2))) / dot(profile, profile);
    const added = (depth: number): number => Math.hypot(before, 100 * depth * weightSquares) - before;
    const isFound = (depth: number): boolean => depth ** 2 >= shift ** 2 + errorsToFind ** 2 * added(depth);
    if (isFound(accuracy)) dips[shape] = (100 * bisect(0, accuracy, isFound)) / accuracy;
  }
  return dips;
}

/** The smallest depth at which a dip, added to this noise, takes the statistic past its critical value. */
function crossing(noise: number[], profile: number[], product: Product, critical: number): number {
  const [a, b, c] = [product(profile, profile), product(noise, profile), product(noise, noise) - critical];
  return Math.max(0, (b + Math.sqrt(Math.max(0, b * b - a * c))) / a);
}
