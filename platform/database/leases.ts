import { randomUUID } from "node:crypto";
import type { Log } from "../observability/log.ts";
import { anyOf, type Database, fromNow, NOW } from "./database.ts";

export class LeaseLostError extends Error {
  constructor(name: string) {
    super(`The lease on ${name} has passed to another worker.`);
    this.name = "LeaseLostError";
  }
}

/** The exclusive right to one piece of recorded work. Each claim gets a new token. */
export interface Lease {
  /** Throws unless the lease is held, and keeps other workers from taking it until the transaction ends. */
  fence(transaction: Database): Promise<void>;
  /** For effects outside the database: throws unless the lease is held now. Queries only if it may have expired. */
  confirm(): Promise<void>;
  release(): Promise<void>;
}

/** Claims leases, and renews all that this process holds with one statement. */
export class Leases {
  readonly #leases: Database;
  readonly #durationMs: number;
  /** By token: until when, on this process's monotonic clock, the lease is surely held. */
  readonly #heldUntil = new Map<string, number>();
  readonly #heartbeat: NodeJS.Timeout;

  constructor(database: Database, durationMs: number, log: Log) {
    this.#leases = database.withSchema("platform");
    this.#durationMs = durationMs;
    const beat = (): unknown => this.#renew().catch((error) => log.warn({ err: error }, "cannot renew leases"));
    this.#heartbeat = setInterval(beat, durationMs / 3).unref();
  }

  /** Undefined when another worker holds it. */
  async claim(name: string): Promise<Lease | undefined> {
    const token = randomUUID();
    const asked = performance.now();
    const expired = this.#leases.selectFrom("leases").select("name").where("name", "=", name);
    await this.#leases
      .deleteFrom("leases")
      .where("name", "in", expired.where("expireTime", "<", NOW).forUpdate().skipLocked())
      .execute();
    const claimed = await this.#leases
      .insertInto("leases")
      .values({ name, token, expireTime: fromNow(this.#durationMs) })
      .onConflict((conflict) => conflict.doNothing())
      .returning("name")
      .executeTakeFirst();
    if (!claimed) return undefined;
    this.#heldUntil.set(token, asked + this.#durationMs);
    return {
      fence: async (transaction) => {
        const held = transaction.selectFrom("leases").select("name").where("token", "=", token).forKeyShare();
        if (!(await held.executeTakeFirst())) throw new LeaseLostError(name);
      },
      confirm: async () => {
        if (performance.now() >= (this.#heldUntil.get(token) ?? 0)) await this.#renew();
        if (!this.#heldUntil.has(token)) throw new LeaseLostError(name);
      },
      release: async () => {
        this.#heldUntil.delete(token);
        await this.#leases.deleteFrom("leases").where("token", "=", token).execute();
      },
    };
  }

  async countHeld(prefix: string): Promise<number> {
    const held = this.#leases.selectFrom("leases").where("name", "^@", prefix).where("expireTime", ">=", NOW);
    return (await held.select(({ fn }) => fn.countAll<number>().as("count")).executeTakeFirstOrThrow()).count;
  }

  /** Deletes expired leases whose names will never be claimed again. */
  async forgetExpired(prefix: string): Promise<void> {
    await this.#leases.deleteFrom("leases").where("name", "^@", prefix).where("expireTime", "<", NOW).execute();
  }

  close(): void {
    clearInterval(this.#heartbeat);
  }

  async #renew(): Promise<void> {
    const tokens = [...this.#heldUntil.keys()];
    if (tokens.length === 0) return;
    const asked = performance.now();
    const rows = await this.#leases
      .updateTable("leases")
      .set({ expireTime: fromNow(this.#durationMs) })
      .where("token", "=", anyOf(tokens))
      .returning("token")
      .execute();
    const renewed = new Set(rows.map(({ token }) => token));
    for (const token of tokens) {
      if (renewed.has(token) && this.#heldUntil.has(token)) this.#heldUntil.set(token, asked + this.#durationMs);
      else this.#heldUntil.delete(token);
    }
  }
}

/** For the only process on its database, which need not wait for a killed process's claims to expire. */
export async function forgetClaims(database: Database): Promise<void> {
  const platform = database.withSchema("platform");
  await platform.deleteFrom("leases").execute();
  await platform.updateTable("outbox").set({ claimedUntil: null }).execute();
}
