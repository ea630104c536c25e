import { setMaxListeners } from "node:events";
import { outlastOutage } from "../../../platform/base/outages.ts";
import { untilAborted, withAnySignal } from "../../../platform/base/waiting.ts";
import type { Job } from "../../../platform/jobs/dispatcher.ts";
import type { Log } from "../../../platform/observability/log.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import type { EvaluationRevision, Failure, Reply } from "../../../protos/types.ts";
import { droppedFrames } from "../preflight/dropped-frames.ts";
import type { WaitingEvaluation } from "../queue/queue.ts";
import type { Receipt } from "../queue/response-cache.ts";
import { usageOf } from "../queue/usage.ts";
import { type Called, type CallOptions, call, type FaultTally } from "../routing/call.ts";
import { FatalFault, type ReplicaPool } from "../routing/pool.ts";
import type { Replica } from "../routing/replica.ts";
import { MissingFrameError } from "../servers/frame-cache.ts";
import type { ModelRequest } from "../servers/model-server.ts";
import { loadRequest } from "../servers/requests.ts";
import type { Clearance } from "../tables.ts";
import type { GatewayMetrics } from "./metrics.ts";
import { type AdmissionTools, ReplicaAdmission, type Servers } from "./replica-admission.ts";
import type { Schedule, Turn } from "./schedule.ts";

const REASONING_CHARACTERS_KEPT = 50_000;

/** How long a failure waits for the replies that are on their way, and so paid for. */
const FAILURE_GRACE_MS = 30_000;

export interface AccountTools extends AdmissionTools {
  metrics: GatewayMetrics;
  log: Log;
}

/** A reply comes with where and when it was asked for, since it has yet to be verified. */
export type Bought = { failure: string } | { reply: Reply; replica: Replica; since: number };

/** One revision of an evaluation at its checkpoint's servers: it is cleared by preflight, and then buys replies. */
export class Account {
  readonly evaluation: EvaluationRevision;
  /** As last read from the queue. */
  record: WaitingEvaluation;
  /** Stored replies may be used, and calls made. */
  isCleared = false;
  /** Set when the evaluation must stop. */
  failure: Failure | undefined;
  /** Its preflight or its calls that are under way. */
  busy = 0;
  /** As last read: what the other checkpoints under the same cap have spent. */
  costOfOthers = 0;
  /** When the lane last read a batch of it. */
  loadTime = Number.NEGATIVE_INFINITY;
  expectsBatches = false;
  /** What api was last told holds it up; null before the first word. */
  announced: string | undefined | null = null;
  readonly closed = new AbortController();
  /** Aborts at its failure, so that its calls make no further attempt. */
  readonly failing = new AbortController();
  readonly #tools: AccountTools;
  readonly #job: Job;
  readonly #admission: ReplicaAdmission;
  #admitting: Promise<void> | undefined;
  #cost: number;
  #failedAt = Number.POSITIVE_INFINITY;

  constructor(record: WaitingEvaluation, tools: AccountTools, job: Job) {
    const { team, id, revision } = record;
    this.evaluation = { team, id, revision };
    this.record = record;
    this.#admission = new ReplicaAdmission(record, tools);
    this.#cost = record.cost ?? 0;
    this.#tools = tools;
    this.#job = job;
    setMaxListeners(0, this.failing.signal);
    tools.log.info({ evaluation: id }, "took up an evaluation's calls");
  }

  get clearance(): Clearance | undefined {
    return this.#admission.clearance;
  }

  get cap(): number | null {
    return this.record.terms.isFree ? null : this.record.spendingCap;
  }

  get isAtCap(): boolean {
    return this.cap !== null && this.#cost + this.costOfOthers >= this.cap;
  }

  get maySpend(): boolean {
    return !this.failure && !this.isAtCap;
  }

  /** It will spend no more, and has nothing left to wait for. */
  get hasEnded(): boolean {
    return !this.maySpend && (this.busy === 0 || performance.now() - this.#failedAt > FAILURE_GRACE_MS);
  }

  fail({ reason, message }: Failure): void {
    if (this.failure) return;
    this.failure = { reason, message };
    this.#failedAt = performance.now();
    this.failing.abort();
  }

  /** Checks the replicas that have not been. Throws a FatalFault when they would spoil the evaluation. */
  admitReplicas(servers: Servers): Promise<void> {
    const { pool } = servers;
    const receipts: Promise<void>[] = [];
    this.#admitting ??= this.#calling(pool, [this.closed.signal], async (options) => {
      await untilAborted(pool.open(), options.waiting);
      const onAttempt: CallOptions["onAttempt"] = (attempt, seconds) => {
        options.onAttempt?.(attempt, seconds);
        if ("reply" in attempt) receipts.push(this.#pay(pool, attempt.reply, seconds).catch(() => undefined));
      };
      await this.#admission.admit(servers, { ...options, onAttempt }).finally(() => Promise.all(receipts));
    }).finally(() => {
      this.#admitting = undefined;
    });
    return this.#admitting;
  }

  /** Resolves only once the reply is committed, so a crash repeats no more calls than there are slots. */
  async buy(turn: Turn, servers: Servers, schedule: Schedule): Promise<Bought> {
    const { pool } = servers;
    const { batch, purchase } = turn;
    const tally = { ownFaults: 0, mishaps: 0 };
    let called: Called | undefined;
    let request: ModelRequest;
    let since: number;
    do {
      if (pool.replicas.some((replica) => replica.isUp && !this.#admission.has(replica)))
        await this.admitReplicas(servers);
      try {
        request = await loadRequest(batch.event, turn.call, this.clearance as Clearance, this.#tools.frames);
      } catch (error) {
        if (error instanceof MissingFrameError) return this.#failed(error.message);
        throw error;
      }
      since = performance.now();
      called = await this.#send(turn, request, pool, schedule, tally);
    } while (!called);

    const { endpoint } = called;
    if ("fault" in called) {
      const { kind, reason, message } = called.fault;
      if (kind === "permanent") throw new FatalFault(reason, `${endpoint}: ${message}`);
      return this.#failed(`${endpoint}: ${message}`);
    }

    const reply = { ...called.reply, reasoning: called.reply.reasoning?.slice(-REASONING_CHARACTERS_KEPT) };
    const flaw =
      eventBytes(reply.text) > EVENT_PAGE_BYTES
        ? "the reply is over 400 kB: lower maxTokens (--max-tokens)"
        : droppedFrames(this.clearance?.preflights ?? [], endpoint, request, reply);
    await this.#pay(
      pool,
      reply,
      called.seconds,
      flaw ? undefined : { key: purchase.key, checkpoint: this.#job.id, reply },
    );
    if (flaw) return this.#failed(`${endpoint}: ${flaw}`);
    return { reply, since, replica: pool.replicas.find(({ server }) => server.endpoint === endpoint) as Replica };
  }

  /** Undefined when the only replicas that are up have yet to be admitted. */
  #send(
    { batch, purchase }: Turn,
    request: ModelRequest,
    pool: ReplicaPool,
    schedule: Schedule,
    tally: FaultTally,
  ): Promise<Called | undefined> {
    // A batch stays where its prefix is cached. A second call at once is the run's tail, and goes where there is room.
    const staysPut = batch.inFlight === 1;
    return this.#calling(pool, [purchase.unwanted.signal], (options) =>
      call(pool, request, {
        ...options,
        tally,
        choose: (all, failedOn) => {
          const up = all.filter((replica) => this.#admission.has(replica));
          const willing = up.filter(({ isResting }) => !isResting);
          if (staysPut) batch.endpoint ??= leastTaken(willing, schedule);
          const preferred = willing.filter((one) =>
            failedOn ? one !== failedOn : staysPut && one.server.endpoint === batch.endpoint,
          );
          return preferred.length > 0 ? preferred : up;
        },
        beforeAttempt: async (replica) => {
          if (staysPut) batch.endpoint = replica.server.endpoint;
          await options.beforeAttempt?.(replica);
        },
      }),
    );
  }

  /** A stopping process starts no further attempt, but lets those in flight finish. */
  #calling<T>(
    pool: ReplicaPool,
    unwanted: AbortSignal[],
    work: (options: Omit<CallOptions, "choose">) => Promise<T>,
  ): Promise<T> {
    const { lease, draining, aborted } = this.#job;
    return withAnySignal([...unwanted, aborted], (sending) =>
      withAnySignal([sending, draining, pool.closed, this.failing.signal], (waiting) => {
        const beforeAttempt = (): Promise<void> => outlastOutage(lease.confirm, waiting);
        return work({ sending, waiting, beforeAttempt, onAttempt: this.#tools.metrics.observe });
      }),
    );
  }

  async #pay({ serving }: ReplicaPool, reply: Reply, seconds: number, keep?: Receipt["keep"]): Promise<void> {
    const usage = usageOf(this.evaluation.team, this.evaluation.id, reply, seconds, serving.price);
    this.#cost += usage.cost ?? 0;
    if (this.cap !== null && (usage.callsWithoutCounts > 0 || usage.cost === null)) {
      const cause = usage.cost === null ? "The checkpoint no longer has a price" : "The server gives no token counts";
      this.fail({ reason: "COST_UNKNOWN", message: `${cause}, so the spending cap cannot be kept. Lift it to go on.` });
    }
    await outlastOutage(() => this.#tools.replies.save({ usage, keep }), this.#job.aborted);
  }

  #failed(failure: string): Bought {
    this.#tools.log.warn({ evaluation: this.evaluation.id, failure }, "a call failed");
    return { failure };
  }
}

/** By batches and not by calls in flight, which leave out every batch whose last reply is being committed. */
function leastTaken(replicas: Replica[], schedule: Schedule): string | undefined {
  return replicas
    .filter(({ hasRoom }) => hasRoom)
    .map(({ server }) => server.endpoint)
    .sort((a, b) => schedule.batchesAt(a) - schedule.batchesAt(b))[0];
}
