// A reply counts only once its server has said, after the reply, that it still serves the checkpoint.
import { groupBy } from "../../../core/base/collections.ts";
import { FatalFault } from "../routing/pool.ts";
import type { Replica } from "../routing/replica.ts";

const SHORTEST_INTERVAL_MS = 1000;
/** A server that is slow to list its models is asked less often. */
const INTERVAL_PER_CHECK = 10;

interface Waiting {
  replica: Replica;
  key: string;
  since: number;
  resolve(isOwn: boolean): void;
  reject(error: unknown): void;
}

/** Checks the replies of about a second together, so that no call waits for a check. */
export class ReplyVerifier {
  readonly #settle: (keys: string[], areOwn: boolean) => Promise<void>;
  readonly #deadlineMs: number;
  #waiting: Waiting[] = [];
  #timer: NodeJS.Timeout | undefined;
  #intervalMs = SHORTEST_INTERVAL_MS;

  constructor(settle: (keys: string[], areOwn: boolean) => Promise<void>, deadlineMs: number) {
    this.#settle = settle;
    this.#deadlineMs = deadlineMs;
  }

  /** Whether a stored reply came from the checkpoint. If not, it has been dropped. `since` is the request's time. */
  verify(replica: Replica, key: string, since: number): Promise<boolean> {
    return new Promise((resolve, reject) => this.#add({ replica, key, since, resolve, reject }));
  }

  /** Call this when no further reply is expected. */
  checkNow(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const [replica, replies] of groupBy(this.#waiting.splice(0), ({ replica }) => replica)) {
      this.#check(replica, replies).catch((error: unknown) => {
        for (const { reject } of replies) reject(error);
      });
    }
  }

  #add(...replies: Waiting[]): void {
    this.#waiting.push(...replies);
    this.#timer ??= setTimeout(() => this.checkNow(), this.#intervalMs);
  }

  async #check(replica: Replica, replies: Waiting[]): Promise<void> {
    const began = performance.now();
    const areOwn = await replica.hasServedCheckpoint(
      replies.reduce((first, { since }) => Math.min(first, since), began),
    );
    this.#intervalMs = Math.max(
      SHORTEST_INTERVAL_MS,
      Math.min(30_000, INTERVAL_PER_CHECK * (performance.now() - began)),
    );
    if (areOwn === undefined) {
      if (replies.every(({ since }) => began - since < this.#deadlineMs)) return this.#add(...replies);
      throw new FatalFault("OUTAGE", `${replica.server.endpoint} answers calls, but no longer says what it serves.`);
    }
    await this.#settle(
      replies.map(({ key }) => key),
      areOwn,
    );
    for (const { resolve } of replies) resolve(areOwn);
  }
}
