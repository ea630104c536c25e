import { paginate } from "../../core/collections.ts";
import { type ResolvedServing, resolveServing } from "../../core/serving.ts";
import type { Log } from "../../platform/log.ts";
import { outlastOutage } from "../../platform/outages.ts";
import { withAnySignal } from "../../platform/waiting.ts";
import type { Job } from "../../platform/work/dispatcher.ts";
import { publishWaiting } from "../../platform/work/faults.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../protos/topics.ts";
import type { CallTarget, EvaluationRevision } from "../../protos/types.ts";
import { type ModelAccess, ModelCaller } from "./model-caller.ts";
import { closeBatches, currentTarget, nextBatches, waitingEvaluations } from "./queue.ts";
import { type ReplyStore, replyKeys } from "./replies.ts";
import { Schedule, sameRevision, type Turn } from "./schedule.ts";
import type { GatewayStore } from "./tables.ts";

export const SERVICE = "inference-gateway";

/** Answers are published in bunches this far apart, so that progress shows without a transaction for each. */
const PUBLISH_MS = 250;
/** Batches in memory for each slot: one at work and one ready, so that a free slot never waits for the database. */
const BATCHES_PER_SLOT = 2;

export interface LaneTools extends ModelAccess {
  store: GatewayStore;
  replies: ReplyStore;
  worksOn(evaluation: string): boolean;
  log: Log;
}

/**
 * All calls to one checkpoint. One process holds its lease, so the checkpoint's concurrency is a true bound however
 * many gateways run.
 */
export class Lane {
  readonly #tools: LaneTools;
  readonly #job: Job;
  readonly #schedule = new Schedule();
  readonly #inFlight = new Set<Promise<void>>();
  #server: { target: CallTarget; serving: ResolvedServing; caller: ModelCaller } | undefined;
  #evaluations: EvaluationRevision[] = [];
  #publishedAt = 0;
  #fault: { error: unknown } | undefined;

  constructor(tools: LaneTools, job: Job) {
    this.#tools = tools;
    this.#job = job;
  }

  get #halted(): boolean {
    return this.#fault !== undefined || this.#job.draining.aborted;
  }

  /** Returns when the checkpoint's queue is empty, or the process is stopping. */
  async run(): Promise<void> {
    try {
      while (!this.#halted) {
        await this.#publish();
        await this.#refill();
        if (this.#schedule.isEmpty) break;
        this.#fillSlots();
        await this.#job.bell.wait(PUBLISH_MS);
      }
    } catch (error) {
      this.#fault ??= { error };
    }
    // Replies that are on their way have been paid for.
    while (this.#inFlight.size > 0) await Promise.race(this.#inFlight);
    if (this.#fault) throw this.#fault.error;
    await this.#publish();
  }

  async #refill(): Promise<void> {
    const { store, replies, worksOn } = this.#tools;
    const target = await currentTarget(store.db, this.#job.id);
    if (this.#server?.target.version !== target.version) {
      const serving = resolveServing(target.serving);
      this.#server = { target, serving, caller: new ModelCaller(target.team, serving, this.#tools) };
    }
    const waiting = (await waitingEvaluations(store.db, this.#job.id)).filter(({ id }) => worksOn(id));
    this.#schedule.keepOnly(waiting);
    await this.#greet(waiting);

    for (const evaluation of waiting) {
      const open = this.#schedule.openBatches(evaluation).map(({ event }) => event.number);
      const room = this.#server.serving.concurrency * BATCHES_PER_SLOT - open.length;
      if (room <= 0) continue;
      const batches = (await nextBatches(store.db, evaluation, open, room)).map((event) => {
        const keys = replyKeys(event, target);
        return { keys, admit: this.#schedule.open(event, keys) };
      });
      if (batches.length === 0) continue;
      const stored = await replies.find(batches.flatMap(({ keys }) => keys));
      for (const { admit } of batches) admit(stored);
    }
    if (this.#schedule.hasFinishedBatch) this.#job.bell.ring();
  }

  /** Withdraws what an earlier holder of the lane may have said was holding these evaluations up. */
  async #greet(waiting: EvaluationRevision[]): Promise<void> {
    const fresh = waiting.filter((one) => !this.#evaluations.some((known) => sameRevision(known, one)));
    this.#evaluations = waiting;
    if (fresh.length === 0) return;
    await this.#tools.store.transaction(async (_db, publish) => {
      for (const evaluation of fresh) publishWaiting(publish, SERVICE, evaluation);
    }, this.#job.lease);
  }

  #fillSlots(): void {
    while (this.#server && !this.#halted && this.#inFlight.size < this.#server.serving.concurrency) {
      const turn = this.#schedule.next();
      if (!turn) return;
      const call: Promise<void> = this.#buy(turn, this.#server.target, this.#server.caller)
        .catch((error: unknown) => {
          if (!turn.purchase.unwanted.signal.aborted && !this.#job.draining.aborted) this.#fault ??= { error };
        })
        .finally(() => {
          this.#inFlight.delete(call);
          this.#fillSlots();
          if (this.#halted || this.#schedule.hasFinishedBatch) this.#job.bell.ring();
        });
      this.#inFlight.add(call);
    }
  }

  /** The slot stays taken until the reply is committed, so a crash repeats no more calls than there are slots. */
  async #buy(turn: Turn, target: CallTarget, caller: ModelCaller): Promise<void> {
    const { lease, draining, aborted } = this.#job;
    const { evaluation } = turn.batch.event;
    const beforeAttempt = async (): Promise<void> => {
      draining.throwIfAborted();
      await outlastOutage(lease.confirm, draining);
    };
    const result = await withAnySignal([turn.purchase.unwanted.signal, aborted], (signal) =>
      caller.call(turn, beforeAttempt, signal),
    );
    if ("reply" in result) {
      await outlastOutage(() => this.#tools.replies.save(turn.purchase.key, target, result.reply), aborted);
    } else {
      this.#tools.log.warn({ evaluation: evaluation.id, failure: result.failure }, "a call failed");
    }
    this.#schedule.finish(turn, result);
  }

  async #publish(): Promise<void> {
    const due = this.#halted || this.#schedule.hasFinishedBatch || performance.now() - this.#publishedAt >= PUBLISH_MS;
    const harvests = due ? this.#schedule.harvest() : [];
    if (harvests.length === 0) return;
    this.#publishedAt = performance.now();
    await this.#tools.store.transaction(async (db, publish) => {
      for (const { evaluation, recipient, answers, finished } of harvests) {
        await closeBatches(db, evaluation, finished);
        for (const page of paginate(answers, EVENT_PAGE_BYTES, eventBytes)) {
          publish("calls.answered", { evaluation, recipient, answers: page });
        }
      }
    }, this.#job.lease);
  }
}
