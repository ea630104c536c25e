// A failure can cost minutes of timeouts, so it is stored to survive a crash, like a reply.

import { retryOutages } from "../../../platform/base/outages.ts";
import { anyOf, json } from "../../../platform/database/database.ts";
import type { Job } from "../../../platform/jobs/dispatcher.ts";
import type { EvaluationRevision } from "../../../protos/types.ts";
import type { GatewayStore } from "../tables.ts";
import type { Turn } from "./schedule.ts";

/** Under the lease, because a worker that was frozen sees timeouts that are no fault of the model. */
export async function saveFailure(
  store: GatewayStore,
  { batch, pending }: Turn,
  failure: string,
  { lease, aborted }: Job,
): Promise<void> {
  const { id, revision } = batch.event.evaluation;
  const row = { evaluation: id, revision, key: pending.key, failure: json(failure) };
  const save = (): Promise<unknown> =>
    store.transaction(
      (db) =>
        db
          .insertInto("failures")
          .values(row)
          .onConflict((conflict) => conflict.doNothing())
          .execute(),
      lease,
    );
  await retryOutages(save, aborted);
}

export async function findFailures(
  { db }: GatewayStore,
  { id, revision }: EvaluationRevision,
  keys: string[],
): Promise<Map<string, string>> {
  const rows = await db
    .selectFrom("failures")
    .select(["key", "failure"])
    .where((row) => row.and({ evaluation: id, revision }))
    .where("key", "=", anyOf(keys))
    .execute();
  return new Map(rows.map(({ key, failure }) => [key, failure]));
}
