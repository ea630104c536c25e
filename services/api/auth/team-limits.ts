// How much of the server one team may take at a time.

import type { Kysely } from "kysely";
import { tooMany } from "../../../core/base/errors.ts";
import { counted } from "../../../core/base/wording.ts";
import type { ApiTables } from "../tables.ts";
import { RateLimit } from "./rate-limit.ts";

export interface TeamLimitOptions {
  requestsPerSecond: number;
  openStreams: number;
  runningEvaluations: number;
}

const STREAM_RETRY_SECONDS = 5;
const QUEUE_RETRY_SECONDS = 30;

/** Requests and streams are counted in each process, and evaluations in the database. */
export class TeamLimits {
  readonly #options: TeamLimitOptions;
  readonly #requests: RateLimit;
  readonly #streams = new Map<string, number>();

  constructor(options: TeamLimitOptions) {
    this.#options = options;
    this.#requests = new RateLimit(options.requestsPerSecond);
  }

  countRequest(team: string, now = performance.now() / 1000): void {
    const { requestsPerSecond } = this.#options;
    if (this.#requests.isSpent(team, now)) {
      const limit = `${counted(requestsPerSecond, "request")} a second (FRAMEGAUGE_MAX_REQUESTS_PER_SECOND)`;
      throw tooMany("TOO_MANY_REQUESTS", `A team may make ${limit}.`, 1);
    }
    this.#requests.count(team, now);
  }

  /** Returns a function that frees the slot. The signal frees it too: a reader that leaves may never end its stream. */
  openStream(team: string, signal: AbortSignal): () => void {
    const { openStreams } = this.#options;
    const open = (): number => this.#streams.get(team) ?? 0;
    if (open() >= openStreams) {
      const limit = `${counted(openStreams, "stream")} open (FRAMEGAUGE_MAX_OPEN_STREAMS)`;
      const message = `A team may have ${limit}. Each watch, download and upload is one.`;
      throw tooMany("TOO_MANY_STREAMS", message, STREAM_RETRY_SECONDS);
    }
    let isOpen = !signal.aborted;
    if (isOpen) this.#streams.set(team, open() + 1);
    const close = (): void => {
      if (isOpen) this.#streams.set(team, open() - 1);
      isOpen = false;
    };
    signal.addEventListener("abort", close, { once: true });
    return close;
  }

  /** All evaluations of a sweep or a suite start together, so it needs only one free place. */
  async requireRoomInQueue(db: Kysely<ApiTables>, team: string): Promise<void> {
    const { runningEvaluations } = this.#options;
    const last = await db
      .selectFrom("evaluations")
      .select("id")
      .where((row) => row.and({ team, state: "running" }))
      .offset(runningEvaluations - 1)
      .limit(1)
      .executeTakeFirst();
    if (!last) return;
    const limit = `${counted(runningEvaluations, "evaluation")} running (FRAMEGAUGE_MAX_RUNNING_EVALUATIONS)`;
    const message = `A team may have ${limit}. Wait for one to end, or cancel one.`;
    throw tooMany("TOO_MANY_EVALUATIONS", message, QUEUE_RETRY_SECONDS);
  }
}
