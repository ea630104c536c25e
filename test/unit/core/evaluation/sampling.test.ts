import { expect, test } from "vitest";
import { range } from "../../../../core/base/collections.ts";
import { sampleIndices, sampleSpan } from "../../../../core/evaluation/sampling.ts";

const endsOf = (times, span) => sampleSpan(times, { video: "a.mp4", frames: 2, ...span }, 3);

test.each([
  [100, 6, [0, 19, 39, 59, 79, 99]],
  [6, 6, [0, 1, 2, 3, 4, 5]],
  [3, 6, [0, 0, 0, 1, 1, 2]],
  [1, 3, [0, 0, 0]],
  [11, 1, [5]],
  [10, 1, [4]],
  [0, 6, []],
])("of %i frames, %i are %j", (total, wanted, indices) => {
  expect(sampleIndices(total, wanted)).toEqual(indices);
});

test("a span holds its start and not its end", () => {
  const times = range(30).map((index) => index / 10);
  expect(endsOf(times, { start: 1, end: 2 })).toEqual([10, 19]);
  expect(endsOf(times, { start: 2.5 })).toEqual([25, 29]);
  expect(endsOf(times, {})).toEqual([0, 29]);
  expect(endsOf(times, { start: 3 })).toEqual([]);
  expect(endsOf(times, { start: 1.01, end: 1.09 })).toEqual([]);
});

test("times rounded to the millisecond give the same frames", () => {
  const times = range(30).map((index) => Math.round((index / 30) * 1000) / 1000);
  expect(endsOf(times, { start: 1 / 30, end: 10 / 30 })).toEqual([1, 9]);
});
