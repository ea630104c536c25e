import { retryOutages } from "../../../platform/base/outages.ts";
import { untilAborted, withAnySignal } from "../../../platform/base/waiting.ts";
import type { Job } from "../../../platform/jobs/dispatcher.ts";
import type { Log } from "../../../platform/observability/log.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import type { Reply } from "../../../protos/types.ts";
import { droppedFrames } from "../preflight/dropped-frames.ts";
import type { Receipt } from "../queue/response-cache.ts";
import { type Called, type CallOptions, call, type FaultTally } from "../routing/call.ts";
import { FatalFault, type ReplicaPool } from "../routing/pool.ts";
import type { Replica } from "../routing/replica.ts";
import { MissingFrameError } from "../servers/frame-cache.ts";
import { type ModelRequest, REASONING_CHARACTERS_KEPT } from "../servers/model-server.ts";
import { loadRequest } from "../servers/requests.ts";
import type { PreflightResult } from "../tables.ts";
import type { EvaluationRun } from "./evaluation-run.ts";
import type { GatewayMetrics } from "./metrics.ts";
import { type AdmissionTools, ReplicaAdmission, type Servers } from "./replica-admission.ts";
import type { Schedule, Turn } from "./schedule.ts";

export interface CallerTools extends AdmissionTools {
  restoreFrames: Peers["context-builder"]["restoreFrames"];
  metrics: GatewayMetrics;
  log: Log;
}

/** A reply comes with where and when it was asked for, since it has yet to be verified. */
export type CallOutcome = { failure: string } | { reply: Reply; replica: Replica; since: number };

/** Makes one evaluation's calls, on the replicas that have passed its preflight, and stores their replies. */
export class ModelCaller {
  readonly #run: EvaluationRun;
  readonly #tools: CallerTools;
  readonly #job: Job;
  readonly #admission: ReplicaAdmission;
  #admitting: Promise<void> | undefined;

  constructor(run: EvaluationRun, tools: CallerTools, job: Job) {
    this.#run = run;
    this.#tools = tools;
    this.#job = job;
    this.#admission = new ReplicaAdmission(run.record, tools);
  }

  get preflightResult(): PreflightResult | undefined {
    return this.#admission.preflightResult;
  }

  /** Checks the replicas that are not checked yet. Throws a FatalFault when they would spoil the evaluation. */
  admitReplicas(servers: Servers): Promise<void> {
    const { pool } = servers;
    const receipts: Promise<void>[] = [];
    this.#admitting ??= this.#calling(pool, [this.#run.closed.signal], async (options) => {
      await untilAborted(pool.open(), options.waiting);
      const onAttempt: CallOptions["onAttempt"] = (attempt, seconds) => {
        options.onAttempt?.(attempt, seconds);
        if ("reply" in attempt) receipts.push(this.#record(pool, attempt.reply, seconds).catch(() => undefined));
      };
      await this.#admission.admit(servers, { ...options, onAttempt }).finally(() => Promise.all(receipts));
    }).finally(() => {
      this.#admitting = undefined;
    });
    return this.#admitting;
  }

  /** Resolves only once the reply is committed, so a crash repeats no more calls than there are slots. */
  async ask(turn: Turn, servers: Servers, schedule: Schedule): Promise<CallOutcome> {
    const { pool } = servers;
    const { pending } = turn;
    const tally = { ownFaults: 0, serverFaults: 0 };
    let called: Called | undefined;
    let request: ModelRequest;
    let since: number;
    do {
      if (pool.replicas.some((replica) => replica.isUp && !this.#admission.has(replica)))
        await this.admitReplicas(servers);
      try {
        request = await this.#load(turn);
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

    const reasoning = called.reply.reasoning?.slice(-REASONING_CHARACTERS_KEPT);
    const reply = { ...called.reply, reasoning, latencySeconds: Math.round(called.seconds * 1000) / 1000 };
    const flaw =
      eventBytes(reply.text) > EVENT_PAGE_BYTES
        ? "the reply is over 400 kB: lower maxTokens (--max-tokens)"
        : droppedFrames(this.preflightResult?.preflights ?? [], endpoint, request, reply);
    await this.#record(
      pool,
      reply,
      called.seconds,
      flaw ? undefined : { key: pending.key, checkpoint: this.#job.id, reply },
    );
    if (flaw) return this.#failed(`${endpoint}: ${flaw}`);
    return { reply, since, replica: pool.replicas.find(({ server }) => server.endpoint === endpoint) as Replica };
  }

  /** A frame that is lost or damaged, as after a power cut, is extracted again. */
  #load({ batch: { event }, call: asked, pending }: Turn): Promise<ModelRequest> {
    const { frames, restoreFrames, log } = this.#tools;
    const load = (): Promise<ModelRequest> =>
      loadRequest(event, asked, this.preflightResult as PreflightResult, frames);
    return load().catch(async (error: unknown) => {
      if (!(error instanceof MissingFrameError)) throw error;
      log.warn({ evaluation: event.evaluation.id }, "asking for a missing or damaged frame to be extracted again");
      const lost = { id: event.evaluation.id, clips: event.clips, messages: asked.messages, asMp4: Boolean(asked.mp4) };
      await withAnySignal([pending.unwanted.signal, this.#job.draining], (signal) =>
        retryOutages(() => restoreFrames(lost, { team: event.evaluation.team, signal }), signal),
      );
      return load();
    });
  }

  /** Undefined when the only replicas that are up have yet to be admitted. */
  #send(
    { batch, pending }: Turn,
    request: ModelRequest,
    pool: ReplicaPool,
    schedule: Schedule,
    tally: FaultTally,
  ): Promise<Called | undefined> {
    // A batch stays where its prefix is cached. A second call at once is the run's tail, and goes where there is room.
    const staysPut = batch.inFlight === 1;
    return this.#calling(pool, [pending.unwanted.signal], (options) =>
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
      withAnySignal([sending, draining, pool.closed, this.#run.failing.signal], (waiting) => {
        const beforeAttempt = (): Promise<void> => retryOutages(lease.confirm, waiting);
        return work({ sending, waiting, beforeAttempt, onAttempt: this.#tools.metrics.observe });
      }),
    );
  }

  async #record({ serving }: ReplicaPool, reply: Reply, seconds: number, keep?: Receipt["keep"]): Promise<void> {
    const { usage, failure } = this.#run.spending.add(reply, seconds, serving);
    if (failure) this.#run.fail(failure);
    await retryOutages(() => this.#tools.replies.save({ usage, keep }), this.#job.aborted);
  }

  #failed(failure: string): CallOutcome {
    this.#tools.log.warn({ evaluation: this.#run.evaluation.id, failure }, "a call failed");
    return { failure };
  }
}

/** Counts batches, not calls in flight: that count would miss every batch whose last reply is being committed. */
function leastTaken(replicas: Replica[], schedule: Schedule): string | undefined {
  return replicas
    .filter(({ hasRoom }) => hasRoom)
    .map(({ server }) => server.endpoint)
    .sort((a, b) => schedule.batchesAt(a) - schedule.batchesAt(b))[0];
}
