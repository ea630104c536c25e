import { json } from "../../../platform/database/database.ts";
import type { Call, CallsRequested } from "../../../protos/types.ts";
import type { GatewayStore } from "../tables.ts";

export const MOST_SAMPLES = 24;

/** Keeps the calls of a checkpoint that have the smallest keys. Keys are hashes, so this is a uniform sample. */
export class Samples {
  readonly #store: GatewayStore;
  readonly #checkpoint: string;
  #keys: string[] = [];
  #unsaved = new Map<string, CallsRequested>();

  constructor(store: GatewayStore, checkpoint: string) {
    this.#store = store;
    this.#checkpoint = checkpoint;
  }

  async read(): Promise<{ key: string; batch: CallsRequested }[]> {
    const own = this.#store.db
      .selectFrom("samples")
      .select(["key", "batch"])
      .where("checkpoint", "=", this.#checkpoint);
    return own.orderBy("key").execute();
  }

  offer(key: string, batch: CallsRequested, call: Call): void {
    this.#keys = [...this.#keys, key].sort().slice(0, MOST_SAMPLES);
    if (this.#keys.includes(key)) this.#unsaved.set(key, { ...batch, calls: [call], texts: [] });
  }

  async save(): Promise<void> {
    const { db } = this.#store;
    const checkpoint = this.#checkpoint;
    const rows = [...this.#unsaved]
      .filter(([key]) => this.#keys.includes(key))
      .map(([key, batch]) => ({ key, checkpoint, evaluation: batch.evaluation.id, batch: json(batch) }));
    this.#unsaved = new Map();
    if (rows.length === 0) return;
    await db
      .insertInto("samples")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const kept = db
      .selectFrom("samples")
      .select("key")
      .where("checkpoint", "=", checkpoint)
      .orderBy("key")
      .limit(MOST_SAMPLES);
    await db.deleteFrom("samples").where("checkpoint", "=", checkpoint).where("key", "not in", kept).execute();
  }
}
