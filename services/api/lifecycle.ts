// The life of an evaluation: started, then completed, failed or cancelled, and perhaps retried.
import type { Transaction } from "kysely";
import { digestOf } from "../../core/digest.ts";
import { FramegaugeError, refuseProblems } from "../../core/errors.ts";
import { noOutcomes } from "../../core/results.ts";
import { resolveSettings } from "../../core/settings.ts";
import { json, NOW } from "../../platform/database/database.ts";
import type { Publish } from "../../platform/database/store.ts";
import type { Caller } from "../../platform/rpc/contract.ts";
import type { Peers } from "../../platform/service.ts";
import { VERSION } from "../../platform/version.ts";
import type {
  CreateEvaluationRequest,
  EvaluationRequested,
  Failure,
  RetryEvaluationRequest,
} from "../../protos/types.ts";
import { type ApiCaller, mintId } from "./caller.ts";
import { type CheckpointRow, findCheckpoint, toTarget } from "./checkpoints.ts";
import { findEvaluation } from "./evaluations.ts";
import { capOf, checkCap } from "./spending.ts";
import type { ApiStore, ApiTables, EvaluationRow } from "./tables.ts";

export async function startEvaluation(
  store: ApiStore,
  peers: Peers,
  request: CreateEvaluationRequest,
  caller: ApiCaller,
): Promise<EvaluationRow> {
  const { team, mintedId = mintId() } = caller;
  const id = `ev-${mintedId}`;
  const checkpoint = await findCheckpoint(store.db, team, request.model, request.checkpoint);
  checkCap(request.spendingCap, checkpoint);
  const {
    id: dataset,
    name,
    digest,
    warnings,
  } = await peers["context-builder"].getDataset({ id: request.dataset }, caller);
  const { settings, trials, largestTrial } = await peers["context-builder"].estimateEvaluation(
    { dataset, settings: request.settings },
    caller,
  );
  await requireEndpoints(peers, checkpoint, caller);

  return store.transaction(async (db, publish) => {
    const row = await db
      .insertInto("evaluations")
      .values({
        id,
        team,
        model: checkpoint.model,
        checkpoint: checkpoint.name,
        dataset,
        datasetFacts: json({ name, digest, warnings }),
        checkpointId: checkpoint.id,
        settings: json(settings),
        largestTrial: json(largestTrial),
        spendingCap: request.spendingCap,
        state: "running",
        revision: 1,
        trials,
        outcomes: json(noOutcomes()),
        waits: json({}),
        reportReady: false,
      })
      .onConflict((conflict) => conflict.doNothing())
      .returningAll()
      .executeTakeFirst();
    if (row) publish("evaluation.requested", requestFor(row, checkpoint, request.skipPreflight));
    return row ?? findEvaluation(db, team, id);
  });
}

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
  if (checkpoint.id !== ended.checkpointId) {
    throw refusal(
      "REPLIES_DISCARDED",
      `The replies of "${checkpoint.name}" were discarded after ${id} ran. Start a new evaluation.`,
    );
  }
  await requireEndpoints(peers, checkpoint, caller);
  const answered = await peers.scorer.getAnsweredTrials({ id }, caller);

  return store.transaction(async (db, publish) => {
    const row = await db
      .updateTable("evaluations")
      .set({
        state: "running",
        revision: ended.revision + 1,
        outcomes: json({ ...ended.outcomes, failed: 0 }),
        waits: json({}),
        failure: null,
        built: false,
        pausedAtCap: null,
        reportReady: false,
        endTime: null,
      })
      .where((evaluation) => evaluation.and({ id, revision: ended.revision }))
      .returningAll()
      .executeTakeFirst();
    if (row) publish("evaluation.requested", { ...requestFor(row, checkpoint, skipPreflight), answered });
    return row ?? findEvaluation(db, team, id);
  });
}

export function cancelEvaluation(store: ApiStore, team: string, id: string): Promise<EvaluationRow> {
  return store.transaction(async (db, publish) => {
    const row = await findEvaluation(db, team, id, true);
    if (row.state === "cancelled") return row;
    if (row.state !== "running") throw refusal("EVALUATION_ENDED", `Evaluation ${id} has already ${row.state}.`);
    return stop(db, publish, row, "cancelled", { reason: "CANCELLED", message: "The evaluation was cancelled." });
  });
}

export function stop(
  db: Transaction<ApiTables>,
  publish: Publish,
  { team, id, revision }: EvaluationRow,
  state: "cancelled" | "failed",
  cause: Failure,
): Promise<EvaluationRow> {
  publish("evaluation.stopped", { evaluation: { team, id, revision }, cause });
  return db
    .updateTable("evaluations")
    .set({ state, failure: state === "failed" ? json(cause) : null, endTime: NOW })
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
}

async function requireEndpoints(peers: Peers, { model, serving }: CheckpointRow, caller: Caller): Promise<void> {
  const { problems } = await peers["inference-gateway"].checkEndpoints({ model, serving }, caller);
  refuseProblems("ENDPOINT_UNUSABLE", "the checkpoint's endpoints", problems);
}

function requestFor(row: EvaluationRow, checkpoint: CheckpointRow, skipPreflight = false): EvaluationRequested {
  const { team, id, revision, model, dataset, datasetFacts, settings } = row;
  return {
    evaluation: { team, id, revision },
    dataset,
    settings,
    target: toTarget(checkpoint),
    largestTrial: row.largestTrial,
    skipPreflight,
    cap: capOf(row),
    warnings: datasetFacts.warnings,
    provenance: {
      evaluation: id,
      model,
      checkpoint: checkpoint.name,
      dataset: datasetFacts.name,
      datasetDigest: datasetFacts.digest,
      settings,
      files: [],
      versions: { framegauge: VERSION },
      calibration: false,
    },
    lineage: {
      model,
      suiteEntry: suiteEntry(row),
      step: checkpoint.step ?? undefined,
      checkpointTime: checkpoint.createTime.toISOString(),
    },
  };
}

/** The dataset's name, with a mark of the settings unless they are the defaults, so that no series mixes two. */
function suiteEntry({ datasetFacts, settings }: EvaluationRow): string {
  const defaults: Record<string, unknown> = resolveSettings();
  const changed = Object.entries(settings).filter(([name, value]) => digestOf([value]) !== digestOf([defaults[name]]));
  return changed.length === 0
    ? datasetFacts.name
    : `${datasetFacts.name}-${digestOf(Object.fromEntries(changed)).slice(0, 6)}`;
}

function refusal(reason: string, message: string): FramegaugeError {
  return new FramegaugeError("precondition", reason, message);
}
