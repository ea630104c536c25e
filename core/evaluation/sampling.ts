import { at, range } from "../base/collections.ts";
import { budgetIndices, cachedCount } from "./budget-sampling.ts";
import type { ClipRequest } from "./plan.ts";

/** Video-LevelGauge's `floor(i·(T−1)/(n−1))`, which repeats frames when there are too few. One frame is the middle. */
export function sampleIndices(total: number, wanted: number): number[] {
  if (total === 0) return [];
  if (wanted === 1) return [Math.floor((total - 1) / 2)];
  return range(wanted).map((step) => Math.floor((step * (total - 1)) / (wanted - 1)));
}

/**
 * The frames that a request takes from a video with these ascending frame times and a length of `duration` seconds.
 * Empty when no frame lies in the request's span.
 */
export function sampleSpan(times: number[], request: ClipRequest, duration: number): number[] {
  const { video, start, end = Infinity, frames, sampling } = request;
  const first = countBefore(times, start ?? -Infinity);
  const total = Math.max(0, countBefore(times, end) - first);
  if (!sampling || total === 0) return sampleIndices(total, frames).map((index) => first + index);
  if (sampling.source === "raw") {
    const indices = budgetIndices(total, sampling, video);
    return (sampling.isRate ? byTheClock(indices, times.slice(first, first + total)) : indices).map(
      (index) => first + index,
    );
  }

  // For each second, ffmpeg's `fps=1` keeps the last frame whose time rounds to that second.
  const [origin, last] = [at(times, first), first + total - 1];
  const seconds = Math.min(Math.min(end, duration) - (start ?? 0), at(times, last) - origin + 1);
  return budgetIndices(cachedCount(seconds), sampling, video).map((second) =>
    Math.min(last, countBefore(times, origin + second + 0.5) - 1),
  );
}

/** The frames on screen when those with these indices would be, if the rate were even. */
function byTheClock(indices: number[], times: number[]): number[] {
  const gap = (at(times, times.length - 1) - at(times, 0)) / Math.max(1, times.length - 1);
  const due = (index: number): number => at(times, 0) + index * gap;
  if (times.every((time, index) => Math.abs(time - due(index)) <= gap)) return indices;
  return indices.map((index) => countBefore(times, due(index) + 2 * ROUNDING_SECONDS) - 1);
}

/** Containers round times, some to the millisecond: a frame this close to a bound is on it. */
const ROUNDING_SECONDS = 0.0006;

function countBefore(times: number[], bound: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (at(times, middle) < bound - ROUNDING_SECONDS) low = middle + 1;
    else high = middle;
  }
  return low;
}
