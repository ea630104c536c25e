import { at, paginate, range } from "../base/collections.ts";
import type { Random } from "./random.ts";

/** Vectors are summed in blocks, whose every choice of signs is worked out once. This saves most of the additions. */
const BLOCK = 8;
/** Two sums that differ only in their order of addition differ by less than this share of the largest. */
const ROUNDING = 1e-9;

/** The sum of the vectors, followed by `flips` sums in which each vector's sign is drawn at random. */
export function flippedSums(vectors: number[][], width: number, flips: number, random: Random): number[][] {
  const sums = new Float64Array((flips + 1) * width);
  for (const block of paginate(vectors, BLOCK)) {
    const table = signedSums(block, width);
    const choices = 2 ** block.length;
    for (let flip = 0; flip <= flips; flip++) {
      const from = flip === 0 ? 0 : width * random.below(choices);
      for (let index = 0, to = flip * width; index < width; index++, to++) {
        sums[to] = (sums[to] as number) + (table[from + index] as number);
      }
    }
  }
  const columns = range(width);
  return range(flips + 1).map((flip) => columns.map((index) => sums[flip * width + index] as number));
}

/** Row r holds the sum in which vector v is negated if bit v of r is set. */
function signedSums(vectors: number[][], width: number): Float64Array {
  const table = new Float64Array(2 ** vectors.length * width);
  for (const [bit, vector] of vectors.entries()) {
    const filled = 2 ** bit * width;
    for (let cell = 0; cell < filled; cell++) {
      const [before, value] = [table[cell] as number, vector[cell % width] as number];
      table[cell] = before + value;
      table[cell + filled] = before - value;
    }
  }
  return table;
}

/** Gives the share of the values that are at least as large as a value: its p-value, if they are drawn by chance. */
export function tailShare(values: number[]): (value: number) => number {
  const sorted = Float64Array.from(values).sort();
  const slack = ROUNDING * Math.max(Math.abs(at(sorted, 0)), Math.abs(at(sorted, sorted.length - 1)));
  return (value) => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sorted[middle] as number) < value - slack) low = middle + 1;
      else high = middle;
    }
    return (sorted.length - low) / sorted.length;
  };
}
