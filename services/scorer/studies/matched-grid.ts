import type { Kysely } from "kysely";
import type { BudgetInput } from "../../../core/protocols/budget/analysis/analysis.ts";
import { requireBudgets } from "../../../core/protocols/budget/choose-grid.ts";
import { callInThread } from "../../../platform/jobs/threads.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { MatchEvaluationsRequest, MatchedGrid } from "../../../protos/types.ts";
import { readSide } from "../comparisons/comparisons.ts";
import type { ScorerTables } from "../tables.ts";

export async function matchEvaluations(
  db: Kysely<ScorerTables>,
  { evaluations, budgets }: MatchEvaluationsRequest,
  { team, signal }: Caller,
): Promise<MatchedGrid> {
  const inputs: BudgetInput[] = [];
  for (const id of evaluations) {
    const { provenance, results } = await readSide(db, team, id);
    requireBudgets(provenance);
    inputs.push({ provenance, results });
  }
  return callInThread("matchAll", [{ inputs, budgets }], signal);
}
