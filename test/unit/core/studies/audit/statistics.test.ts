import { expect, test } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { cliffsDelta } from "../../../../../core/statistics/cliffs-delta.ts";
import { permutationPValues } from "../../../../../core/statistics/permutation.ts";
import { seededRandom } from "../../../../../core/statistics/random.ts";
import { fitLogistic } from "../../../../../core/statistics/regression.ts";
import { mean } from "../../../../../core/statistics/summary.ts";
import { itemFeatures } from "../../../../../core/studies/audit/features.ts";
import { GREY_SIDE, VIDEO_FEATURES, videoFeatures } from "../../../../../core/studies/audit/video-features.ts";

const alone = (count) => range(count).map((item) => [item]);
const inFives = (count) => range(count).map((group) => range(5).map((item) => 5 * group + item));
const fivefold = (values) => values.flatMap((value) => range(5).map(() => value));

test("Cliff's δ is the mean sign over all pairs, and copies of a video's items do not narrow its interval", () => {
  const random = seededRandom("delta");
  const values = range(40).map(() => random.below(6));
  const marked = values.map((value) => random.below(9) < value);
  const [ours, others] = [true, false].map((side) => values.filter((_, item) => marked[item] === side));
  const { delta, interval } = cliffsDelta(values, marked, alone(40));
  expect(delta).toBeCloseTo(mean(ours.flatMap((a) => others.map((b) => Math.sign(a - b)))), 12);
  expect(cliffsDelta(fivefold(values), fivefold(marked), inFives(40)).interval.low).toBeCloseTo(interval.low, 12);
});

test("a permutation moves whole videos: three of six give 2 in 20, however many questions each has", () => {
  const [values, marked] = [fivefold(range(6)), fivefold(range(6).map((video) => video > 2))];
  const [byVideo] = permutationPValues([values], marked, inFives(6), 3999, seededRandom(1));
  expect(Math.abs(byVideo - 0.1)).toBeLessThan(0.02);
  expect(permutationPValues([values], marked, alone(30), 999, seededRandom(1))).toEqual([0.002]);
});

test("the logistic model gives a table's log odds ratio, splits it between twins, and is finite under separation", () => {
  const feature = range(4000).map((item) => item % 2);
  const outcomes = range(4000).map((item) => Number(item < (item % 2 ? 3000 : 1000)));
  expect(fitLogistic([feature], outcomes)[0]).toBeCloseTo(Math.log(9), 2);
  for (const half of fitLogistic([feature, feature], outcomes)) expect(half).toBeCloseTo(Math.log(3), 2);
  const [separated] = fitLogistic([feature], feature);
  expect(separated).toBeGreaterThan(5);
  expect(separated).toBeLessThan(20);
});

test("video features measure light, movement and cuts", () => {
  const frame = (levelAt) => Uint8Array.from(range(GREY_SIDE ** 2), levelAt);
  const named = (...frames) =>
    Object.fromEntries(videoFeatures(frames).map((value, k) => [VIDEO_FEATURES[k], Math.round(value)]));
  const [black, white] = [frame(() => 0), frame(() => 255)];
  const stripes = [0, 1].map((shift) => frame((pixel) => 255 * ((pixel + shift) % 2)));
  expect(named(white)).toMatchObject({ brightness: 100, contrast: 0, motion: 0, "scene-changes": 0 });
  expect(named(black, black, white)).toMatchObject({
    "brightness-variation": 47,
    motion: 50,
    "motion-variation": 50,
    "peak-motion": 100,
    "scene-changes": 50,
  });
  expect(named(...stripes)).toMatchObject({ contrast: 50, detail: 50, motion: 100, "scene-changes": 0 });
});

test("question features read the wording and the options, and those that cannot be had are named", () => {
  const rows = [
    { question: "How many cups aren’t red?", options: ["2", "Three", "4", "None"] },
    { question: "Which country is shown first?", options: ["Peru", "Chad", "Oman", "Mali"] },
  ].map((trial, item) => ({ item: `q${item}`, trials: [trial] }));
  const { features, untested } = itemFeatures(rows, []);
  expect(Object.fromEntries(features.map(({ name, values }) => [name, values]))).toEqual({
    "question-length": [25, 29],
    counting: [1, 0],
    "temporal-order": [0, 1],
    negation: [1, 0],
    "option-length": [2.75, 4],
    "numeric-options": [1, 0],
  });
  expect(untested).toEqual(VIDEO_FEATURES);
});
