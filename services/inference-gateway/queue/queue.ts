// The durable queue: batches wait here, by checkpoint, until each of their calls is answered.

import { type Kysely, type NotNull, type RawBuilder, sql } from "kysely";
import { WAITING_FOR_IMPORT } from "../../../core/base/wording.ts";
import { auxiliaryOf, MODEL_ROLES, parseAuxiliaryId, withAuxiliaries } from "../../../core/evaluation/model-roles.ts";
import { restoreTexts } from "../../../core/evaluation/shared-texts.ts";
import { captionsForFrames } from "../../../core/evaluation/two-stage.ts";
import { generationOf } from "../../../core/protocols/common/settings.ts";
import { resolveSettings } from "../../../core/protocols/settings.ts";
import { anyOf, json, NOW } from "../../../platform/database/database.ts";
import { publishWaiting } from "../../../platform/jobs/faults.ts";
import { decode, encode } from "../../../protos/codec.ts";
import type {
  CallsRequested,
  CallTarget,
  EvaluationBuilt,
  EvaluationRequested,
  EvaluationRevision,
  ServerIdentity,
  SpendingCap,
} from "../../../protos/types.ts";
import type { GatewayStore, GatewayTables, PreflightResult, Terms } from "../tables.ts";

type Db = Kysely<GatewayTables>;

export async function enqueue(store: GatewayStore, event: CallsRequested): Promise<void> {
  const { evaluation, number, target } = event;
  const { owner, role } = parseAuxiliaryId(evaluation.id);
  if (!role && (await joinQueue(store.db, event))) return;
  await store.transaction(async (db) => {
    if (role && !(await advance(db, { ...evaluation, id: owner }, false))) return;
    if (!(await advance(db, evaluation, false))) return;
    if (role) await openAuxiliary(db, event);
    await recordTarget(db, target);
    const place = { evaluation: evaluation.id, revision: evaluation.revision, number };
    await db
      .insertInto("batches")
      .values({ ...place, checkpoint: target.checkpointId, payload: encode("CallsRequested", event) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  });
}

/** One statement for the usual batch, whose revision is under way and whose target is known. False for any other. */
async function joinQueue(db: Db, event: CallsRequested): Promise<boolean> {
  const { evaluation, number, target } = event;
  const known = db
    .selectFrom("targets")
    .select("version")
    .where("checkpoint", "=", target.checkpointId)
    .where("version", ">=", target.version);
  const batch = db
    .selectFrom("evaluations")
    .where((row) => row.and({ id: evaluation.id, revision: evaluation.revision, stopped: false }))
    .where((row) => row.exists(known))
    .select(["id", "revision", sql`${target.checkpointId}`.as("checkpoint"), sql`${number}::integer`.as("number")])
    .select(sql`${encode("CallsRequested", event)}::bytea`.as("payload"))
    // A stop waits for this lock, and so finds the batch.
    .forShare();
  const { numInsertedOrUpdatedRows } = await db
    .insertInto("batches")
    .columns(["evaluation", "revision", "checkpoint", "number", "payload"])
    .expression(batch)
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow();
  return numInsertedOrUpdatedRows === 1n;
}

/** Auxiliary calls have no request event, so their first batch sets their terms. */
async function openAuxiliary(db: Db, { evaluation, target, generation, preflight }: CallsRequested): Promise<void> {
  const largestTrial = preflight ?? { clips: 0, frames: 0, frameWidth: 0, frameHeight: 0, textCharacters: 0 };
  const cap = await db
    .selectFrom("evaluations")
    .select(["spendingCap", "capVersion", "capSharedAs"])
    .where("id", "=", parseAuxiliaryId(evaluation.id).owner)
    .executeTakeFirstOrThrow();
  await db
    .updateTable("evaluations")
    .set({
      terms: json({
        largestTrial,
        generation,
        skipPreflight: !preflight,
        isFree: !target.serving.price,
        sharesModelKey: target.sharesModelKey,
      }),
      ...cap,
      checkpoint: target.checkpointId,
      requestTime: NOW,
    })
    .where("id", "=", evaluation.id)
    .where("terms", "is", null)
    .execute();
}

export function recordRequest(store: GatewayStore, event: EvaluationRequested): Promise<void> {
  const { evaluation, settings, largestTrial, skipPreflight, serves, cap } = event;
  const { target, judge, captioner } = event;
  const isFree = !target.serving.price && [judge, captioner].some((role) => role?.serving.price);
  const terms = json({
    largestTrial,
    skipPreflight,
    serves,
    isFree,
    generation: generationOf(resolveSettings(settings)),
  });
  return store.transaction(async (db, publish) => {
    await recordCap(db, evaluation, cap);
    // Terms would keep the model's launched server up for a revision that never calls it.
    if (event.rescoring) return;
    if (target.serving.offline) publishWaiting(publish, "inference-gateway", evaluation, WAITING_FOR_IMPORT);
    await db
      .updateTable("evaluations")
      .set({ terms, checkpoint: event.target.checkpointId, requestTime: NOW })
      .where((row) => row.and({ id: evaluation.id, revision: evaluation.revision }))
      .execute();
  });
}

export function recordBuilt(store: GatewayStore, { evaluation, batches }: EvaluationBuilt): Promise<void> {
  return store.transaction(async (db) => {
    if (batches === undefined || !(await advance(db, evaluation, false))) return;
    await db.updateTable("evaluations").set({ batchCount: batches }).where("id", "=", evaluation.id).execute();
  });
}

/** True of a row of `evaluations` once all the batches of its revision have come. */
export function hasAllBatches(db: Db): RawBuilder<boolean> {
  const own = db
    .selectFrom("batches")
    .select(({ fn }) => fn.countAll().as("count"))
    .where("evaluation", "=", sql<string>`evaluations.id`)
    .where("revision", "=", sql<number>`evaluations.revision`);
  return sql`coalesce(evaluations.batch_count = ${own}, false)`;
}

export async function recordCap(
  db: Db,
  evaluation: EvaluationRevision,
  { amount, version, sharedAs }: SpendingCap,
): Promise<void> {
  await advance(db, evaluation, false);
  const cap = { spendingCap: amount ?? null, capVersion: version, capSharedAs: sharedAs ?? null, paused: false };
  await db
    .updateTable("evaluations")
    .set(cap)
    .where("id", "=", anyOf(withAuxiliaries(evaluation.id)))
    .where("capVersion", "<", version)
    .execute();
}

export async function stopEvaluation(db: Db, evaluation: EvaluationRevision): Promise<void> {
  await advance(db, evaluation, true);
  const auxiliaries = MODEL_ROLES.map((role) => auxiliaryOf(evaluation, role).id);
  const begun = await db.selectFrom("evaluations").select("id").where("id", "=", anyOf(auxiliaries)).execute();
  for (const { id } of begun) await advance(db, { ...evaluation, id }, true);
}

/** Takes note of a revision, drops the batches that it ends, and says whether its own calls are still wanted. */
async function advance(db: Db, { id, team, revision }: EvaluationRevision, stopped: boolean): Promise<boolean> {
  // The update locks the row even where it changes nothing, so a stop and a batch cannot miss each other.
  const changed = await db
    .insertInto("evaluations")
    .values({ id, team, revision, stopped })
    .onConflict((conflict) =>
      conflict
        .column("id")
        .doUpdateSet({ revision, stopped, terms: null, preflightResult: null, paused: false, batchCount: null })
        .where("evaluations.revision", stopped ? "<=" : "<", revision),
    )
    .returning("id")
    .executeTakeFirst();
  if (changed) {
    const ended = db.updateTable("batches").set({ payload: null }).where("payload", "is not", null);
    await ended
      .where("evaluation", "=", id)
      .where("revision", stopped ? "<=" : "<", revision)
      .execute();
    return !stopped;
  }
  const current = await db.selectFrom("evaluations").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
  return current.revision === revision && !current.stopped;
}

export async function recordTarget(db: Db, target: CallTarget): Promise<void> {
  const latest = { version: target.version, target: json(target) };
  await db
    .insertInto("targets")
    .values({ checkpoint: target.checkpointId, ...latest })
    .onConflict((conflict) =>
      conflict.column("checkpoint").doUpdateSet(latest).where("targets.version", "<", target.version),
    )
    .execute();
}

export function currentTarget(
  db: Db,
  checkpoint: string,
): Promise<{ target: CallTarget; identity: ServerIdentity | null }> {
  return db
    .selectFrom("targets")
    .select(["target", "identity"])
    .where("checkpoint", "=", checkpoint)
    .executeTakeFirstOrThrow();
}

export interface WaitingEvaluation extends EvaluationRevision {
  checkpoint: string;
  terms: Terms;
  preflightResult: PreflightResult | null;
  spendingCap: number | null;
  capVersion: number;
  capSharedAs: string | null;
  /** So far. */
  cost: number | null;
}

/** The evaluations whose batches can be worked on, for one checkpoint or for all. */
export function waitingEvaluations(db: Db, checkpoint?: string): Promise<WaitingEvaluation[]> {
  const open = db
    .selectFrom("batches")
    .select(["evaluation", "checkpoint"])
    .distinct()
    .where("payload", "is not", null)
    .$if(checkpoint !== undefined, (query) => query.where("checkpoint", "=", checkpoint as string));
  return db
    .selectFrom(open.as("open"))
    .innerJoin("evaluations", "evaluations.id", "open.evaluation")
    .innerJoin("targets", "targets.checkpoint", "open.checkpoint")
    .leftJoin("usage", "usage.evaluation", "open.evaluation")
    .select([
      "id",
      "evaluations.team",
      "revision",
      "open.checkpoint",
      "terms",
      "preflightResult",
      "spendingCap",
      "capVersion",
      "capSharedAs",
      "cost",
    ])
    .where("terms", "is not", null)
    .where("paused", "=", false)
    .where(sql<boolean>`target #>> '{serving,offline}' is distinct from 'true'`)
    .$narrowType<{ terms: NotNull }>()
    .execute();
}

export async function nextBatches(
  db: Db,
  { id, revision }: EvaluationRevision,
  except: number[],
  limit: number,
): Promise<CallsRequested[]> {
  const rows = await db
    .selectFrom("batches")
    .select("payload")
    .where((row) => row.and({ evaluation: id, revision }))
    .where("payload", "is not", null)
    .where("number", "<>", sql<number>`all(${except}::integer[])`)
    .orderBy("number")
    .limit(limit)
    .execute();
  return rows.map(({ payload }) => captionsForFrames(restoreTexts(decode("CallsRequested", payload as Uint8Array))));
}

export async function closeBatches(db: Db, { id, revision }: EvaluationRevision, numbers: number[]): Promise<void> {
  if (numbers.length === 0) return;
  const own = db
    .updateTable("batches")
    .set({ payload: null })
    .where((row) => row.and({ evaluation: id, revision }));
  await own.where("number", "in", numbers).execute();
}

/** The first identity that passes a preflight becomes the checkpoint's permanent identity. */
export async function recordPreflightResult(
  db: Db,
  { id, revision, checkpoint }: WaitingEvaluation,
  preflightResult: PreflightResult,
): Promise<void> {
  await db
    .updateTable("evaluations")
    .set({ preflightResult: json(preflightResult) })
    .where((row) => row.and({ id, revision }))
    .execute();
  const unidentified = db.updateTable("targets").where("checkpoint", "=", checkpoint).where("identity", "is", null);
  await unidentified.set({ identity: json(preflightResult.server) }).execute();
}

/** False when the cap has changed meanwhile, or the evaluation has no calls left to hold back. */
export async function pauseEvaluation(db: Db, { id, revision, capVersion }: WaitingEvaluation): Promise<boolean> {
  const open = db.selectFrom("batches").select("number").where("evaluation", "=", id).where("payload", "is not", null);
  const paused = await db
    .updateTable("evaluations")
    .set({ paused: true })
    .where((row) => row.and({ id, revision, capVersion }))
    .where((row) => row.exists(open))
    .returning("id")
    .executeTakeFirst();
  return paused !== undefined;
}
