// The audits that need only results files.

import { FramegaugeError } from "../../core/base/errors.ts";
import { someOf, subjectOf } from "../../core/base/wording.ts";
import { readResults } from "../../core/formats/results.ts";
import { type BudgetInput, sourceOf } from "../../core/protocols/budget/analysis/analysis.ts";
import { isBudgetRun } from "../../core/protocols/budget/choose-grid.ts";
import { metricOf } from "../../core/protocols/budget/table.ts";
import type { TrialsInput } from "../../core/protocols/common/protocol.ts";
import { drawsCurve } from "../../core/protocols/position/conditions.ts";
import { protocolOfInput } from "../../core/protocols/report.ts";
import { audit, curveOfRun } from "../../core/studies/audit/audit.ts";
import { auditLosses } from "../../core/studies/audit/loss-audit.ts";
import type { Audit } from "../../protos/types.ts";
import { isBudgetInput } from "../analyze/stored-budgets.ts";
import { readResultSources } from "../files/result-files.ts";
import type { AuditOptions } from "./audit.ts";

export async function auditFiles(
  targets: string[],
  { against: others, where = {}, seed }: AuditOptions,
): Promise<{ audit: Audit; files: string[] }> {
  const files: string[] = [];
  async function read(paths: string[]): Promise<TrialsInput> {
    const sources = await readResultSources(paths);
    files.push(...sources.flatMap((source) => source.files.map(({ name }) => name)));
    const all = (await readResults(sources, where)).filter((set) => set.kind === "trials");
    const budgets = all.filter(isBudgetInput);
    // Only budget runs are replicated.
    const runs =
      budgets.length > 0 || others ? budgets : all.filter((set) => drawsCurve({ protocol: protocolOfInput(set).name }));
    if (runs[0] && runs.length === 1) return runs[0];
    const message =
      runs.length === 0
        ? `There are no results of ${others ? "frame budgets" : "each item by position or by frame budget"} in ${someOf(paths)}.`
        : `There are ${runs.length} runs in ${someOf(paths)}: ${someOf(runs.map(nameOf))}. Choose one with --where, such as --where model=NAME.`;
    throw new FramegaugeError("invalid", "USAGE", message);
  }

  const run = await read(targets);
  const against = others && (await read(others));
  const isAlike = against && against.provenance.model === run.provenance.model && metricOf(against) === metricOf(run);
  const found = isBudgetRun({ protocol: protocolOfInput(run).name })
    ? audit({ run, against, curves: isAlike ? [curveOfRun(against)] : [], seed })
    : auditLosses({ ...run, seed });
  return { audit: { ...found, warnings: [...run.warnings, ...(against?.warnings ?? []), ...found.warnings] }, files };
}

function nameOf(run: BudgetInput): string {
  return [subjectOf(run.provenance), run.provenance.dataset, sourceOf(run)].filter(Boolean).join(" · ");
}
