// A checkpoint worker may still be storing replies or stopping a launched server, so a deletion is finished under that
// worker's lease.
import type { Kysely } from "kysely";
import { auxiliaryOf, MODEL_ROLES } from "../../../core/evaluation/model-roles.ts";
import type { EventHandlers } from "../../../platform/bus/delivery.ts";
import { anyOf } from "../../../platform/database/database.ts";
import type { Worker } from "../../../platform/jobs/dispatcher.ts";
import type { GatewayStore, GatewayTables } from "../tables.ts";

type Db = Kysely<GatewayTables>;

export interface PendingCleanupTable {
  checkpoint: string;
  /** The id of a deleted evaluation that called the checkpoint, or the checkpoint's id if the checkpoint is deleted. */
  deleted: string;
}

export function deletionEvents(store: GatewayStore): EventHandlers {
  return {
    "evaluation.deleted": ({ evaluation }) =>
      store.transaction(async (db) => {
        const ids = [evaluation.id, ...MODEL_ROLES.map((role) => auxiliaryOf(evaluation, role).id)];
        for (const { id, checkpoint } of await forgetEvaluations(db, ids)) {
          if (checkpoint) await leave(db, checkpoint, id);
        }
      }),
    "checkpoint.deleted": ({ team, checkpointId: checkpoint }) =>
      store.transaction(async (db) => {
        await db.deleteFrom("replies").where("team", "=", team).where("checkpoint", "=", checkpoint).execute();
        await leave(db, checkpoint, checkpoint);
      }),
  };
}

/** Wraps the checkpoint worker, so that it also does the pending cleanup once a checkpoint's calls have ended. */
export function withCleanup(store: GatewayStore, worker: Worker): Worker {
  const clearable = store.db
    .selectFrom("pendingCleanups")
    .where("checkpoint", "not in", store.db.selectFrom("launches").select("checkpoint"));
  return {
    ...worker,
    async pending() {
      const rows = await clearable.select("checkpoint").execute();
      return [...new Set([...(await worker.pending()), ...rows.map(({ checkpoint }) => checkpoint)])];
    },
    async run(job) {
      const rows = await clearable.select("deleted").where("checkpoint", "=", job.id).execute();
      if (rows.length === 0) {
        // The job may come from a list that was read before its checkpoint was cleared.
        const target = store.db.selectFrom("targets").select("checkpoint").where("checkpoint", "=", job.id);
        return (await target.executeTakeFirst()) ? worker.run(job) : undefined;
      }
      const ids = rows.map(({ deleted }) => deleted);
      await store.transaction(async (db) => {
        await forgetEvaluations(db, ids);
        for (const table of ids.includes(job.id) ? (["replies", "samples", "batches", "targets"] as const) : []) {
          await db.deleteFrom(table).where("checkpoint", "=", job.id).execute();
        }
        await db
          .deleteFrom("pendingCleanups")
          .where("checkpoint", "=", job.id)
          .where("deleted", "=", anyOf(ids))
          .execute();
      }, job.lease);
    },
  };
}

async function leave(db: Db, checkpoint: string, deleted: string): Promise<void> {
  await db
    .insertInto("pendingCleanups")
    .values({ checkpoint, deleted })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

async function forgetEvaluations(db: Db, ids: string[]): Promise<{ id: string; checkpoint: string | null }[]> {
  const known = await db
    .deleteFrom("evaluations")
    .where("id", "=", anyOf(ids))
    .returning(["id", "checkpoint"])
    .execute();
  for (const table of ["batches", "failures", "usage", "samples", "exported"] as const) {
    await db.deleteFrom(table).where("evaluation", "=", anyOf(ids)).execute();
  }
  return known;
}
