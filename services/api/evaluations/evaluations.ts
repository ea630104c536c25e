import type { Kysely } from "kysely";
import { notFound } from "../../../core/base/errors.ts";
import { totalOutcomes } from "../../../core/evaluation/results.ts";
import { readPage } from "../../../platform/database/pages.ts";
import type { Blockers } from "../../../platform/runtime/blockers.ts";
import type { Evaluation, ListEvaluationsRequest, ListEvaluationsResponse } from "../../../protos/types.ts";
import type { ApiTables, EvaluationRow } from "../tables.ts";
import { isPaused, waitingFor } from "./waiting-for.ts";

type Db = Kysely<ApiTables>;

export async function findEvaluation(db: Db, team: string, id: string, lock = false): Promise<EvaluationRow> {
  const query = db
    .selectFrom("evaluations")
    .selectAll()
    .where((row) => row.and({ team, id }));
  const row = await (lock ? query.forUpdate() : query).executeTakeFirst();
  if (!row) throw notFound("evaluation", id);
  return row;
}

export async function listEvaluations(
  db: Db,
  team: string,
  request: ListEvaluationsRequest,
  blockers: Blockers,
): Promise<ListEvaluationsResponse> {
  const { model, checkpoint, dataset, state } = request;
  const query = db
    .selectFrom("evaluations")
    .selectAll()
    .where((row) => row.and({ team, model, checkpoint, dataset, state }));
  const { rows, nextPageToken } = await readPage(query, request, "desc");
  return { evaluations: rows.map((row) => toEvaluation(row, blockers)), nextPageToken };
}

export function toEvaluation(row: EvaluationRow, blockers?: Blockers): Evaluation {
  const { id, model, checkpoint, dataset, settings, state, revision, trials, outcomes, reportReady } = row;
  return {
    id,
    model,
    checkpoint,
    dataset,
    settings,
    state,
    revision,
    trials,
    trialsDone: totalOutcomes(outcomes),
    outcomes,
    waitingFor: reportReady ? undefined : blockers && waitingFor(row, blockers),
    failure: row.failure ?? undefined,
    reportReady,
    spendingCap: row.spendingCap ?? undefined,
    paused: isPaused(row),
    createTime: row.createTime.toISOString(),
    endTime: row.endTime?.toISOString(),
  };
}
