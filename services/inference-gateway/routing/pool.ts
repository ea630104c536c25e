import { EventEmitter, once, setMaxListeners } from "node:events";
import { FramegaugeError } from "../../../core/base/errors.ts";
import type { RetryPolicy } from "../../../core/base/retry.ts";
import type { ResolvedServing } from "../../../core/evaluation/serving/serving.ts";
import { DEFAULT_TIMING } from "../../../platform/base/timing.ts";
import type { ServerIdentity } from "../../../protos/types.ts";
import type { ModelServer, ServerFault } from "../servers/model-server.ts";
import { NOTABLE_WAIT_MS, Replica } from "./replica.ts";

/** A fault that ends an evaluation, since every further call would fail too. */
export class FatalFault extends FramegaugeError {
  constructor(reason: string, message: string) {
    super("precondition", reason, message);
  }
}

/** Waiters are woken this often, for what changes with time alone: a wait that is over, or a deadline. */
const TICK_MS = 100;

export interface PoolOptions {
  /** Without it, the first replica to answer sets the identity. */
  recorded?: ServerIdentity;
  /** Aborts the identity checks that a received reply waits for. By default, closing the pool does. */
  abandoned?: AbortSignal;
  retry?: RetryPolicy;
}

/** A checkpoint's replicas. Hands out slots on the healthy replicas, within the checkpoint's concurrency. */
export class ReplicaPool {
  readonly replicas: Replica[];
  readonly serving: ResolvedServing;
  readonly retry: RetryPolicy;
  /** What every replica must serve. */
  identity: ServerIdentity | undefined;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #closed = new AbortController();
  readonly #ticker = setInterval(() => this.#changed(), TICK_MS);
  #outSince: number | undefined;
  #opened: Promise<unknown> | undefined;

  constructor(
    servers: ModelServer[],
    serving: ResolvedServing,
    { recorded, abandoned, retry = DEFAULT_TIMING.retry }: PoolOptions = {},
  ) {
    this.retry = retry;
    this.serving = serving;
    this.identity = recorded;
    setMaxListeners(0, this.#closed.signal);
    const options = {
      concurrency: serving.concurrency,
      retry,
      checkIdentity: (identity: ServerIdentity) => this.#checkIdentity(identity),
      onChange: () => this.#changed(),
      closed: this.#closed.signal,
      abandoned: abandoned ?? this.#closed.signal,
    };
    this.replicas = servers.map((server) => new Replica(server, options));
  }

  /** Checks every replica once, and keeps checking until the pool is closed. */
  open(): Promise<unknown> {
    this.#opened ??= Promise.all(
      this.replicas.map(async (replica) => {
        await replica.check();
        void replica.watch();
      }),
    );
    return this.#opened;
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  close(): void {
    clearInterval(this.#ticker);
    this.#closed.abort();
  }

  /** A message that says why no replica can take a call, if none can. */
  get blocker(): string | undefined {
    const up = this.replicas.filter(({ isUp }) => isUp);
    if (up.length === 0 && this.#faults) return `the model server to come back (${this.#faults})`;
    const isLimited = up.length > 0 && up.every(({ isLimiting }) => isLimiting);
    return isLimited ? "the model server's rate limit to pass" : undefined;
  }

  /** Waits until some replica is up. Throws a FatalFault when none will be. */
  async whenUp(signal: AbortSignal): Promise<Replica[]> {
    for (;;) {
      signal.throwIfAborted();
      const up = this.replicas.filter(({ isUp }) => isUp);
      if (up.length > 0) return up;
      this.#refuseIfHopeless();
      await once(this.#changes, "change", { signal });
    }
  }

  /**
   * Takes a slot on the least busy replica that `choose` accepts. Returns undefined once `choose` accepts none of the
   * replicas that are up. The slot must be returned with `release`.
   */
  async acquire(choose: (up: Replica[]) => Replica[], signal: AbortSignal): Promise<Replica | undefined> {
    for (;;) {
      await this.whenUp(signal);
      const up = this.replicas.filter(({ isUp }) => isUp);
      const chosen = choose(up);
      if (up.length > 0 && chosen.length === 0) return undefined;
      const [replica] = chosen.filter(({ hasRoom }) => hasRoom).sort((a, b) => a.inFlight - b.inFlight);
      if (replica && this.replicas.reduce((sum, { inFlight }) => sum + inFlight, 0) < this.serving.concurrency) {
        replica.inFlight += 1;
        return replica;
      }
      this.#refuseLongWait(up);
      await once(this.#changes, "change", { signal });
    }
  }

  release(replica: Replica): void {
    replica.inFlight -= 1;
    this.#changed();
  }

  get #faults(): string {
    return this.replicas
      .flatMap(({ server, fault }) => (fault ? `${server.endpoint} ${fault.message}` : []))
      .join("; ");
  }

  #changed(): void {
    if (this.replicas.some(({ fault }) => !fault)) this.#outSince = undefined;
    else this.#outSince ??= performance.now();
    this.#changes.emit("change");
  }

  #refuseIfHopeless(): void {
    const [first] = this.replicas;
    if (first?.fault && this.replicas.every(({ fault }) => fault?.kind === "permanent")) {
      throw new FatalFault(first.fault.reason, `${this.#faults}.`);
    }
    const { outageSeconds } = this.serving;
    if (this.#outSince !== undefined && performance.now() - this.#outSince >= outageSeconds * 1000) {
      throw new FatalFault("OUTAGE", `No endpoint has answered for ${outageSeconds} s: ${this.#faults}.`);
    }
  }

  #refuseLongWait(up: Replica[]): void {
    const seconds = Math.min(...up.map(({ quietUntil }) => quietUntil - performance.now())) / 1000;
    if (up.length > 0 && seconds > Math.max(this.serving.outageSeconds, NOTABLE_WAIT_MS / 1000)) {
      const message = `The server asks for a wait of ${Math.ceil(seconds)} s, which is longer than an outage may last.`;
      throw new FatalFault("RATE_LIMITED", message);
    }
  }

  #checkIdentity(identity: ServerIdentity): ServerFault | undefined {
    this.identity ??= identity;
    return weightsDiffer(identity.serves, this.identity.serves);
  }
}

export function weightsDiffer(served: string, expected: string): ServerFault | undefined {
  if (served === expected) return undefined;
  const message =
    `serves "${served}", but this checkpoint is "${expected}". ` +
    "Serve the same weights everywhere, or name another checkpoint, or discard this one's replies";
  return { kind: "permanent", reason: "WEIGHTS_DIFFER", message };
}
