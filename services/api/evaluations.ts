import type { Kysely } from "kysely";
import { FramegaugeError, notFound } from "../../core/errors.ts";
import { totalOutcomes } from "../../core/results.ts";
import { readPage } from "../../platform/database/pages.ts";
import type { Holdups } from "../../platform/holdups.ts";
import { pause } from "../../platform/waiting.ts";
import type { Evaluation, ListEvaluationsRequest, ListEvaluationsResponse } from "../../protos/types.ts";
import type { ApiTables, EvaluationRow } from "./tables.ts";
import { isPaused, waitingFor } from "./waiting-for.ts";

type Db = Kysely<ApiTables>;

const WATCH_POLL_MS = 200;
/** Proxies close a stream that stays silent. */
const WATCH_REPEAT_MS = 15_000;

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
  holdups: Holdups,
): Promise<ListEvaluationsResponse> {
  const { model, checkpoint, dataset, state } = request;
  const query = db
    .selectFrom("evaluations")
    .selectAll()
    .where((row) => row.and({ team, model, checkpoint, dataset, state }));
  const { rows, nextPageToken } = await readPage(query, request, "desc");
  return { evaluations: rows.map((row) => toEvaluation(row, holdups)), nextPageToken };
}

/** Polls, because the replica that hears of a change need not be the one that holds the stream. */
export async function* watchEvaluation(
  read: () => Promise<Evaluation>,
  signal: AbortSignal,
  stopping: AbortSignal,
): AsyncIterable<Evaluation> {
  let sent = { text: "", at: 0 };
  while (!signal.aborted) {
    if (stopping.aborted) throw new FramegaugeError("unavailable", "STOPPING", "The server is stopping. Watch again.");
    const evaluation = await read();
    const text = JSON.stringify(evaluation);
    if (text !== sent.text || performance.now() - sent.at > WATCH_REPEAT_MS) {
      yield evaluation;
      sent = { text, at: performance.now() };
    }
    if (evaluation.reportReady) return;
    await pause(WATCH_POLL_MS, signal);
  }
}

export function toEvaluation(row: EvaluationRow, holdups: Holdups): Evaluation {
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
    waitingFor: reportReady ? undefined : waitingFor(row, holdups),
    failure: row.failure ?? undefined,
    reportReady,
    spendingCap: row.spendingCap ?? undefined,
    paused: isPaused(row),
    createTime: row.createTime.toISOString(),
    endTime: row.endTime?.toISOString(),
  };
}
