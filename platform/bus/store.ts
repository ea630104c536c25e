import type { Kysely, Transaction } from "kysely";
import { paginate } from "../../core/base/collections.ts";
import type { EventOf, Topic } from "../../protos/topics.ts";
import type { Database } from "../database/database.ts";
import type { Lease } from "../database/leases.ts";
import { recordDeletions } from "./deleted.ts";
import { type Envelope, seal } from "./envelope.ts";

export type Publish = <Name extends Topic>(topic: Name, event: EventOf<Name>) => void;

/** A service's own tables, and its way of publishing. */
export interface Store<Tables> {
  db: Kysely<Tables>;
  /**
   * The work's writes and events commit together. With a lease, they commit only while that lease is held.
   * The work must wait on nothing but its `db`: the embedded database has one connection.
   */
  transaction<T>(work: (db: Transaction<Tables>, publish: Publish) => Promise<T>, lease?: Lease): Promise<T>;
}

/** Keeps a statement under Postgres's limit of 65,535 parameters, and PGlite's of half that. */
export const ROWS_PER_INSERT = 1000;

export function openStore<Tables>(database: Database, schema: string, onPublished: () => void): Store<Tables> {
  return {
    db: database.withSchema(schema) as unknown as Kysely<Tables>,
    async transaction(work, lease) {
      const envelopes: Envelope[] = [];
      const result = await database.transaction().execute(async (transaction) => {
        const platform = transaction.withSchema("platform");
        await lease?.fence(platform);
        const own = transaction.withSchema(schema) as unknown as Transaction<Tables>;
        const value = await work(own, (topic, event) => envelopes.push(seal(topic, event)));
        for (const page of paginate(envelopes, ROWS_PER_INSERT)) {
          await platform.insertInto("outbox").values(page).execute();
        }
        await recordDeletions(platform, envelopes);
        return value;
      });
      if (envelopes.length > 0) onPublished();
      return result;
    },
  };
}
