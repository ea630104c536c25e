import { at, range } from "./collections.ts";
import type { ClipSpan } from "./item.ts";

/** Video-LevelGauge's `floor(i·(T−1)/(n−1))`, which repeats frames when there are too few. One frame is the middle. */
export function sampleIndices(total: number, wanted: number): number[] {
  if (total === 0) return [];
  if (wanted === 1) return [Math.floor((total - 1) / 2)];
  return range(wanted).map((step) => Math.floor((step * (total - 1)) / (wanted - 1)));
}

/** Samples a span of a video whose frames have these rising times. Empty when no frame lies in the span. */
export function sampleSpan(times: number[], { start, end }: Omit<ClipSpan, "video">, wanted: number): number[] {
  const first = countBefore(times, start ?? -Infinity);
  const total = Math.max(0, countBefore(times, end ?? Infinity) - first);
  return sampleIndices(total, wanted).map((index) => first + index);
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
