// Permutation tests in which whole groups of items change places, so that what a group shares stays together.
import { at, groupBy, range } from "../collections.ts";
import type { Random } from "./random.ts";
import { tailShare } from "./sign-flips.ts";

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
  const byItem = marked.map((_, item) => columns.map((column) => at(column, item)));
  const classes = peersOf(groups).map((peers) => ({
    seats: peers.map((group) => [...group]),
    marks: peers.map((group) => group.filter((item) => marked[item]).length).filter((count) => count > 0),
  }));
  const draw = <T>(pool: T[], drawn: number): T => {
    const pick = drawn + Math.floor(random.next() * (pool.length - drawn));
    [pool[drawn], pool[pick]] = [at(pool, pick), at(pool, drawn)];
    return at(pool, drawn);
  };
  const permuted = (): number[] =>
    classes.flatMap(({ seats, marks }) =>
      marks.flatMap((count, drawn) => {
        const group = draw(seats, drawn);
        return range(count).map((mark) => draw(group, mark));
      }),
    );
  const sumsOver = (items: number[]): number[] => {
    const sums = columns.map(() => 0);
    for (const item of items) {
      const values = at(byItem, item);
      for (let column = 0; column < sums.length; column++) (sums[column] as number) += values[column] as number;
    }
    return sums;
  };

  const observed = sumsOver(range(marked.length).filter((item) => marked[item]));
  const all = [observed, ...range(permutations).map(() => sumsOver(permuted()))];
  return observed.map((value, column) => {
    const sums = all.map((own) => at(own, column));
    return Math.min(1, 2 * Math.min(tailShare(sums)(value), tailShare(sums.map((total) => -total))(-value)));
  });
}
