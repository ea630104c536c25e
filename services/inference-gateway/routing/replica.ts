import type { RetryPolicy } from "../../../core/base/retry.ts";
import { backoffMs, pause } from "../../../core/base/retry.ts";
import type { ServerIdentity } from "../../../protos/types.ts";
import { type Attempt, CANARY, isMissing, type ModelServer, type ServerFault } from "../servers/model-server.ts";
import { SharedRuns } from "./shared-runs.ts";

/** Faults in a row after which a server that looks healthy must prove that it can still answer. */
const STRIKES_BEFORE_CANARY = 3;
const ROUTINE_CHECK_MS = 30_000;
const LONGEST_RECHECK_MS = 5000;

/** If a server asks for a wait at least this long, calls move to another replica. */
export const NOTABLE_WAIT_MS = 5000;

export interface ReplicaOptions {
  /** The most calls in flight that it is ever given. */
  concurrency: number;
  retry: RetryPolicy;
  /** Says what is wrong with serving this as the checkpoint, if anything. */
  checkIdentity(identity: ServerIdentity): ServerFault | undefined;
  onChange(): void;
  closed: AbortSignal;
  /**
   * Aborts the identity checks that a received reply waits for. They outlast `closed`, or a move to other servers would
   * lose the reply.
   */
  abandoned: AbortSignal;
}

/** One endpoint: whether it is healthy, and how many calls it can take at once. */
export class Replica {
  readonly server: ModelServer;
  identity: ServerIdentity | undefined;
  /** Why it is out of service. */
  fault: ServerFault | undefined;
  /** How often it has gone out of service. It may have come back with other weights. */
  outages = 0;
  inFlight = 0;
  /** Halves when the server is overloaded, and grows back by one for each round of calls that it answers. */
  cap: number;
  /** No call goes to it before this time, because it asked for a wait. */
  quietUntil = 0;
  readonly #options: ReplicaOptions;
  #strikes = 0;
  #answeredAt = 0;
  #shrunkAt = 0;
  #turnedAwayAt = Number.NEGATIVE_INFINITY;
  /** When it last served something else, and why it last failed to say what it serves. */
  #mismatchedAt = Number.NEGATIVE_INFINITY;
  #identityFault: ServerFault | undefined;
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

  /** It has turned a call away of late, however short the wait that it asked for. */
  get isLimiting(): boolean {
    return this.isResting || performance.now() - this.#turnedAwayAt < NOTABLE_WAIT_MS;
  }

  get hasRoom(): boolean {
    return this.isUp && this.inFlight < Math.floor(this.cap) && performance.now() >= this.quietUntil;
  }

  /** Checks its health: often while it is out of service, and occasionally while it is up. */
  async watch(): Promise<void> {
    const { closed, retry } = this.#options;
    let checkedAt = performance.now();
    for (let misses = 0; !closed.aborted; misses = this.fault ? misses + 1 : 0) {
      await pause(backoffMs(misses + 1, { ...retry, longestMs: LONGEST_RECHECK_MS }), closed);
      if (this.isUp && performance.now() - checkedAt < ROUTINE_CHECK_MS) continue;
      await (this.isUp ? this.#check(true) : this.check());
      checkedAt = performance.now();
    }
  }

  /** Adapts to how a call went. Runs before the call's slot is given to another call. */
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
    if (kind === "busy") this.#turnedAwayAt = now;
    // Calls that were sent together and failed together count as one failure.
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
  async examine(fault: ServerFault): Promise<void> {
    if (isMissing(fault)) this.#strikes = Math.max(this.#strikes, STRIKES_BEFORE_CANARY);
    if (fault.kind === "away" || this.#strikes >= STRIKES_BEFORE_CANARY) await this.check();
  }

  /** Whether a reply that has just come is the checkpoint's. After a reconnect, the server must say so again. */
  async verifyIdentity({ reconnected }: Attempt): Promise<boolean> {
    await (reconnected ? this.#confirmations.fresh() : this.#confirmations.latest);
    return this.fault?.kind !== "permanent";
  }

  /** Whether it has served the checkpoint from `since` until now. Undefined while the server does not say. */
  async hasServedCheckpoint(since: number): Promise<boolean | undefined> {
    await this.#confirmations.fresh();
    this.#options.abandoned.throwIfAborted();
    if (this.#mismatchedAt >= since) return false;
    // The process that replied is gone, and said what it served when its connection was made.
    const isSettled = !this.#identityFault || ["away", "permanent"].includes(this.#identityFault.kind);
    return isSettled || undefined;
  }

  check(): Promise<void> {
    return this.#checks.fresh();
  }

  /** A received reply waits for this check, so the check neither waits out a rate limit nor sends a canary. */
  async #confirmIdentity(): Promise<void> {
    const { abandoned } = this.#options;
    const fault = await this.#identify(abandoned).catch((error): undefined => {
      if (!abandoned.aborted) throw error;
    });
    if (fault?.kind === "permanent") this.#setFault(fault);
  }

  async #identify(signal: AbortSignal): Promise<ServerFault | undefined> {
    const found = await this.server.identify(signal);
    const fault = "fault" in found ? found.fault : this.#options.checkIdentity(found.identity);
    if (!fault && "identity" in found) this.identity = found.identity;
    if (fault && ["WEIGHTS_DIFFER", "MODEL_UNKNOWN"].includes(fault.reason)) this.#mismatchedAt = performance.now();
    this.#identityFault = fault;
    return fault;
  }

  #setFault(fault: ServerFault | undefined): void {
    if (fault && fault.kind !== "busy" && this.isUp) this.outages += 1;
    this.fault = fault;
    this.#options.onChange();
  }

  async #check(routine: boolean): Promise<void> {
    const { closed } = this.#options;
    const fault = await this.#findFault(routine).catch((error): undefined => {
      if (!closed.aborted) throw error;
    });
    // A loaded server may neglect its health route, so recent replies outweigh a routine check.
    const isAnswering = routine && performance.now() - this.#answeredAt < ROUTINE_CHECK_MS;
    if (closed.aborted || (fault && fault.kind !== "permanent" && isAnswering)) return;
    if (fault?.waitMs !== undefined) this.#keepQuiet(fault.waitMs);
    this.#setFault(fault);
  }

  async #findFault(routine: boolean): Promise<ServerFault | undefined> {
    const { closed } = this.#options;
    const needsCanary = !routine && this.#strikes >= STRIKES_BEFORE_CANARY;
    if (needsCanary || this.fault) await pause(Math.max(0, this.quietUntil - performance.now()), closed);
    const fault = await this.#identify(closed);
    if (fault || !needsCanary) return fault;
    const attempt = await this.server.ask(CANARY, closed);
    if ("fault" in attempt && attempt.fault.kind !== "rejected") return attempt.fault;
    // Any other refusal shows that the server is there.
    if ("fault" in attempt && isMissing(attempt.fault)) return { ...attempt.fault, kind: "away" };
    this.#strikes = 0;
    return undefined;
  }

  #keepQuiet(waitMs = backoffMs(this.#strikes + 1, this.#options.retry)): void {
    this.quietUntil = Math.max(this.quietUntil, performance.now() + waitMs);
  }
}
