import { at } from "../../core/collections.ts";
import { digestOf, sha256 } from "../../core/digest.ts";
import { anyOf, json } from "../../platform/database/database.ts";
import { ROWS_PER_INSERT } from "../../platform/database/store.ts";
import type { CallsRequested, CallTarget, Reply } from "../../protos/types.ts";
import type { GatewayStore } from "./tables.ts";

/**
 * For each call of a batch, a hash of all that can change its reply. Frames enter by their hashes, since hashing a
 * request's bytes would cost more than sending them.
 */
export function replyKeys({ clips, calls, generation }: CallsRequested, target: CallTarget): string[] {
  const { team, checkpointId, serving } = target;
  const request = digestOf({ team, checkpointId, model: serving.servedModel, delivery: "images", generation });
  const clipHashes = clips.map(({ frames }) => sha256(frames.map(({ hash }) => hash).join()));
  return calls.map(({ messages }) => {
    const seen = messages.map(({ role, parts }) => [
      role,
      parts.map(({ text, clip }) => (clip === undefined ? text : [at(clipHashes, clip)])),
    ]);
    return sha256(JSON.stringify([request, seen]));
  });
}

interface Unsaved {
  row: { key: string; team: string; checkpoint: string; reply: ReturnType<typeof json<Reply>> };
  resolve(): void;
  reject(error: unknown): void;
}

/** The replies that have been paid for. Those that arrive during one write share the next. */
export class ReplyStore {
  readonly #store: GatewayStore;
  readonly #unsaved: Unsaved[] = [];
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

  /** Resolves once the reply is committed. It needs no lease: whoever bought a reply should keep it. */
  save(key: string, { team, checkpointId }: CallTarget, reply: Reply): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#unsaved.push({ row: { key, team, checkpoint: checkpointId, reply: json(reply) }, resolve, reject });
      if (!this.#writing) void this.#write();
    });
  }

  async #write(): Promise<void> {
    this.#writing = true;
    while (this.#unsaved.length > 0) {
      const taken = this.#unsaved.splice(0, ROWS_PER_INSERT);
      try {
        await this.#store.db
          .insertInto("replies")
          .values(taken.map(({ row }) => row))
          .onConflict((conflict) => conflict.doNothing())
          .execute();
        for (const { resolve } of taken) resolve();
      } catch (error) {
        for (const { reject } of taken) reject(error);
      }
    }
    this.#writing = false;
  }
}
