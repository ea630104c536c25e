import { backoffMs, pause } from "../../../platform/waiting.ts";
import type { ServerIdentity } from "../../../protos/types.ts";
import { type Attempt, CANARY, type ModelServer, type ServerFault } from "../servers/model-server.ts";
import { SharedRuns } from "./shared-runs.ts";

/** Faults in a row after which a server that looks healthy must prove that it can still answer. */
const STRIKES_BEFORE_CANARY = 3;
const ROUTINE_CHECK_MS = 30_000;
const LONGEST_RECHECK_MS = 5000;
const LONGEST_GUESSED_WAIT_MS = 60_000;

/** From this length, a wait that a server asks for is worth a word to the user, and a move to another replica. */
export const NOTABLE_WAIT_MS = 5000;

export interface ReplicaOptions {
  /** The most calls in flight that it is ever given. */
  concurrency: number;
  /** Says what is wrong with serving this as the checkpoint, if anything. */
  vouch(identity: ServerIdentity): ServerFault | undefined;
  onChange(): void;
  closed: AbortSignal;
}

/** One endpoint: whether it is fit for calls, and how many it can take at once. */
export class Replica {
  readonly server: ModelServer;
  identity: ServerIdentity | undefined;
  /** Why it is out of service. */
  fault: ServerFault | undefined;
  inFlight = 0;
  /** Halves when the server is overloaded, and grows back by one for each round of calls that it answers. */
  cap: number;
  /** No call goes to it before this time, because it asked for a wait. */
  quietUntil = 0;
  readonly #options: ReplicaOptions;
  #strikes = 0;
  #answeredAt = 0;
  #shrunkAt = 0;
  readonly #checks = new SharedRuns(() => this.#check(false));
  readonly #confirmations = new SharedRuns(() => this.#confirmIdentity());

  constructor(server: ModelServer, options: ReplicaOptions) {
    this.server = server;
    this.#options = options;
    this.cap = options.concurrency;
  }

  get isUp(): boolean {
    return this.identity !== undefined && this.fault === undefined;
  }

  get isResting(): boolean {
    return this.quietUntil - performance.now() > NOTABLE_WAIT_MS;
  }

  get hasRoom(): boolean {
    return this.isUp && this.inFlight < Math.floor(this.cap) && performance.now() >= this.quietUntil;
  }

  /** Keeps its health current: often while it is out, and now and then while it is up. */
  async watch(): Promise<void> {
    const { closed } = this.#options;
    let checkedAt = performance.now();
    for (let misses = 0; !closed.aborted; misses = this.fault ? misses + 1 : 0) {
      await pause(backoffMs(misses + 1, 500, LONGEST_RECHECK_MS), closed);
      if (this.isUp && performance.now() - checkedAt < ROUTINE_CHECK_MS) continue;
      await (this.isUp ? this.#check(true) : this.check());
      checkedAt = performance.now();
    }
  }

  /** Adapts to how a call went. It runs before the call's place is given to another. */
  learn(attempt: Attempt, startedAt: number): void {
    const now = performance.now();
    if ("reply" in attempt) {
      this.#strikes = 0;
      this.#answeredAt = now;
      this.cap = Math.min(this.#options.concurrency, this.cap + 1 / this.cap);
      return;
    }
    const { kind, waitMs } = attempt.fault;
    if (kind === "rejected") return;
    // Calls that were sent together and failed together are one piece of news.
    if (startedAt >= this.#shrunkAt) {
      this.#strikes += 1;
      if (kind === "busy" || kind === "slow") {
        this.cap = Math.max(1, Math.min(this.cap, this.inFlight) / 2);
        this.#shrunkAt = now;
      }
    }
    if (waitMs !== undefined || kind === "busy") this.#keepQuiet(waitMs);
  }

  /** After a failed call: finds out whether the server or the call was at fault, where that is in doubt. */
  async examine({ kind }: ServerFault): Promise<void> {
    if (kind === "away" || this.#strikes >= STRIKES_BEFORE_CANARY) await this.check();
  }

  /** Whether a reply that has just come is the checkpoint's. After a reconnect, the server must say so again. */
  async vouchesFor({ reconnected }: Attempt): Promise<boolean> {
    await (reconnected ? this.#confirmations.fresh() : this.#confirmations.latest);
    return this.fault?.kind !== "permanent";
  }

  check(): Promise<void> {
    return this.#checks.fresh();
  }

  /** A paid reply waits for this, so it neither waits out a rate limit nor sends a canary. */
  async #confirmIdentity(): Promise<void> {
    const { closed, onChange } = this.#options;
    const fault = await this.#identify().catch((error): undefined => {
      if (!closed.aborted) throw error;
    });
    if (fault?.kind !== "permanent") return;
    this.fault = fault;
    onChange();
  }

  async #identify(): Promise<ServerFault | undefined> {
    const found = await this.server.identify(this.#options.closed);
    if ("fault" in found) return found.fault;
    const mismatch = this.#options.vouch(found.identity);
    if (!mismatch) this.identity = found.identity;
    return mismatch;
  }

  async #check(routine: boolean): Promise<void> {
    const { closed, onChange } = this.#options;
    const fault = await this.#findFault(routine).catch((error): undefined => {
      if (!closed.aborted) throw error;
    });
    // A loaded server may neglect its health route, so recent replies outweigh a routine check.
    const isAnswering = routine && performance.now() - this.#answeredAt < ROUTINE_CHECK_MS;
    if (closed.aborted || (fault && fault.kind !== "permanent" && isAnswering)) return;
    if (fault?.waitMs !== undefined) this.#keepQuiet(fault.waitMs);
    this.fault = fault;
    onChange();
  }

  async #findFault(routine: boolean): Promise<ServerFault | undefined> {
    const { closed } = this.#options;
    const needsCanary = !routine && this.#strikes >= STRIKES_BEFORE_CANARY;
    if (needsCanary || this.fault) await pause(Math.max(0, this.quietUntil - performance.now()), closed);
    const fault = await this.#identify();
    if (fault || !needsCanary) return fault;
    const attempt = await this.server.ask(CANARY, closed);
    // Even a refusal shows that the server is there.
    if ("fault" in attempt && attempt.fault.kind !== "rejected") return attempt.fault;
    this.#strikes = 0;
    return undefined;
  }

  #keepQuiet(waitMs = backoffMs(this.#strikes, 1000, LONGEST_GUESSED_WAIT_MS)): void {
    this.quietUntil = Math.max(this.quietUntil, performance.now() + waitMs);
  }
}
