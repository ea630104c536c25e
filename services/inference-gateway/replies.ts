import type { QueryCreator } from "kysely";
import { at, groupBy } from "../../core/collections.ts";
import { digestOf, sha256 } from "../../core/digest.ts";
import { anyOf, json } from "../../platform/database/database.ts";
import { ROWS_PER_INSERT } from "../../platform/database/store.ts";
import type { CallsRequested, CallTarget, Reply } from "../../protos/types.ts";
import type { GatewayStore, GatewayTables, UsageRow } from "./tables.ts";
import { ADDED_USAGE, addUsage } from "./usage.ts";

/**
 * For each call of a batch, a hash of all that can change its reply. Frames enter by their hashes, since hashing a
 * request's bytes would cost more than sending them.
 */
export function replyKeys({ clips, calls, generation }: CallsRequested, target: CallTarget, profile: string): string[] {
  const { team, checkpointId, serving } = target;
  const request = digestOf({
    team,
    checkpointId,
    profile,
    model: serving.servedModel,
    headers: serving.headers,
    generation,
  });
  const clipHashes = clips.map(({ frames }) => sha256(frames.map(({ hash }) => hash).join()));
  return calls.map(({ messages, mp4 }) => {
    const seen = messages.map(({ role, parts }) => [
      role,
      parts.map(({ text, clip }) => (clip === undefined ? text : [at(clipHashes, clip)])),
    ]);
    return sha256(JSON.stringify([request, seen, mp4]));
  });
}

/** A call that was paid for. A reply that must not be reused, such as one of preflight, is counted but not kept. */
export interface Receipt {
  usage: UsageRow;
  keep?: { key: string; checkpoint: string; reply: Reply };
}

/** The replies that have been paid for, and their cost. Those that arrive during one write share the next. */
export class ReplyStore {
  readonly #store: GatewayStore;
  readonly #unsaved: (Receipt & { resolve(): void; reject(error: unknown): void })[] = [];
  #writing = false;

  constructor(store: GatewayStore) {
    this.#store = store;
  }

  async find(keys: string[]): Promise<Map<string, Reply>> {
    const rows = await this.#store.db
      .selectFrom("replies")
      .select(["key", "reply"])
      .where("key", "=", anyOf(keys))
      .execute();
    return new Map(rows.map(({ key, reply }) => [key, reply]));
  }

  /** Resolves once it is committed. It needs no lease: whoever bought a reply should keep it. */
  save(receipt: Receipt): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#unsaved.push({ ...receipt, resolve, reject });
      if (!this.#writing) void this.#writeAll();
    });
  }

  /** Returns how many there were. */
  async discard(team: string, checkpoint: string): Promise<number> {
    const removal = this.#store.db.deleteFrom("replies").where((row) => row.and({ team, checkpoint }));
    return Number((await removal.executeTakeFirstOrThrow()).numDeletedRows);
  }

  async #writeAll(): Promise<void> {
    this.#writing = true;
    while (this.#unsaved.length > 0) {
      const taken = this.#unsaved.splice(0, ROWS_PER_INSERT);
      try {
        await this.#write(taken);
        for (const { resolve } of taken) resolve();
      } catch (error) {
        for (const { reject } of taken) reject(error);
      }
    }
    this.#writing = false;
  }

  /** One statement, so that a reply and its cost commit together without a transaction's round trips. */
  #write(receipts: Receipt[]): Promise<unknown> {
    const { db } = this.#store;
    const kept = receipts.flatMap(({ keep, usage }) =>
      keep ? { ...keep, team: usage.team, reply: json(keep.reply) } : [],
    );
    const usages = groupBy(
      receipts.map(({ usage }) => usage),
      ({ evaluation }) => evaluation,
    );
    const keep = db
      .insertInto("replies")
      .values(kept)
      .onConflict((conflict) => conflict.doNothing());
    const statement: QueryCreator<GatewayTables> = kept.length > 0 ? (db.with("kept", () => keep) as never) : db;
    return statement
      .insertInto("usage")
      .values([...usages.values()].map((rows) => rows.reduce(addUsage)))
      .onConflict((conflict) => conflict.column("evaluation").doUpdateSet(ADDED_USAGE))
      .execute();
  }
}
