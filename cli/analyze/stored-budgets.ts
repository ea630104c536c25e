// What the budget flags of `analyze` do to stored results.

import { FramegaugeError } from "../../core/base/errors.ts";
import { someOf, subjectOf } from "../../core/base/wording.ts";
import { type TableFormat, tableFormatOf, writeTable } from "../../core/formats/table-writer.ts";
import type { BudgetInput } from "../../core/protocols/budget/analysis/analysis.ts";
import { checkBudgets, isBudgetRun, onBudgets } from "../../core/protocols/budget/choose-grid.ts";
import { labelTable } from "../../core/protocols/budget/label-table.ts";
import type { ReportInput } from "../../core/protocols/common/protocol.ts";
import { protocolOfInput } from "../../core/protocols/report.ts";
import type { Warning } from "../../protos/types.ts";
import { writeOutput } from "../files/output-files.ts";

export interface BudgetOptions {
  budgets?: string[];
  maxLoss?: number;
  exportLabels?: string;
}

export function isBudgetInput(input: ReportInput): input is ReportInput & { kind: "trials" } {
  return input.kind === "trials" && isBudgetRun({ protocol: protocolOfInput(input).name });
}

/** Models rarely have the same budgets. A model keeps the budgets that it has, and gets no report if it has none. */
export function applyBudgetOptions(
  sets: ReportInput[],
  { budgets: given, maxLoss, exportLabels }: BudgetOptions,
): { inputs: ReportInput[]; budgets?: string[]; warnings: Warning[] } {
  if ((given ?? maxLoss ?? exportLabels) !== undefined && !sets.some(isBudgetInput)) {
    const message =
      "--budgets, --max-loss and --export-labels are for frame budgets, and these results are of another protocol.";
    throw new FramegaugeError("invalid", "USAGE", message);
  }
  const budgets = given && checkBudgets(given, sets.filter(isBudgetInput));
  const warnings: Warning[] = [];
  const inputs = sets.flatMap((set): ReportInput[] => {
    if (!isBudgetInput(set)) return [set];
    const present = new Set(set.results.map(({ condition }) => condition));
    const absent = budgets?.filter((name) => !present.has(name)) ?? [];
    const lacks = (consequence: string): Warning => ({
      reason: "BUDGETS_ABSENT",
      message: `${subjectOf(set.provenance)} has no results for ${someOf(absent)}, so ${consequence}.`,
    });
    if (absent.length === budgets?.length) {
      warnings.push(lacks("it gets no report"));
      return [];
    }
    const own =
      absent.length > 0 ? [lacks("its figures are of a smaller grid, and do not compare with the others'")] : [];
    return [{ ...(budgets ? onBudgets(set, budgets) : set), maxLoss, warnings: [...set.warnings, ...own] }];
  });
  return { inputs, budgets, warnings };
}

export async function writeLabels(inputs: BudgetInput[], file: string, readFiles: string[]): Promise<void> {
  await writeOutput(file, await writeTable(labelTable(inputs), tableFormatOf(file) as TableFormat), readFiles);
}
