import type { Kysely, Selectable } from "kysely";
import { digestOf } from "../../core/digest.ts";
import { FramegaugeError, notFound } from "../../core/errors.ts";
import { checkName } from "../../core/names.ts";
import { resolveServing } from "../../core/serving.ts";
import { json } from "../../platform/database/database.ts";
import { readPage } from "../../platform/database/pages.ts";
import type {
  CallTarget,
  Checkpoint,
  CreateCheckpointRequest,
  GetCheckpointRequest,
  ListCheckpointsRequest,
  ListCheckpointsResponse,
} from "../../protos/types.ts";
import { mintId } from "./caller.ts";
import { createModel, getModel } from "./models.ts";
import type { ApiStore, ApiTables } from "./tables.ts";

type Db = Kysely<ApiTables>;
export type CheckpointRow = Selectable<ApiTables["checkpoints"]>;

/** The weights never change, but their server may: posting again moves the checkpoint, with its running evaluations. */
export function createCheckpoint(store: ApiStore, team: string, request: CreateCheckpointRequest): Promise<Checkpoint> {
  const { model, step, labels } = request;
  const name = checkName("checkpoint", request.name);
  const serving = resolveServing(request.serving, model);
  return store.transaction(async (db, publish) => {
    await createModel(db, team, model);
    const row = await db
      .insertInto("checkpoints")
      .values({
        id: mintId(),
        team,
        model,
        name,
        step,
        labels: json(labels),
        serving: json(serving),
        servingVersion: 1,
      })
      .onConflict((conflict) => conflict.columns(["team", "model", "name"]).doUpdateSet({ name }))
      .returningAll()
      .executeTakeFirstOrThrow();
    if (step !== undefined && step !== row.step) {
      const has = row.step === null ? "no step" : `step ${row.step}`;
      const message = `Checkpoint "${name}" was posted with ${has}, and a checkpoint never changes. Use another name.`;
      throw new FramegaugeError("conflict", "CHECKPOINT_CONFLICT", message);
    }
    if (digestOf(row.serving) === digestOf(serving)) return toCheckpoint(row);
    const moved = await db
      .updateTable("checkpoints")
      .set({ serving: json(serving), servingVersion: row.servingVersion + 1 })
      .where("id", "=", row.id)
      .returningAll()
      .executeTakeFirstOrThrow();
    publish("checkpoint.moved", { target: toTarget(moved) });
    return toCheckpoint(moved);
  });
}

/** Gives the checkpoint a new id, under which nothing is stored or recorded. Returns the old one. */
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

export function toCheckpoint({ model, name, step, labels, serving, createTime }: CheckpointRow): Checkpoint {
  return { model, name, step: step ?? undefined, labels, serving, createTime: createTime.toISOString() };
}

export function toTarget({ team, id, serving, servingVersion }: CheckpointRow): CallTarget {
  return { team, checkpointId: id, serving, version: servingVersion };
}
