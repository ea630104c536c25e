import type { Kysely } from "kysely";
import type { audit, curveOfRun } from "../../core/audit/audit.ts";
import type { Curve } from "../../core/audit/curve-check.ts";
import type { BudgetInput } from "../../core/budget/analysis.ts";
import { requireBudgets } from "../../core/budget/choose-grid.ts";
import type { Caller } from "../../platform/rpc/contract.ts";
import { callInThread } from "../../platform/threads/threads.ts";
import type { Audit, AuditSource } from "../../protos/types.ts";
import { readSide } from "./comparisons.ts";
import { getReport } from "./reports.ts";
import type { ScorerTables } from "./tables.ts";

const AUDIT = "core/audit/audit.ts";

export async function getAudit(
  db: Kysely<ScorerTables>,
  { request: { id, against, seed }, others, clips }: AuditSource,
  { team, signal }: Caller,
): Promise<Audit> {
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
    curves.push(await callInThread<typeof curveOfRun>(AUDIT, "curveOfRun", await readRun(other), signal));
  }
  return callInThread<typeof audit>(AUDIT, "audit", { ...input, curves }, signal);
}
