import { retry } from "../../core/base/retry.ts";
import { OUTAGE_RETRY } from "../base/outages.ts";
import { Notifier, poll } from "../base/poll.ts";
import { type Database, fromNow, NOW } from "../database/database.ts";
import type { Log } from "../observability/log.ts";
import type { Transport } from "./transport.ts";

const EVENTS_PER_SEND = 64;

export interface RelayOptions {
  database: Database;
  transport: Transport;
  /** How long before events claimed by a dead relay can be claimed by another. */
  claimMs: number;
  pollMs: number;
  log: Log;
}

/** Moves committed events from the outbox to the transport. Any number of relays may run; an event may go twice. */
export class OutboxRelay {
  readonly #options: RelayOptions;
  readonly #outbox: Database;
  readonly #notifier = new Notifier();
  readonly #stopping = new AbortController();
  #running: Promise<void> | undefined;

  constructor(options: RelayOptions) {
    this.#options = options;
    this.#outbox = options.database.withSchema("platform");
  }

  wake = (): void => this.#notifier.notify();

  start(): void {
    this.#running = this.#run();
  }

  /** Unsent events stay in the outbox, for the next relay. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#running;
  }

  async #run(): Promise<void> {
    const { pollMs, log } = this.#options;
    const { signal } = this.#stopping;
    const warn = (error: unknown): void => log.warn({ err: error }, "cannot relay events");
    const options = { ...OUTAGE_RETRY, signal, shouldRetry: () => true, onRetry: warn };
    for await (const _ of poll(pollMs, signal, this.#notifier)) {
      const sent = await retry(() => this.#sendSome(), options).catch(warn);
      if (sent === EVENTS_PER_SEND) this.wake();
    }
  }

  async #sendSome(): Promise<number> {
    const unclaimed = this.#outbox
      .selectFrom("outbox")
      .select("id")
      .where((row) => row.or([row("claimedUntil", "is", null), row("claimedUntil", "<", NOW)]))
      .orderBy("id")
      .limit(EVENTS_PER_SEND)
      .forUpdate()
      .skipLocked();
    const rows = await this.#outbox
      .with(
        (table) => table("chosen").materialized(),
        () => unclaimed,
      )
      .updateTable("outbox")
      .set({ claimedUntil: fromNow(this.#options.claimMs) })
      .where("id", "in", (query) => query.selectFrom("chosen").select("id"))
      .returning(["id", "topic", "evaluation", "payload"])
      .execute();
    if (rows.length === 0) return 0;
    const ids = rows.map(({ id }) => id);
    try {
      await this.#options.transport.send(rows.sort((a, b) => a.id - b.id));
    } catch (error) {
      await this.#outbox.updateTable("outbox").set({ claimedUntil: null }).where("id", "in", ids).execute();
      throw error;
    }
    await this.#outbox.deleteFrom("outbox").where("id", "in", ids).execute();
    return rows.length;
  }
}
