// If position does not matter, a clip's centred curve is as likely as its mirror image. So flipping the clips' signs at
// random gives the curves of pure noise, even if a clip's questions or neighbouring positions are correlated.
import { at, groupBy } from "../../../base/collections.ts";
import { seededRandom } from "../../../statistics/random.ts";
import { type ItemScores, taskWeights, totalsOf } from "../../../statistics/scores.ts";
import { flippedSums, tailShare } from "../../../statistics/sign-flips.ts";
import { centred, dot } from "../../../statistics/vectors.ts";
import { trendTerms } from "../pattern.ts";

export const FLIPS = 2000;
export const SIGNIFICANCE = 0.05;

/** A statistic of a centred curve is its product with itself. */
export type Product = (a: number[], b: number[]) => number;

export interface FlipTest {
  pValue: number;
  /** Centred curves, in points of accuracy: the observed one, and then one for each flip. */
  curves: number[][];
}

/** The last scores of each item are those of the positions. */
export function flipTest(items: ItemScores[], positions: number[]): FlipTest {
  const curves = flippedSums(clipCurves(items, positions), positions.length, FLIPS, seededRandom("sign flips"));
  const leastShares = leastTailShares(curves, statisticsFor(positions));
  const observed = at(leastShares, 0);
  return { pValue: leastShares.filter((share) => share <= observed).length / curves.length, curves };
}

/** What each clip adds to the centred curve of accuracy. A clip that is level adds nothing, and is left out. */
export function clipCurves(items: ItemScores[], positions: number[]): number[][] {
  const weightOf = taskWeights(items);
  return [...groupBy(items, ({ clip }) => clip).values()]
    .map((own) => totalsOf(own, (item) => 100 * weightOf(item)).slice(-positions.length))
    .filter((curve) => curve.some((value) => value !== curve[0]))
    .map(centred);
}

/** The spread over positions catches any shape, and the linear plus quadratic trend catches a smooth one sooner. */
export function statisticsFor(positions: number[]): Product[] {
  if (positions.length <= 3) return [dot];
  const [linear, quadratic] = trendTerms(positions);
  const [linearSquare, quadraticSquare] = [dot(linear, linear), dot(quadratic, quadratic)];
  const trend: Product = (a, b) =>
    (dot(a, linear) * dot(b, linear)) / linearSquare + (dot(a, quadratic) * dot(b, quadratic)) / quadraticSquare;
  return [dot, trend];
}

/** Each curve's smaller p-value. As a minimum over two tests, it must itself be ranked among the flips' minima. */
export function leastTailShares(curves: number[][], statistics: Product[]): number[] {
  return statistics
    .map((product) => curves.map((curve) => product(curve, curve)))
    .map((values) => values.map(tailShare(values)))
    .reduce((least, shares) => least.map((share, index) => Math.min(share, at(shares, index))));
}
