import { sql, type Transaction } from "kysely";
import type { Publish } from "../../../platform/bus/store.ts";
import { anyOf } from "../../../platform/database/database.ts";
import type { Deletion } from "../../../protos/types.ts";
import type { ApiTables } from "../tables.ts";
import type { DeletionPlan } from "./plan.ts";

/** Removes api's own rows, and has the other services remove theirs. */
export async function remove(db: Transaction<ApiTables>, publish: Publish, plan: DeletionPlan): Promise<void> {
  const { team, models, checkpoints } = plan;
  const evaluations = plan.evaluations.map(({ id }) => id);
  const sweeps = plan.sweeps.map(({ id }) => id);

  // A webhook message whose body is not written yet would be sent without its metrics.
  await db
    .updateTable("deliveries")
    .set({ state: "cancelled" })
    .where("state", "=", "pending")
    .where("body", "is", null)
    .where(
      sql<boolean>`exists (select from json_array_elements(reports) one where one ->> 'evaluation' = ${anyOf(evaluations)})`,
    )
    .execute();
  // Otherwise, repeating a create request that never got a response would reuse the deleted id.
  await db
    .deleteFrom("idempotencyKeys")
    .where("team", "=", team)
    .where("response", "is", null)
    .where(sql<string>`'ev-' || minted_id`, "=", anyOf(evaluations))
    .execute();
  await db.deleteFrom("sweeps").where("id", "=", anyOf(sweeps)).execute();
  await db.deleteFrom("evaluations").where("id", "=", anyOf(evaluations)).execute();
  for (const { id, model, name: checkpoint } of checkpoints) {
    await db
      .deleteFrom("verdicts")
      .where((row) => row.and({ team, model, checkpoint }))
      .execute();
    await db.deleteFrom("checkpoints").where("id", "=", id).execute();
  }
  await db.deleteFrom("suites").where("team", "=", team).where("model", "=", anyOf(models)).execute();
  await db.deleteFrom("models").where("team", "=", team).where("name", "=", anyOf(models)).execute();

  for (const { id, revision } of plan.evaluations)
    publish("evaluation.deleted", { evaluation: { team, id, revision } });
  // A checkpoint had other ids before its replies were discarded.
  const earlier = checkpoints.length > 0 ? plan.evaluations.map(({ checkpointId }) => checkpointId) : [];
  for (const checkpointId of new Set([...checkpoints.map(({ id }) => id), ...earlier])) {
    publish("checkpoint.deleted", { team, checkpointId });
  }
}

export function toDeletion({ models, checkpoints, datasets, sweeps, evaluations }: DeletionPlan): Deletion {
  return {
    models,
    checkpoints: checkpoints.map(({ model, name }) => ({ model, checkpoint: name })),
    datasets,
    sweeps: sweeps.map(({ id }) => id),
    evaluations: evaluations.map(({ id }) => id),
    probeBuilds: [],
  };
}
