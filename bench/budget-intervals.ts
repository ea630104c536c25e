// The coverage of a budget report's intervals, for docs/methods.md: nice npx tsx bench/budget-intervals.ts

import { range } from "../core/base/collections.ts";
import { gridFigures } from "../core/protocols/budget/analysis/figures.ts";
import { labelRow } from "../core/protocols/budget/labels.ts";
import { arrangeGrid } from "../core/protocols/budget/table.ts";
import { mean } from "../core/statistics/summary.ts";
import { type GridShift, LEVEL, RISING, simulateGrid } from "./budget-simulation.ts";
import { percentOf } from "./gate-simulation.ts";

const RUNS = 1000;
const FIGURES = ["bestFixed", "oracle", "headroom", "confusion", "textOverwrite", "terminalRegression"] as const;

const CELLS: Record<string, Omit<GridShift, "to">> = {
  "rising, 786 items": { items: 786, from: RISING },
  "rising, 120 items": { items: 120, from: RISING },
  "level, 786 items": { items: 786, from: LEVEL },
  "level, 120 items": { items: 120, from: LEVEL },
  "open-ended, rising, 120 items": { items: 120, from: RISING, continuous: true },
};

for (const [name, cell] of Object.entries(CELLS)) {
  const runs = range(RUNS).map((seed) => {
    const { grid } = arrangeGrid({ results: simulateGrid(cell, cell.from, seed, 0).flat() });
    return gridFigures(
      grid,
      grid.rows.map((row) => labelRow(row, grid)),
    );
  });
  // Metrics that are means are unbiased, so their average over all runs serves as the true value.
  const meanOf = (figure: (typeof FIGURES)[number]): number => mean(runs.map((run) => run[figure] ?? Number.NaN));
  const bestFixed = Math.max(...cell.from);
  const maxima: Record<string, number> = { bestFixed, headroom: meanOf("oracle") - bestFixed };
  console.log(name);
  for (const figure of FIGURES.filter((one) => runs.every(({ intervals }) => intervals[one]))) {
    const truth = maxima[figure] ?? meanOf(figure);
    const covered = percentOf(runs, ({ intervals }) => {
      const interval = intervals[figure];
      return interval !== undefined && interval.low <= truth && truth <= interval.high;
    });
    console.log(`  ${figure}: covers ${covered.toFixed(1)}%, and is off by ${(meanOf(figure) - truth).toFixed(2)}`);
  }
}
