// Which features of the video and of the question go with confusion.
import type { RiskFactor, RiskFactors, RiskFinding } from "../../../protos/types.ts";
import { at, groupBy, range } from "../../base/collections.ts";
import { counted } from "../../base/wording.ts";
import { labelRow } from "../../protocols/budget/labels.ts";
import type { Grid } from "../../protocols/budget/table.ts";
import { centredRanks, cliffsDelta } from "../../statistics/cliffs-delta.ts";
import { adjustPValues } from "../../statistics/false-discovery.ts";
import { MIN_CLIPS } from "../../statistics/jackknife.ts";
import { peersOf, permutationPValues } from "../../statistics/permutation.ts";
import { seededRandom } from "../../statistics/random.ts";
import { fitLogistic, residualOf } from "../../statistics/regression.ts";
import { mean, variance } from "../../statistics/summary.ts";
import { dot } from "../../statistics/vectors.ts";
import { ALPHA, videoOf } from "./by-video.ts";
import { type Features, tamed } from "./features.ts";

/** Enough for a single feature of the fourteen to stay significant after correction, with room to spare. */
const PERMUTATIONS = 3999;
const FEWEST_OF_EACH = 10;
const CORRELATED = 0.7;
/** A feature with less than this share of its variance left is determined by the others. */
const DETERMINED = 1e-4;

export function riskFactors(grid: Grid, { features, untested }: Features, seed: number): RiskFactors {
  const marked = grid.rows.map((row) => labelRow(row, grid).confused);
  const videos = [...groupBy(range(marked.length), (row) => videoOf(at(grid.rows, row))).values()];
  const confused = marked.filter(Boolean).length;
  const whyNot = obstacleOf(confused, marked.length, videos, features.length);
  if (whyNot) return { confused, permutations: 0, factors: [], untested, whyNot };

  const columns = features.map(({ values }) => tamed(values));
  const residuals = columns.map((column, index) => residualOf(column, columns.toSpliced(index, 1)));
  const separable = range(features.length).filter((index) => variance(at(residuals, index)) > DETERMINED);
  const tested = [...features.map(({ values }) => centredRanks(values)), ...separable.map((k) => at(residuals, k))];
  const pValues = permutationPValues(tested, marked, videos, PERMUTATIONS, seededRandom(seed, "risk factors"));
  const partialPValues = pValues.splice(features.length);
  const [adjustedPValues, partialAdjustedPValues] = [adjustPValues(pValues), adjustPValues(partialPValues)];
  const logOdds = fitLogistic(columns, marked.map(Number));

  const factors = features.map(({ name, group, values }, index): RiskFactor => {
    const { delta, interval } = cliffsDelta(values, marked, videos);
    const [adjustedPValue, partialAdjustedPValue] = [
      at(adjustedPValues, index),
      partialAdjustedPValues[separable.indexOf(index)],
    ];
    const correlation = (other: number): number => dot(at(columns, index), at(columns, other)) / marked.length;
    return {
      feature: name,
      group,
      confusedMean: mean(values.filter((_, row) => marked[row])),
      otherMean: mean(values.filter((_, row) => !marked[row])),
      delta,
      deltaInterval: interval,
      pValue: at(pValues, index),
      adjustedPValue,
      oddsRatio: Math.exp(at(logOdds, index)),
      partialPValue: partialPValues[separable.indexOf(index)],
      partialAdjustedPValue,
      correlatedWith: features
        .filter((_, other) => other !== index && Math.abs(correlation(other)) >= CORRELATED)
        .map((other) => other.name),
      finding: findingOf(adjustedPValue, partialAdjustedPValue, delta * at(logOdds, index) > 0),
    };
  });
  return { confused, permutations: PERMUTATIONS, factors, untested };
}

/** An effect whose sign reverses when the other features are held fixed does not belong to this feature. */
function findingOf(
  adjustedPValue: number,
  partialAdjustedPValue: number | undefined,
  keepsItsSign: boolean,
): RiskFinding {
  if (adjustedPValue > ALPHA) return "none";
  return partialAdjustedPValue !== undefined && partialAdjustedPValue <= ALPHA && keepsItsSign
    ? "independent"
    : "shared";
}

function obstacleOf(confused: number, items: number, videos: number[][], features: number): string | undefined {
  if (features === 0) return "The results hold no questions and no frames that differ, so there is no feature to test.";
  if (videos.length < MIN_CLIPS) return `It takes ${MIN_CLIPS} videos, and there are ${videos.length}.`;
  if (Math.min(confused, items - confused) < FEWEST_OF_EACH) {
    return `It takes ${FEWEST_OF_EACH} confused items and as many others. Of ${counted(items, "item")}, ${counted(confused, "is", "are")} confused.`;
  }
  const movable = peersOf(videos).flatMap((peers) => (peers.length > 1 ? peers : [])).length;
  if (movable >= MIN_CLIPS) return undefined;
  return `It takes ${MIN_CLIPS} videos with as many questions as some other, to change places with. There are ${movable}.`;
}
