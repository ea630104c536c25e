// Conditions with the same cost: frames traded for pixels, or the same number of frames sampled in another way.
import type { Alternatives } from "../../../../protos/types.ts";
import { at, groupBy } from "../../../base/collections.ts";
import { headroomOf, pick, pool, withOracle } from "../../../statistics/pooled.ts";
import { sum } from "../../../statistics/summary.ts";
import { type Budget, budgetName } from "../conditions.ts";
import { bestBelow, isBetter } from "../labels.ts";
import type { Grid, GridRow } from "../table.ts";

export function equalCostAlternatives(grid: Grid): Alternatives[] {
  return alternativesBy(grid, ({ policy }) => policy);
}

export function samplingAlternatives(grid: Grid): Alternatives[] {
  return alternativesBy(grid, (budget) => budgetName({ ...budget, policy: "uniform" }));
}

/** `constant` names what the alternatives have in common besides their cost. */
function alternativesBy(grid: Grid, constant: (budget: Budget) => string): Alternatives[] {
  const keyOf = (column: number): string | undefined => {
    const { budget } = at(grid.conditions, column);
    return budget && constant(budget);
  };
  return grid.levels
    .flatMap((level) => [...groupBy(level, keyOf).values()])
    .filter((columns) => columns.length > 1)
    .map((columns) => compareColumns(grid, columns));
}

function compareColumns({ rows, conditions, continuous }: Grid, columns: number[]): Alternatives {
  const first = at(columns, 0);
  const best = ({ scores }: GridRow): number => Math.max(...pick(scores, columns));
  const isSensitive = (row: GridRow): boolean => isBetter(best(row), Math.min(...pick(row.scores, columns)));
  const scores = pool(rows, (row) => withOracle(pick(row.scores, columns)));
  const headroom = scores(headroomOf);
  const sensitivity = pool(rows, (row) => [Number(isSensitive(row))])(0);
  const regressions = rows.filter((row) => isBetter(bestBelow(row, first), at(row.scores, first)));
  return {
    conditions: pick(conditions, columns).map(({ name }) => name),
    accuracies: columns.map((_, index) => scores(index + 1).value),
    oracle: scores(0).value,
    oracleCorrect: continuous ? undefined : sum(rows.map(best)),
    headroom: headroom.value,
    headroomInterval: headroom.interval,
    sensitivity: sensitivity.value,
    sensitive: rows.filter(isSensitive).length,
    sensitivityInterval: sensitivity.interval,
    regressions: regressions.length,
    recovered: regressions.filter((row) => !isBetter(bestBelow(row, first), best(row))).length,
  };
}
