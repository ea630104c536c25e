import type { NoiseFloor, NoiseLevel } from "../../../../protos/types.ts";
import { at } from "../../../base/collections.ts";
import { tailShare } from "../../../statistics/sign-flips.ts";
import { quantile, variance } from "../../../statistics/summary.ts";
import { type FlipTest, SIGNIFICANCE } from "./flip-test.ts";

export function noiseFloor({ curves }: FlipTest, sMeta: number, pMean: number): NoiseFloor {
  const relative = curves.map((curve) => curve.map((accuracy) => (100 * accuracy) / sMeta));
  const levelOf = (figure: (curve: number[]) => number): NoiseLevel => {
    const values = relative.map(figure);
    return { median: quantile(values, 0.5), high: quantile(values, 1 - SIGNIFICANCE) };
  };
  const reach = levelOf(furthest).high;
  return {
    pRan: levelOf((curve) => Math.max(...curve) - Math.min(...curve)),
    pVar: levelOf(variance),
    band: { low: Math.max(0, pMean - reach), high: pMean + reach },
  };
}

/** Compares each position with the most extreme position of every flip, which corrects for multiple comparisons. */
export function positionPValues({ curves }: FlipTest): number[] {
  return at(curves, 0)
    .map(Math.abs)
    .map(tailShare(curves.map(furthest)));
}

function furthest(curve: number[]): number {
  return Math.max(...curve.map(Math.abs));
}
