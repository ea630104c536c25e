// Turns budget results into the budget part of a report.
import type { BudgetReport, Provenance, Warning } from "../../../../protos/types.ts";
import type { Tally } from "../../../evaluation/tally.ts";
import { pick } from "../../../statistics/pooled.ts";
import { labelRow } from "../labels.ts";
import { arrangeGrid, type GridInput, gridValidity, ladderOf } from "../table.ts";
import { cascadesOf } from "./cascades.ts";
import { cellsOf, type TrialName } from "./cells.ts";
import { gridFigures, trajectoryCounts } from "./figures.ts";
import { optionCoverageOf } from "./option-coverage.ts";
import { repeatControlOf } from "./repeat-control.ts";
import { strataOf } from "./strata.ts";
import { budgetWarnings } from "./warnings.ts";

export interface BudgetInput extends GridInput {
  provenance: Provenance;
  /** Where the frames came from, in a file's own words. */
  source?: string;
  /** One for each row that repeated a trial, and is not among the results. */
  duplicates?: TrialName[];
  /** The accuracy, in points, that the recommended policy may give up. */
  maxLoss?: number;
}

export function analyseBudget(input: BudgetInput): { budget: BudgetReport; tally: Tally; warnings: Warning[] } {
  const arranged = arrangeGrid(input);
  const { grid, tally, notional } = arranged;
  const labels = grid.rows.map((row) => labelRow(row, grid));
  const { byStratum, skipped } = strataOf(grid, labels);
  const cells = cellsOf(input, arranged);
  const validity = gridValidity(grid);
  const budget: BudgetReport = withoutUndefined({
    ...gridFigures(grid, labels),
    ladder: pick(grid.conditions, ladderOf(grid)).map(({ name }) => name),
    trajectories: trajectoryCounts(labels),
    byStratum,
    repeatControl: repeatControlOf(input.results, arranged),
    optionCoverage: optionCoverageOf(grid),
    cascades: cascadesOf(grid, validity.uninformative, input.maxLoss),
    cells,
    clean: cells.length > 0 && cells.every(({ clean }) => clean),
    continuous: grid.continuous,
    source: sourceOf(input),
    ...validity,
  });
  const withoutTruth = grid.rows.filter(({ trials }) => trials.every(({ truth }) => truth === undefined)).length;
  return { budget, tally, warnings: budgetWarnings(budget, { notional, skipped, withoutTruth }) };
}

export function sourceOf({ source, provenance }: BudgetInput): string | undefined {
  return provenance.settings?.source ?? source;
}

/** At every depth, so that a report equals itself after it has been stored or sent. */
export function withoutUndefined<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}
