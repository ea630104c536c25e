import type { Kysely } from "kysely";
import { trialId } from "../../../core/evaluation/plan.ts";
import { withShown } from "../../../core/evaluation/shown.ts";
import type { BudgetInput } from "../../../core/protocols/budget/analysis/analysis.ts";
import { requireBudgets } from "../../../core/protocols/budget/choose-grid.ts";
import { drawsCurve, POSITION_CONDITIONS } from "../../../core/protocols/position/conditions.ts";
import type { Curve } from "../../../core/studies/audit/curve-check.ts";
import type { LossAuditInput } from "../../../core/studies/audit/loss-audit.ts";
import { callInThread } from "../../../platform/jobs/threads.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Audit, AuditSource } from "../../../protos/types.ts";
import { readSide } from "../comparisons/comparisons.ts";
import { getReport } from "../reports/reports.ts";
import type { ScorerTables } from "../tables.ts";

export async function getAudit(
  db: Kysely<ScorerTables>,
  { request: { id, against, seed }, others, clips, shown }: AuditSource,
  { team, signal }: Caller,
): Promise<Audit> {
  if (drawsCurve((await getReport(db, team, { id })).provenance.settings)) {
    const { provenance, results } = await readSide(db, team, id);
    const input: LossAuditInput = {
      provenance,
      results: results.map((result) => withShown(result, shown[trialId(result.item, result.condition)])),
      conditions: POSITION_CONDITIONS.planned(provenance.settings ?? {}),
      seed,
    };
    return callInThread("auditLosses", [input], signal);
  }

  async function readRun(evaluation: string): Promise<BudgetInput> {
    const { provenance, budget } = await getReport(db, team, { id: evaluation });
    requireBudgets(provenance);
    // A stopped run may have no row at all of some condition.
    const conditions = budget?.cells.map(({ condition }) => condition);
    return { provenance, conditions, results: (await readSide(db, team, evaluation)).results };
  }

  const input = { run: await readRun(id), against: against ? await readRun(against) : undefined, clips, seed };
  const curves: Curve[] = [];
  for (const other of others) {
    curves.push(await callInThread("curveOfRun", [await readRun(other)], signal));
  }
  return callInThread("audit", [{ ...input, curves }], signal);
}
