// Whether two curves differ in shape. A pattern's name cannot tell: noise changes it, and so does the context's length,
// since the paper's thresholds are per position. So shape is measured against depth, from 0 at the start to 1 at the end.
import type { Interval } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { trendTerms } from "../../protocols/position/pattern.ts";
import { studentCdf } from "../../statistics/distributions.ts";
import { jackknife, marginOf } from "../../statistics/jackknife.ts";
import type { ItemScores } from "../../statistics/scores.ts";
import { mean } from "../../statistics/summary.ts";
import { dot } from "../../statistics/vectors.ts";

/** Each item's scores alone, and then at each depth. */
export interface ScoredCurve {
  depths: number[];
  items: ItemScores[];
}

export interface TestedChange {
  figure: keyof typeof FIGURES;
  difference: number;
  interval: Interval;
  pValue: number;
}

type Figure = (depths: number[]) => (relativeScores: number[]) => number;

const ROUNDING = 1e-9;

const fitted =
  (term: 0 | 1, scale: number): Figure =>
  (depths) => {
    const weights = trendTerms(depths)[term];
    return (scores) => (scale * dot(scores, weights)) / dot(weights, weights);
  };

const FIGURES = {
  pMean: { leastDepths: 1, of: (() => mean) as Figure },
  tilt: { leastDepths: 2, of: fitted(0, -1) },
  // From 0 to 1, the middle of a·x² lies a ÷ 4 below its chord.
  middleDip: { leastDepths: 3, of: fitted(1, 1 / 4) },
};

export function depthsOf(positions: number[], segments: number): number[] {
  return positions.map((position) => (position - 1) / (segments - 1));
}

/** Pairs the items that both curves have. Leaves out a metric for which there are too few clips or depths. */
export function testChanges(before: ScoredCurve, after: ScoredCurve): TestedChange[] {
  const later = new Map(after.items.map(({ item, scores }) => [item, scores]));
  const estimate = jackknife(
    before.items.flatMap((row) => {
      const scores = later.get(row.item);
      return scores ? [{ ...row, scores: [...row.scores, ...scores] }] : [];
    }),
  );
  const split = before.depths.length + 1;
  const depths = commonDepths(before.depths, after.depths);
  const [first, second] = [relativeScoresAt(depths, before.depths), relativeScoresAt(depths, after.depths)];

  return (Object.keys(FIGURES) as TestedChange["figure"][]).flatMap((figure) => {
    const { leastDepths, of } = FIGURES[figure];
    if (depths.length < leastDepths) return [];
    const measure = of(depths);
    const found = estimate((both) => measure(second(both.slice(split))) - measure(first(both.slice(0, split))));
    if (!found) return [];
    const { standardError, freedom } = found;
    const difference = Math.abs(found.value) < ROUNDING ? 0 : found.value;
    const margin = marginOf(found, 0.975);
    // If every clip agrees, t is undefined, so the sign test is used instead.
    const unanimous = difference === 0 ? 1 : 2 ** -freedom;
    const pValue = standardError > 0 ? 2 * studentCdf(-Math.abs(difference) / standardError, freedom) : unanimous;
    return [{ figure, difference, interval: { low: difference - margin, high: difference + margin }, pValue }];
  });
}

/**
 * The sparser curve's depths within the other's range. Fitted at different depths, equal curves would seem to differ.
 */
function commonDepths(a: number[], b: number[]): number[] {
  const [sparse, dense] = a.length <= b.length ? [a, b] : [b, a];
  return sparse.filter((depth) => depth >= at(dense, 0) && depth <= at(dense, dense.length - 1));
}

/** Reads RS from a curve that begins with the probe alone, interpolating linearly between the curve's depths. */
function relativeScoresAt(wanted: number[], own: number[]): (curve: number[]) => number[] {
  const places = wanted.map((depth) => {
    const next = own.findIndex((other) => other >= depth);
    const last = at(own, next) === depth ? next : next - 1;
    return { last, next, share: last === next ? 0 : (depth - at(own, last)) / (at(own, next) - at(own, last)) };
  });
  return ([alone = 0, ...accuracies]) =>
    places.map(
      ({ last, next, share }) => (100 * ((1 - share) * at(accuracies, last) + share * at(accuracies, next))) / alone,
    );
}
