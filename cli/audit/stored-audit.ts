// The audits that need only results files.

import { FramegaugeError } from "../../core/base/errors.ts";
import { someOf, subjectOf } from "../../core/base/wording.ts";
import { readResults } from "../../core/formats/results.ts";
import { type BudgetInput, sourceOf } from "../../core/protocols/budget/analysis/analysis.ts";
import { metricOf } from "../../core/protocols/budget/table.ts";
import { audit, curveOfRun } from "../../core/studies/audit/audit.ts";
import type { Audit } from "../../protos/types.ts";
import { isBudgetInput } from "../analyze/stored-budgets.ts";
import { readResultSources } from "../files/result-files.ts";
import type { AuditOptions } from "./audit.ts";

export async function auditFiles(
  targets: string[],
  { against: others, where = {}, seed }: AuditOptions,
): Promise<{ audit: Audit; files: string[] }> {
  const files: string[] = [];
  async function read(paths: string[]): Promise<BudgetInput & Pick<Audit, "warnings">> {
    const sources = await readResultSources(paths);
    files.push(...sources.flatMap((source) => source.files.map(({ name }) => name)));
    const runs = (await readResults(sources, where)).filter(isBudgetInput);
    if (runs[0] && runs.length === 1) return runs[0];
    const message =
      runs.length === 0
        ? `There are no results of frame budgets in ${someOf(paths)}.`
        : `There are ${runs.length} runs in ${someOf(paths)}: ${someOf(runs.map(nameOf))}. Choose one with --where, such as --where model=NAME.`;
    throw new FramegaugeError("invalid", "USAGE", message);
  }

  const run = await read(targets);
  const against = others && (await read(others));
  const isAlike = against && against.provenance.model === run.provenance.model && metricOf(against) === metricOf(run);
  const found = audit({ run, against, curves: isAlike ? [curveOfRun(against)] : [], seed });
  return { audit: { ...found, warnings: [...run.warnings, ...(against?.warnings ?? []), ...found.warnings] }, files };
}

function nameOf(run: BudgetInput): string {
  return [subjectOf(run.provenance), run.provenance.dataset, sourceOf(run)].filter(Boolean).join(" · ");
}
