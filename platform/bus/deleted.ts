// The ids of deleted resources are kept as tombstones, so that a late event cannot recreate them.
import { paginate } from "../../core/base/collections.ts";
import { parseAuxiliaryId } from "../../core/evaluation/model-roles.ts";
import { anyOf, type Database } from "../database/database.ts";
import { type Envelope, unseal } from "./envelope.ts";

const DELETIONS_PER_INSERT = 1000;

export function isDeletion({ topic }: Envelope): boolean {
  return topic.endsWith(".deleted");
}

/** The id of the evaluation or the checkpoint that an event is about. */
export function subjectOf({ topic, evaluation, payload }: Envelope): string | undefined {
  if (evaluation) return parseAuxiliaryId(evaluation).owner;
  if (topic === "checkpoint.moved") return unseal(topic, payload).target.checkpointId;
  return topic === "checkpoint.deleted" ? unseal(topic, payload).checkpointId : undefined;
}

/** Call this in the transaction that publishes the events. */
export async function recordDeletions(platform: Database, envelopes: Envelope[]): Promise<void> {
  for (const page of paginate(envelopes.filter(isDeletion), DELETIONS_PER_INSERT)) {
    const rows = page.map((envelope) => ({ ...envelope, id: subjectOf(envelope) as string }));
    await platform
      .insertInto("deleted")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    await platform
      .deleteFrom("parked")
      .where((row) =>
        row(row.fn("split_part", ["evaluation", row.val("+"), row.lit(1)]), "=", anyOf(rows.map(({ id }) => id))),
      )
      .execute();
  }
}

/** The event that deleted the resource with this id, if any. */
export async function findDeletion(database: Database, id: string | undefined): Promise<Envelope | undefined> {
  if (id === undefined) return undefined;
  const deleted = database.withSchema("platform").selectFrom("deleted");
  return deleted.select(["topic", "evaluation", "payload"]).where("id", "=", id).executeTakeFirst();
}
