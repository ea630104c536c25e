// The launchers' queue: a row for each checkpoint that waits for a slot, or holds one.

import { randomBytes } from "node:crypto";
import { type Kysely, type Selectable, sql, type Transaction } from "kysely";
import { json, NOW } from "../../../platform/database/database.ts";
import type { EvaluationRevision, Launch } from "../../../protos/types.ts";
import { hasAllBatches } from "../queue/queue.ts";
import type { GatewayTables } from "../tables.ts";
import type { Order } from "./launcher.ts";

type Db = Kysely<GatewayTables>;
export type LaunchRow = Selectable<GatewayTables["launches"]>;

export interface OpenEvaluation extends EvaluationRevision {
  /** False while the evaluation's trials are still being built. */
  hasCalls: boolean;
  requestTime: Date;
}

/** The evaluations of a checkpoint that may yet need its server, oldest first. One that has all its replies does not. */
export function openEvaluations(db: Db, checkpoint: string): Promise<OpenEvaluation[]> {
  const calls = db
    .selectFrom("batches")
    .select("number")
    .where("payload", "is not", null)
    .where("evaluation", "=", sql<string>`evaluations.id`);
  return db
    .selectFrom("evaluations")
    .select(["team", "id", "revision", "requestTime"])
    .select(({ exists }) => exists(calls).$castTo<boolean>().as("hasCalls"))
    .where((row) => row.and({ checkpoint, stopped: false, paused: false }))
    .where("terms", "is not", null)
    .where((row) => row.or([row.exists(calls), row.not(hasAllBatches(db))]))
    .orderBy("requestTime")
    .execute();
}

/** Launches that hold a slot come first. */
export function allLaunches(db: Db): Promise<LaunchRow[]> {
  return db.selectFrom("launches").selectAll().orderBy(sql`launched is null`).orderBy("queueTime").execute();
}

export function findLaunch(db: Db, checkpoint: string): Promise<LaunchRow | undefined> {
  return db.selectFrom("launches").selectAll().where("checkpoint", "=", checkpoint).executeTakeFirst();
}

export function joinQueue(
  db: Db,
  checkpoint: string,
  team: string,
  launch: Launch,
  queueTime: Date,
): Promise<LaunchRow> {
  const row = { checkpoint, team, launcher: launch.weights.launcher, launch: json(launch), queueTime };
  return db.insertInto("launches").values(row).returningAll().executeTakeFirstOrThrow();
}

/** Records a launch in a free slot. If all slots are taken or reserved for others, returns how many are ahead. */
export async function takeSlot(
  db: Transaction<GatewayTables>,
  { checkpoint, launcher }: LaunchRow,
  slots: string[],
  path: string,
): Promise<Order | number> {
  await sql`select pg_advisory_xact_lock(hashtext(${`launcher:${launcher}`}))`.execute(db);
  const own = db.selectFrom("launches").select(["checkpoint", "launched"]).where("launcher", "=", launcher);
  const rows = await own.orderBy("queueTime").orderBy("checkpoint").execute();
  const taken = rows.flatMap(({ launched }) => launched?.slot ?? []);
  const place = rows.filter(({ launched }) => !launched).findIndex((row) => row.checkpoint === checkpoint);
  const slot = slots.find((free) => !taken.includes(free));
  if (slot === undefined || taken.length + place >= slots.length) return taken.length + place;
  const order = { name: `framegauge-${randomBytes(8).toString("hex")}`, path, slot };
  await db
    .updateTable("launches")
    .set({ launched: json(order) })
    .where("checkpoint", "=", checkpoint)
    .execute();
  // Preflight results of an earlier server do not apply to this server.
  await db.updateTable("evaluations").set({ preflightResult: null }).where("checkpoint", "=", checkpoint).execute();
  return order;
}

/** A checkpoint has no row until its weights are complete, so an unfinished checkpoint never supersedes another. */
export async function findSuccessor(db: Db, team: string, own: Launch): Promise<Launch | undefined> {
  const rows = await db
    .selectFrom("launches")
    .select("launch")
    .where("team", "=", team)
    .where("stopTime", "is", null)
    .execute();
  return rows.map(({ launch }) => launch).find((other) => other.model === own.model && isLater(other, own));
}

function isLater(one: Launch, other: Launch): boolean {
  const steps = one.step === undefined || other.step === undefined ? 0 : one.step - other.step;
  return steps === 0 ? one.checkpointTime > other.checkpointTime : steps > 0;
}

/** From here on no gateway adopts the server. */
export async function markStopping(db: Db, checkpoint: string): Promise<void> {
  await db.updateTable("launches").set({ stopTime: NOW }).where("checkpoint", "=", checkpoint).execute();
}

export async function forgetLaunch(db: Db, checkpoint: string): Promise<void> {
  await db.deleteFrom("launches").where("checkpoint", "=", checkpoint).execute();
}
