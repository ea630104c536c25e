import type { Database } from "../database/database.ts";
import type { Envelope } from "./envelope.ts";

/** An event that a service could not handle. It stays until an operator replays or drops it. */
export interface ParkedEvent {
  id: number;
  service: string;
  topic: string;
  evaluation: string | null;
  error: string;
  createTime: Date;
}

export async function park(database: Database, service: string, envelope: Envelope, error: string): Promise<void> {
  const { topic, evaluation, payload } = envelope;
  const row = { service, topic, evaluation, payload, error: JSON.stringify(error) };
  await database.withSchema("platform").insertInto("parked").values(row).execute();
}

export function listParked(database: Database): Promise<ParkedEvent[]> {
  return database
    .withSchema("platform")
    .selectFrom("parked")
    .select(["id", "service", "topic", "evaluation", "error", "createTime"])
    .orderBy("id")
    .execute();
}

/**
 * Removes parked events, and returns their ids. A replayed event is published again; services that have
 * already handled it treat it as a duplicate.
 */
export function unpark(database: Database, ids: number[], fate: "replay" | "drop"): Promise<number[]> {
  return database
    .withSchema("platform")
    .transaction()
    .execute(async (db) => {
      const taken: number[] = [];
      for (const id of ids) {
        const removal = db.deleteFrom("parked").where("id", "=", id);
        const envelope = await removal.returning(["topic", "evaluation", "payload"]).executeTakeFirst();
        if (envelope) taken.push(id);
        if (envelope && fate === "replay") await db.insertInto("outbox").values(envelope).execute();
      }
      return taken;
    });
}
