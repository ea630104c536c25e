// Retrying continues an ended evaluation as its next revision.
import type { Transaction, Updateable } from "kysely";
import { countTrials } from "../../../core/evaluation/trial-set.ts";
import { json } from "../../../platform/database/database.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { RetryEvaluationRequest } from "../../../protos/types.ts";
import { findCheckpoint } from "../models/checkpoints.ts";
import { requireRoles, roleTargets } from "../models/model-roles.ts";
import type { ApiStore, ApiTables, EvaluationRow } from "../tables.ts";
import { requestFor } from "./evaluation-request.ts";
import { findEvaluation } from "./evaluations.ts";
import { refusal, requireServer } from "./lifecycle.ts";

export async function retryEvaluation(
  store: ApiStore,
  peers: Peers,
  { id, skipPreflight = false }: RetryEvaluationRequest,
  caller: Caller,
): Promise<EvaluationRow> {
  const { team } = caller;
  const ended = await findEvaluation(store.db, team, id);
  if (!ended.reportReady) throw refusal("EVALUATION_NOT_ENDED", `Evaluation ${id} has not ended yet.`);
  if (ended.state === "completed" && ended.outcomes.failed === 0) {
    throw refusal("NOTHING_TO_RETRY", `No trial of evaluation ${id} failed, and a wrong answer is never retried.`);
  }
  const checkpoint = await findCheckpoint(store.db, team, ended.model, ended.checkpoint);
  const answered = await peers.scorer.getAnsweredTrials({ id }, caller);
  // Where only grades are missing, the model's server may be gone.
  const callsModel = countTrials(answered) < ended.trials;
  if (callsModel && checkpoint.id !== ended.checkpointId) {
    throw refusal(
      "REPLIES_DISCARDED",
      `The replies of "${checkpoint.name}" were discarded after ${id} ran. Start a new evaluation.`,
    );
  }
  if (callsModel) await requireServer(peers, checkpoint, caller);
  const others = callsModel ? ended.settings : { judge: ended.settings.judge };
  await requireRoles(store.db, peers, others, caller, checkpoint);

  return store.transaction(async (db, publish) => {
    const row = await reopen(db, ended, { outcomes: json({ ...ended.outcomes, failed: 0 }), built: false });
    const targets = await roleTargets(db, team, others, checkpoint, callsModel);
    if (row) publish("evaluation.requested", { ...requestFor(row, checkpoint, skipPreflight), ...targets, answered });
    return row ?? findEvaluation(db, team, id);
  });
}

/** Opens the next revision, unless another request has just opened it. */
export async function reopen(
  db: Transaction<ApiTables>,
  { id, revision }: EvaluationRow,
  changes: Updateable<ApiTables["evaluations"]>,
): Promise<EvaluationRow | undefined> {
  const row = await db
    .updateTable("evaluations")
    .set({
      state: "running",
      revision: revision + 1,
      waits: json({}),
      failure: null,
      pausedAtCap: null,
      reportReady: false,
      endTime: null,
      ...changes,
    })
    .where((evaluation) => evaluation.and({ id, revision }))
    .returningAll()
    .executeTakeFirst();
  if (row?.verdict) await db.updateTable("verdicts").set({ pending: true }).where("id", "=", row.verdict).execute();
  return row;
}
