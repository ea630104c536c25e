// Permutation tests in which whole groups of items change places, so that what a group shares stays together.
import { at, groupBy } from "../base/collections.ts";
import type { Random } from "./random.ts";
import { sum } from "./summary.ts";

/** Two sums that differ only in their order of addition differ by less than this share of the terms. */
const ROUNDING = 1e-12;

/** Groups can change places only with groups of their own size. */
export function peersOf(groups: number[][]): number[][][] {
  return [...groupBy(groups, ({ length }) => length).values()];
}

/**
 * For each column, the two-sided p-value of its sum over the marked items. Each permutation deals the groups' marks to
 * other groups of the same size, and shuffles them within each.
 */
export function permutationPValues(
  columns: number[][],
  marked: boolean[],
  groups: number[][],
  permutations: number,
  random: Random,
): number[] {
  const width = columns.length;
  const byItem = Float64Array.from(marked.flatMap((_, item) => columns.map((column) => at(column, item))));
  const classes = peersOf(groups).map((peers) => ({
    seats: peers.map((group) => [...group]),
    marks: peers.map((group) => group.filter((item) => marked[item]).length).filter((count) => count > 0),
  }));
  // A row for the marks as they are, and one for each permutation.
  const sums = new Float64Array((permutations + 1) * width);
  const add = (row: number, item: number): void => {
    for (let to = row * width, from = item * width, end = to + width; to < end; to++, from++) {
      (sums[to] as number) += byItem[from] as number;
    }
  };

  for (const [item, isMarked] of marked.entries()) if (isMarked) add(0, item);
  for (let row = 1; row <= permutations; row++) {
    for (const { seats, marks } of classes) {
      for (let drawn = 0; drawn < marks.length; drawn++) {
        const group = draw(seats, drawn, random);
        for (let mark = 0; mark < (marks[drawn] as number); mark++) add(row, draw(group, mark, random));
      }
    }
  }
  return columns.map((column, index) => {
    const [observed, slack] = [at(sums, index), ROUNDING * sum(column.map(Math.abs))];
    let [above, below] = [0, 0];
    for (let cell = index; cell < sums.length; cell += width) {
      if ((sums[cell] as number) >= observed - slack) above++;
      if ((sums[cell] as number) <= observed + slack) below++;
    }
    return Math.min(1, (2 * Math.min(above, below)) / (permutations + 1));
  });
}

/** Draws without replacement: the first `drawn` of the pool are taken, and this one joins them. */
function draw<T>(pool: T[], drawn: number, random: Random): T {
  const pick = drawn + Math.floor(random.next() * (pool.length - drawn));
  const value = pool[pick] as T;
  pool[pick] = pool[drawn] as T;
  pool[drawn] = value;
  return value;
}
