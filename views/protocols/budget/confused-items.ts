import { parseBudget, TEXT } from "../../../core/protocols/budget/conditions.ts";
import { isBetter } from "../../../core/protocols/budget/labels.ts";
import { costsMore } from "../../../core/protocols/budget/table.ts";
import type { GridRow } from "../../../protos/types.ts";
import { scoreAt } from "../../model/item-grid.ts";

/** The test for an item that is right at some cost and wrong at a higher one. The repeat control has no part in it. */
export function confusedUnder(conditions: string[]): (row: GridRow) => boolean {
  const columns = conditions
    .map((name, column) => ({ name, column, budget: parseBudget(name) }))
    .filter(({ name, budget }) => name === TEXT || (budget && !budget.shift));
  return (row) => {
    const cells = columns.flatMap(({ name, column, budget }) => {
      const score = scoreAt(row, column);
      const cost = budget ? budget.pixels * (budget.frames ?? row.frames[name] ?? 0) : 0;
      return score === undefined ? [] : [{ score, cost }];
    });
    return cells.some((low) => cells.some((high) => costsMore(high.cost, low.cost) && isBetter(low.score, high.score)));
  };
}
