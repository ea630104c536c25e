// The lifecycle of an evaluation: started, then completed, failed or cancelled.

import type { Transaction } from "kysely";
import { digestOf } from "../../../core/base/digest.ts";
import { FramegaugeError, refuseProblems } from "../../../core/base/errors.ts";
import { noOutcomes } from "../../../core/evaluation/results.ts";
import { DEFAULT_PROTOCOL, protocolNamed } from "../../../core/protocols/index.ts";
import { experimentDigest, resolveSettings } from "../../../core/protocols/settings.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import { json, NOW } from "../../../platform/database/database.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type {
  CreateEvaluationRequest,
  Dataset,
  Estimate,
  EstimateEvaluationRequest,
  Failure,
  Settings,
} from "../../../protos/types.ts";
import { type ApiCaller, mintId } from "../auth/caller.ts";
import { type CheckpointRow, findCheckpoint } from "../models/checkpoints.ts";
import { requireRoles, roleTargets, servingsOf } from "../models/model-roles.ts";
import type { ApiStore, ApiTables, EvaluationRow } from "../tables.ts";
import { requestFor } from "./evaluation-request.ts";
import { findEvaluation } from "./evaluations.ts";
import { checkEarlyStop, gateOfLooks, planLook } from "./interim-plan.ts";
import { checkCap } from "./spending.ts";

export const CANCELLED: Failure = { reason: "CANCELLED", message: "The evaluation was cancelled." };

/** A dataset and settings that the context-builder has found it can plan. */
export interface Experiment {
  dataset: Dataset;
  estimate: Estimate;
}

export async function planExperiment(
  peers: Peers,
  request: EstimateEvaluationRequest & { stopEarly?: unknown; passEarly?: unknown },
  caller: Caller,
): Promise<Experiment> {
  const builder = peers["context-builder"];
  const dataset = await builder.getDataset({ id: request.dataset }, caller);
  return {
    dataset,
    estimate: await builder.estimateEvaluation(
      { dataset: dataset.id, settings: request.settings, listItems: Boolean(request.stopEarly || request.passEarly) },
      caller,
    ),
  };
}

export async function startEvaluation(
  store: ApiStore,
  peers: Peers,
  request: CreateEvaluationRequest,
  caller: ApiCaller,
): Promise<EvaluationRow> {
  const checkpoint = await findCheckpoint(store.db, caller.team, request.model, request.checkpoint);
  checkCap(request.spendingCap, await servingsOf(store.db, checkpoint, request.settings));
  const experiment = await planExperiment(peers, request, caller);
  const earlyGate = gateOfLooks(request);
  if (earlyGate) await checkEarlyStop(store, peers, earlyGate, experiment, caller);
  const serves = await requireServer(peers, checkpoint, caller);
  await requireRoles(store.db, peers, experiment.estimate.settings, caller, checkpoint);
  const terms = { ...request, serves, mintedId: caller.mintedId };
  return store.transaction((db, publish) => recordEvaluation(db, publish, checkpoint, experiment, terms));
}

interface Terms extends Pick<CreateEvaluationRequest, "spendingCap" | "skipPreflight" | "stopEarly" | "passEarly"> {
  mintedId?: string;
  verdict?: string;
  suiteEntry?: string;
  serves?: string;
  capSharedAs?: string;
}

export async function recordEvaluation(
  db: Transaction<ApiTables>,
  publish: Publish,
  checkpoint: CheckpointRow,
  experiment: Experiment,
  {
    mintedId = mintId(),
    verdict,
    suiteEntry = entryNameOf(experiment.dataset.name, experiment.estimate.settings),
    serves,
    spendingCap,
    capSharedAs,
    skipPreflight,
    stopEarly,
    passEarly,
  }: Terms,
): Promise<EvaluationRow> {
  const { team } = checkpoint;
  const { name, digest, warnings } = experiment.dataset;
  const { settings, trials, largestTrial } = experiment.estimate;
  const earlyGate = gateOfLooks({ stopEarly, passEarly });
  if (checkpoint.serving.offline && (earlyGate || protocolNamed(settings.protocol).choose)) {
    const message =
      "An offline checkpoint gets all its calls at once, so it cannot stop early, pass early or be explained.";
    throw refusal("NEEDS_A_SERVER", message);
  }
  const id = `ev-${mintedId}`;
  // The checkpoint may have been deleted while its endpoints were being checked.
  await findCheckpoint(db, team, checkpoint.model, checkpoint.name);
  const row = await db
    .insertInto("evaluations")
    .values({
      id,
      team,
      model: checkpoint.model,
      checkpoint: checkpoint.name,
      checkpointId: checkpoint.id,
      dataset: experiment.dataset.id,
      datasetFacts: json({ name, digest, warnings }),
      settings: json(settings),
      experiment: experimentDigest(digest, settings),
      suiteEntry,
      verdict,
      serves: serves === undefined ? null : json(serves),
      look: earlyGate ? json(planLook(experiment.estimate, { stopEarly, passEarly })) : null,
      largestTrial: json(largestTrial),
      spendingCap,
      capSharedAs,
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
  if (row && earlyGate)
    await db
      .insertInto("looks")
      .values({ evaluation: id, terms: json(earlyGate) })
      .execute();
  const targets = await roleTargets(db, team, settings, checkpoint);
  if (row) publish("evaluation.requested", { ...requestFor(row, checkpoint, skipPreflight), ...targets });
  return row ?? findEvaluation(db, team, id);
}

export function cancelEvaluation(store: ApiStore, team: string, id: string): Promise<EvaluationRow> {
  return store.transaction(async (db, publish) => {
    const row = await findEvaluation(db, team, id, true);
    if (row.state === "cancelled") return row;
    if (row.state !== "running") throw refusal("EVALUATION_ENDED", `Evaluation ${id} has already ${row.state}.`);
    return stop(db, publish, row, "cancelled", CANCELLED);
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
    .set({ state, failure: cause.reason === CANCELLED.reason ? null : json(cause), endTime: NOW })
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** Refuses endpoints or weights that cannot be used, and returns what the endpoints serve. */
export async function requireServer(
  peers: Peers,
  { model, serving, weights }: Pick<CheckpointRow, "model" | "serving" | "weights">,
  caller: Caller,
): Promise<string | undefined> {
  const request = { model, serving, weights: weights ?? undefined };
  const { problems, serves } = await peers["inference-gateway"].checkEndpoints(request, caller);
  refuseProblems("ENDPOINT_UNUSABLE", `the checkpoint's ${weights ? "weights" : "endpoints"}`, problems);
  return serves;
}

/** The dataset's name, with a suffix for non-default settings, so that no series mixes different settings. */
export function entryNameOf(dataset: string, settings: Settings): string {
  const defaults: Record<string, unknown> = resolveSettings({ protocol: settings.protocol });
  const changed = Object.entries(settings).filter(([name, value]) => digestOf([value]) !== digestOf([defaults[name]]));
  const { protocol = DEFAULT_PROTOCOL } = settings;
  const name = protocol === DEFAULT_PROTOCOL ? dataset : `${dataset}-${protocol}`;
  return changed.length === 0 ? name : `${name}-${digestOf(Object.fromEntries(changed)).slice(0, 6)}`;
}

export function refusal(reason: string, message: string): FramegaugeError {
  return new FramegaugeError("precondition", reason, message);
}
