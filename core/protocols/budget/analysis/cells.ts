// The missing and duplicate rows of each condition.
import type { BudgetCell, NamedItems } from "../../../../protos/types.ts";
import { groupBy } from "../../../base/collections.ts";
import type { TrialResult } from "../../../evaluation/results.ts";
import { scoreOf } from "../../../evaluation/tally.ts";
import { mean } from "../../../statistics/summary.ts";
import type { Arranged, GridInput } from "../table.ts";

export type TrialName = Pick<TrialResult, "item" | "condition">;

const MOST_NAMES = 100;

/** The grid's cells by cost, and then the others. Each is expected to hold every item of the grid. */
export function cellsOf(input: GridInput & { duplicates?: TrialName[] }, { grid, roles }: Arranged): BudgetCell[] {
  const byCondition = groupBy(input.results, ({ condition }) => condition);
  const duplicates = groupBy(input.duplicates ?? [], ({ condition }) => condition);
  const inGrid = grid.conditions.map(({ name }) => name);
  const expected = new Set(input.items ?? inGrid.flatMap((name) => idsOf(byCondition.get(name) ?? [])));
  return [...new Set([...inGrid, ...roles.keys()])].map((condition) => {
    const trials = byCondition.get(condition) ?? [];
    const present = new Set(idsOf(trials));
    const scores = trials.filter(({ outcome }) => outcome !== "failed").map(scoreOf);
    const faults = {
      missing: named([...expected].filter((item) => !present.has(item))),
      duplicate: named(idsOf(duplicates.get(condition) ?? [])),
      failed: named(idsOf(trials.filter(({ outcome }) => outcome === "failed"))),
    };
    return {
      condition,
      role: roles.get(condition) ?? "grid",
      items: scores.length,
      // Sorted, so that the order of the rows cannot move the last bit.
      accuracy: scores.length > 0 ? 100 * mean(scores.sort((a, b) => a - b)) : undefined,
      ...faults,
      clean: scores.length > 0 && Object.values(faults).every(({ count }) => count === 0),
    };
  });
}

function idsOf(trials: TrialName[]): string[] {
  return trials.map(({ item }) => item);
}

function named(items: string[]): NamedItems {
  return { count: items.length, items: [...new Set(items)].sort().slice(0, MOST_NAMES) };
}
