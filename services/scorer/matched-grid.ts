import type { Kysely } from "kysely";
import type { BudgetInput } from "../../core/budget/analysis.ts";
import { requireBudgets } from "../../core/budget/choose-grid.ts";
import type { matchAll } from "../../core/budget/matched-grid.ts";
import type { Caller } from "../../platform/rpc/contract.ts";
import { callInThread } from "../../platform/threads/threads.ts";
import type { MatchEvaluationsRequest, MatchedGrid } from "../../protos/types.ts";
import { readSide } from "./comparisons.ts";
import type { ScorerTables } from "./tables.ts";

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
  return callInThread<typeof matchAll>("core/budget/matched-grid.ts", "matchAll", { inputs, budgets }, signal);
}
