// Each item's labels, as a table to export.
import { at } from "../../base/collections.ts";
import type { OutputTable } from "../../base/output-table.ts";
import { type BudgetInput, sourceOf } from "./analysis/analysis.ts";
import { labelRow } from "./labels.ts";
import { arrangeGrid } from "./table.ts";

const COLUMNS = [
  "model",
  "checkpoint",
  "dataset",
  "source",
  "grid",
  "item",
  "clip",
  "task",
  "trajectory",
  "class",
  "confused",
  "overwritten",
  "terminal_regression",
  "best_condition",
  "largest_drop",
];

/** A row for each item that the metrics use, with a column `score.CONDITION` for each condition of any grid. */
export function labelTable(inputs: BudgetInput[]): OutputTable {
  const scoreColumns = new Set<string>();
  const rows = inputs.flatMap((input) => {
    const { grid } = arrangeGrid(input);
    const { model, checkpoint, dataset } = input.provenance;
    const names = grid.conditions.map(({ name }) => name);
    for (const name of names) scoreColumns.add(`score.${name}`);
    return grid.rows.map((row) => {
      const { trajectory, trajectoryClass, terminalRegression, bestCondition, largestDrop, ...labels } = labelRow(
        row,
        grid,
      );
      return {
        ...{ model, checkpoint, dataset, source: sourceOf(input), grid: names.join(" "), ...labels },
        // A spreadsheet or a data frame would read 0011 as eleven.
        trajectory: trajectory && [...trajectory].join(">"),
        class: trajectoryClass,
        terminal_regression: terminalRegression,
        best_condition: bestCondition,
        largest_drop: largestDrop,
        ...Object.fromEntries(names.map((name, column) => [`score.${name}`, at(row.scores, column)])),
      };
    });
  });
  return { name: "labels", columns: [...COLUMNS, ...scoreColumns], rows };
}
