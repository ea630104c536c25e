// The durable queue: batches wait here, by checkpoint, until each of their calls is answered.
import { type Kysely, sql } from "kysely";
import { json } from "../../platform/database/database.ts";
import { decode, encode } from "../../protos/codec.ts";
import type { CallsRequested, CallTarget, EvaluationRevision } from "../../protos/types.ts";
import type { GatewayStore, GatewayTables } from "./tables.ts";

type Db = Kysely<GatewayTables>;

export function enqueue(store: GatewayStore, event: CallsRequested): Promise<void> {
  const { evaluation, number, target } = event;
  return store.transaction(async (db) => {
    if (!(await advance(db, evaluation, false))) return;
    await recordTarget(db, target);
    const place = { evaluation: evaluation.id, revision: evaluation.revision, number };
    await db
      .insertInto("batches")
      .values({ ...place, checkpoint: target.checkpointId, payload: encode("CallsRequested", event) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  });
}

export async function stopEvaluation(store: GatewayStore, evaluation: EvaluationRevision): Promise<void> {
  await store.transaction((db) => advance(db, evaluation, true));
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
        .doUpdateSet({ revision, stopped })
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

export async function currentTarget(db: Db, checkpoint: string): Promise<CallTarget> {
  const query = db.selectFrom("targets").select("target").where("checkpoint", "=", checkpoint);
  return (await query.executeTakeFirstOrThrow()).target;
}

/** The evaluations that have batches waiting, for one checkpoint or for all. */
export function waitingEvaluations(
  db: Db,
  checkpoint?: string,
): Promise<(EvaluationRevision & { checkpoint: string })[]> {
  return db
    .selectFrom("batches")
    .innerJoin("evaluations", "evaluations.id", "batches.evaluation")
    .select(["id", "team", "batches.revision", "checkpoint"])
    .distinct()
    .where("payload", "is not", null)
    .$if(checkpoint !== undefined, (query) => query.where("checkpoint", "=", checkpoint as string))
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
  return rows.map(({ payload }) => decode("CallsRequested", payload as Uint8Array));
}

export async function closeBatches(db: Db, { id, revision }: EvaluationRevision, numbers: number[]): Promise<void> {
  if (numbers.length === 0) return;
  const own = db
    .updateTable("batches")
    .set({ payload: null })
    .where((row) => row.and({ evaluation: id, revision }));
  await own.where("number", "in", numbers).execute();
}
