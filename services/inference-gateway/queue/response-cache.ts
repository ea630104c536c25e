import type { QueryCreator } from "kysely";
import { at, groupBy } from "../../../core/base/collections.ts";
import { digestOf, sha256 } from "../../../core/base/digest.ts";
import { ROWS_PER_INSERT } from "../../../platform/bus/store.ts";
import { anyOf, json } from "../../../platform/database/database.ts";
import type { CallsRequested, CallTarget, Reply } from "../../../protos/types.ts";
import { atLeastTwo, isReasoningOnly } from "../servers/model-server.ts";
import { profileOf } from "../servers/profiles.ts";
import { sentTimes } from "../servers/requests.ts";
import type { GatewayStore, GatewayTables, PreflightResult, UsageRow } from "../tables.ts";
import { ADDED_USAGE, addUsage } from "./usage.ts";

/**
 * For each call of a batch, a hash of all that can change its reply. Frames enter by their hashes, since hashing a
 * request's bytes would cost more than sending them.
 */
export function replyKeys(batch: CallsRequested, target: CallTarget, preflightResult: PreflightResult): string[] {
  const { clips, calls, generation } = batch;
  const { team, checkpointId, serving } = target;
  const { name, cachedAs = name } = profileOf(preflightResult.server.profile);
  const faults = preflightResult.summary?.acceptedFaults ?? [];
  // Fields added after 0.1.0 must be undefined at their defaults, or no stored reply would be found.
  const request = digestOf({
    team,
    checkpointId,
    profile: cachedAs,
    model: serving.servedModel,
    headers: serving.headers,
    generation,
    faults: faults.length > 0 ? faults : undefined,
  });
  const clipHashes = clips.map(({ frames }) => {
    const hashes = frames.map(({ hash }) => hash);
    return sha256((generation.delivery === "frame-lists" ? atLeastTwo(hashes) : hashes).join());
  });
  return calls.map((call) => {
    const seen = call.messages.map(({ role, parts }) => [
      role,
      parts.map(({ text, clip, subtitles }) =>
        clip === undefined ? text : [at(clipHashes, clip), ...(subtitles?.cues ?? [])],
      ),
    ]);
    const times = sentTimes(batch, call, preflightResult);
    return sha256(JSON.stringify([request, seen, call.mp4, ...(times ?? [])]));
  });
}

/** A misplaced reasoning parser may be gone by now, and 0.1.0 stored a server's empty 200 as a reply. */
export function isReusable(reply: Reply): boolean {
  const isEmpty = reply.finish === "stop" && !reply.text && !reply.reasoning && !reply.completionTokens;
  return !isEmpty && !isReasoningOnly(reply);
}

/** A completed model call. A reply that must not be reused, such as a preflight reply, is counted but not kept. */
export interface Receipt {
  usage: UsageRow;
  keep?: { key: string; checkpoint: string; reply: Reply };
}

/** Stores model replies and their cost. Replies that arrive during one write share the next write. */
export class ResponseCache {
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
      .where("verified", "=", true)
      .execute();
    return new Map(rows.filter(({ reply }) => isReusable(reply)).map(({ key, reply }) => [key, reply]));
  }

  /** Keeps replies permanently, or drops them. */
  async settle(keys: string[], areOwn: boolean): Promise<void> {
    const { db } = this.#store;
    await (areOwn
      ? db.updateTable("replies").set({ verified: true }).where("key", "=", anyOf(keys)).execute()
      : db.deleteFrom("replies").where("key", "=", anyOf(keys)).where("verified", "=", false).execute());
  }

  /** The keys of replies that a crash has left unverified. */
  async unverified(checkpoint: string): Promise<string[]> {
    const own = this.#store.db.selectFrom("replies").select("key").where("checkpoint", "=", checkpoint);
    return (await own.where("verified", "=", false).execute()).map(({ key }) => key);
  }

  /** Resolves once the reply is committed. It needs no lease: any process that made a call should keep its reply. */
  save(receipt: Receipt): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#unsaved.push({ ...receipt, resolve, reject });
      if (!this.#writing) void this.#writeAll();
    });
  }

  /** Returns how many replies were discarded. */
  async discard(team: string, checkpoint: string): Promise<number> {
    await this.#store.db.deleteFrom("samples").where("checkpoint", "=", checkpoint).execute();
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
      keep ? { ...keep, team: usage.team, reply: json(keep.reply), verified: false } : [],
    );
    const usages = groupBy(
      receipts.map(({ usage }) => usage),
      ({ evaluation }) => evaluation,
    );
    const keep = db
      .insertInto("replies")
      .values([...new Map(kept.map((row) => [row.key, row])).values()])
      .onConflict((conflict) =>
        conflict.column("key").doUpdateSet((row) => ({ reply: row.ref("excluded.reply"), verified: false })),
      );
    const statement: QueryCreator<GatewayTables> = kept.length > 0 ? (db.with("kept", () => keep) as never) : db;
    return statement
      .insertInto("usage")
      .values([...usages.values()].map((rows) => rows.reduce(addUsage)))
      .onConflict((conflict) => conflict.column("evaluation").doUpdateSet(ADDED_USAGE))
      .execute();
  }
}
