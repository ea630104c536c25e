import type { Kysely, Selectable } from "kysely";
import { digestOf } from "../../../core/base/digest.ts";
import { FramegaugeError, notFound } from "../../../core/base/errors.ts";
import { checkName } from "../../../core/base/names.ts";
import { checkOneWayToServe, resolveServing } from "../../../core/evaluation/serving/serving.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import { json } from "../../../platform/database/database.ts";
import { readPage } from "../../../platform/database/pages.ts";
import type {
  CallTarget,
  Checkpoint,
  CreateCheckpointRequest,
  GetCheckpointRequest,
  ListCheckpointsRequest,
  ListCheckpointsResponse,
  Serving,
} from "../../../protos/types.ts";
import { mintId } from "../auth/caller.ts";
import type { ApiStore, ApiTables } from "../tables.ts";
import { createModel, getModel } from "./models.ts";

type Db = Kysely<ApiTables>;
export type CheckpointRow = Selectable<ApiTables["checkpoints"]>;

const NO_ENDPOINTS: Serving = { endpoints: [], headers: {}, headerEnvs: {} };

/** What a request to post a checkpoint would store. */
export type Posted = Pick<
  CheckpointRow,
  "model" | "name" | "step" | "labels" | "serving" | "weights" | "fingerprint" | "parent"
>;

export function readPosted(request: CreateCheckpointRequest): Posted {
  const { model, labels, serving = NO_ENDPOINTS, weights, step = null, fingerprint = null, parent = null } = request;
  checkOneWayToServe(serving, weights);
  const name = checkName("checkpoint", request.name);
  if (parent === name) throw new FramegaugeError("invalid", "PARENT_INVALID", "A checkpoint cannot be its own parent.");
  return {
    model,
    name,
    step,
    labels,
    serving: resolveServing(serving, model),
    weights: weights ?? null,
    fingerprint,
    parent,
  };
}

/** Refuses a post that describes the weights differently from the first post. */
function checkSameWeights(known: CheckpointRow, posted: Posted): void {
  for (const fact of ["fingerprint", "step", "parent"] as const) {
    if (posted[fact] === null || posted[fact] === known[fact]) continue;
    const has = known[fact] === null ? `no ${fact}` : `the ${fact} ${known[fact]}`;
    const message = `Checkpoint "${known.name}" was posted with ${has}, and a checkpoint never changes. Use another name.`;
    throw new FramegaugeError("conflict", "CHECKPOINT_CONFLICT", message);
  }
}

function placeOf({ serving, weights }: Posted): string {
  return digestOf([serving, weights]);
}

/** A conflict is refused this early because it matters more than whether the new server responds. */
export async function wouldMove(db: Db, team: string, posted: Posted): Promise<boolean> {
  const { model, name } = posted;
  const known = await db
    .selectFrom("checkpoints")
    .selectAll()
    .where((row) => row.and({ team, model, name }))
    .executeTakeFirst();
  if (known) checkSameWeights(known, posted);
  return known !== undefined && placeOf(known) !== placeOf(posted);
}

/** The weights never change, but their server may: posting again moves the checkpoint, with its running evaluations. */
export async function saveCheckpoint(
  db: Db,
  publish: Publish,
  team: string,
  posted: Posted,
  givesWay: boolean,
): Promise<CheckpointRow> {
  const { model, name, parent } = posted;
  await createModel(db, team, model);
  if (parent !== null) await findCheckpoint(db, team, model, parent);
  const place = { serving: json(posted.serving), weights: posted.weights && json(posted.weights) };
  const row = await db
    .insertInto("checkpoints")
    .values({ ...posted, ...place, id: mintId(), team, labels: json(posted.labels), servingVersion: 1, givesWay })
    .onConflict((conflict) => conflict.columns(["team", "model", "name"]).doUpdateSet({ name }))
    .returningAll()
    .executeTakeFirstOrThrow();
  checkSameWeights(row, posted);
  if (placeOf(row) === placeOf(posted)) return row;
  const moved = await db
    .updateTable("checkpoints")
    .set({ ...place, servingVersion: row.servingVersion + 1 })
    .where("id", "=", row.id)
    .returningAll()
    .executeTakeFirstOrThrow();
  publish("checkpoint.moved", { target: toTarget(moved) });
  return moved;
}

/** Gives the checkpoint a new id, under which nothing is stored or recorded. Returns the old id. */
export function retireCheckpointId(
  store: ApiStore,
  team: string,
  { model, checkpoint }: GetCheckpointRequest,
): Promise<string> {
  return store.transaction(async (db) => {
    const { id } = await findCheckpoint(db, team, model, checkpoint);
    await db.updateTable("checkpoints").set({ id: mintId() }).where("id", "=", id).execute();
    const running = await db
      .selectFrom("evaluations")
      .select("id")
      .where((row) => row.and({ team, checkpointId: id, state: "running" }))
      .executeTakeFirst();
    if (!running) return id;
    throw new FramegaugeError(
      "precondition",
      "CHECKPOINT_IN_USE",
      `Evaluation ${running.id} is using these replies. Cancel it first.`,
    );
  });
}

export async function findCheckpoint(db: Db, team: string, model: string, name: string): Promise<CheckpointRow> {
  const query = db.selectFrom("checkpoints").selectAll();
  const row = await query.where((checkpoint) => checkpoint.and({ team, model, name })).executeTakeFirst();
  if (row) return row;
  await getModel(db, team, model);
  throw notFound("checkpoint", name);
}

export async function listCheckpoints(
  db: Db,
  team: string,
  request: ListCheckpointsRequest,
): Promise<ListCheckpointsResponse> {
  const { name: model } = await getModel(db, team, request.model);
  const query = db
    .selectFrom("checkpoints")
    .selectAll()
    .where((row) => row.and({ team, model }));
  const { rows, nextPageToken } = await readPage(query, request, "desc");
  return { checkpoints: rows.map(toCheckpoint), nextPageToken };
}

export function toCheckpoint(row: CheckpointRow): Checkpoint {
  const { model, name, labels, serving } = row;
  return {
    model,
    name,
    step: row.step ?? undefined,
    labels,
    serving,
    weights: row.weights ?? undefined,
    fingerprint: row.fingerprint ?? undefined,
    parent: row.parent ?? undefined,
    createTime: row.createTime.toISOString(),
  };
}

export function toTarget(row: CheckpointRow): CallTarget {
  const { model, step, weights, serving, createTime: checkpointTime } = toCheckpoint(row);
  const launch = weights && { weights, model, step, checkpointTime, givesWay: row.givesWay };
  return { team: row.team, checkpointId: row.id, serving, version: row.servingVersion, launch };
}
