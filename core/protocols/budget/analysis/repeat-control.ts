// How much headroom one budget has against itself, when only the frame times move.
import type { NoiseHeadroom, RepeatControl } from "../../../../protos/types.ts";
import { at, groupBy } from "../../../base/collections.ts";
import type { TrialResult } from "../../../evaluation/results.ts";
import { scoreOf } from "../../../evaluation/tally.ts";
import { headroomOf, pick, pool, SIGNED, withOracle } from "../../../statistics/pooled.ts";
import { budgetName, parseBudget } from "../conditions.ts";
import { type Arranged, type GridRow, visualColumns } from "../table.ts";

type RepeatedRow = GridRow & { repeats: number[] };

/** Absent unless some item of the grid has two repeats. */
export function repeatControlOf(results: TrialResult[], { grid, roles }: Arranged): RepeatControl | undefined {
  const visual = visualColumns(grid);
  const [budget, shifts] = mostRepeated([...roles.keys()].filter((name) => roles.get(name) === "repeat")) ?? [];
  if (budget === undefined || !shifts) return undefined;
  // An oracle's score grows with the number of tries, so the control gets no more tries than the grid has.
  const needsUnshifted = shifts.length < visual.length && roles.has(budget);
  const conditions = [...(needsUnshifted ? [budget] : []), ...shifts].slice(0, visual.length);
  const replies = groupBy(
    results.filter(({ condition, outcome }) => outcome !== "failed" && conditions.includes(condition)),
    ({ item }) => item,
  );
  const rows = grid.rows.flatMap((row): RepeatedRow[] => {
    const own = replies.get(row.item) ?? [];
    const repeats = conditions.flatMap((name) => own.find(({ condition }) => condition === name) ?? []).map(scoreOf);
    return repeats.length === conditions.length ? [{ ...row, repeats }] : [];
  });
  if (conditions.length < 2 || rows.length === 0) return undefined;
  const accuracies = pool(rows, ({ repeats }) => repeats);
  return {
    budget,
    conditions,
    accuracies: conditions.map((_, index) => accuracies(index).value),
    items: rows.length,
    withText: visual.length < grid.conditions.length ? noiseHeadroom(rows, visual, [0]) : undefined,
    withoutText: noiseHeadroom(rows, visual, []),
  };
}

/** The budget with the most shifts, and its shifts in order. */
function mostRepeated(names: string[]): [budget: string, shifts: string[]] | undefined {
  const budgets = names.flatMap((name) => parseBudget(name) ?? []).sort((a, b) => (a.shift ?? 0) - (b.shift ?? 0));
  return [...groupBy(budgets, (budget) => budgetName({ ...budget, shift: undefined }))]
    .map(([budget, shifts]): [string, string[]] => [budget, shifts.map(budgetName)])
    .sort((a, b) => b[1].length - a[1].length)[0];
}

/** `common` holds the columns that both the grid and the repeats include. */
function noiseHeadroom(rows: RepeatedRow[], visual: number[], common: number[]): NoiseHeadroom {
  const ofGrid = ({ scores }: GridRow): number[] => withOracle(pick(scores, [...common, ...visual]));
  const split = ofGrid(at(rows, 0)).length;
  const both = pool(rows, (row) => [...ofGrid(row), ...withOracle([...pick(row.scores, common), ...row.repeats])]);
  const grid = (means: number[]): number => headroomOf(means.slice(0, split));
  const noise = (means: number[]): number => headroomOf(means.slice(split));
  const excess = both((means) => grid(means) - noise(means), SIGNED);
  return { grid: both(grid).value, noise: both(noise).value, excess: excess.value, excessInterval: excess.interval };
}
