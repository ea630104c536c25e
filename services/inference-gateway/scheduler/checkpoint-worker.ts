import { parseAuxiliaryId } from "../../../core/evaluation/model-roles.ts";
import { retryOutages } from "../../../platform/base/outages.ts";
import { poll } from "../../../platform/base/poll.ts";
import type { Job } from "../../../platform/jobs/dispatcher.ts";
import { Samples } from "../identity/samples.ts";
import { nextBatches, recordPreflightResult, type WaitingEvaluation, waitingEvaluations } from "../queue/queue.ts";
import { replyKeys } from "../queue/response-cache.ts";
import { costOfOthers } from "../queue/usage.ts";
import { FatalFault } from "../routing/pool.ts";
import type { Connect } from "../servers/endpoint-check.ts";
import type { PreflightResult } from "../tables.ts";
import { type CheckpointServers, followTarget } from "./checkpoint-servers.ts";
import { EvaluationRun } from "./evaluation-run.ts";
import { findFailures, saveFailure } from "./failures.ts";
import { type CallerTools, type CallOutcome, ModelCaller } from "./model-caller.ts";
import { publishProgress } from "./progress.ts";
import type { Servers } from "./replica-admission.ts";
import { Schedule, sameRevision, type Turn } from "./schedule.ts";

/** Batches in memory for each slot: one at work and one ready, so that a free slot never waits for the database. */
const BATCHES_PER_SLOT = 2;
/** After this long without a new batch, idle slots matter more than the prefix cache. */
const QUEUE_DRY_MS = 1000;

export interface WorkerTools extends Omit<CallerTools, "samples" | "savePreflightResult"> {
  connect: Connect;
  worksOn(evaluation: string): boolean;
  /** The end of a launched server's log, to show why it stopped answering. */
  logEnding?(): Promise<string>;
}

interface OpenRun {
  run: EvaluationRun;
  caller: ModelCaller;
}

/**
 * All calls to one checkpoint. One process holds its lease, so the checkpoint's concurrency is a true bound however
 * many gateways run.
 */
export class CheckpointWorker {
  readonly #tools: WorkerTools & CallerTools;
  readonly #job: Job;
  readonly #schedule = new Schedule();
  readonly #runs = new Map<string, OpenRun>();
  readonly #tasks = new Set<Promise<void>>();
  #servers: CheckpointServers | undefined;
  #slotsTaken = 0;
  #publishedAt = 0;
  #fault: { error: unknown } | undefined;

  constructor(tools: WorkerTools, job: Job) {
    this.#tools = {
      ...tools,
      samples: new Samples(tools.store, job.id),
      savePreflightResult: (record, preflightResult) =>
        tools.store.transaction((db) => recordPreflightResult(db, record, preflightResult), job.lease),
    };
    this.#job = job;
  }

  get #halted(): boolean {
    return this.#fault !== undefined || this.#job.draining.aborted;
  }

  /**
   * Whether to replace spent batches now, instead of when the next answers are published. True when half of the spare
   * batches are used up, or nothing is left to send.
   */
  get #isRunningLow(): boolean {
    const { spentBatches: spent, finishedBatches: finished } = this.#schedule;
    if (this.#slotsTaken === 0) return spent + finished > 0;
    return spent > 0 && 2 * spent >= (this.#servers?.pool.serving.concurrency ?? 0);
  }

  /** Returns when the checkpoint's queue is empty, or the process is stopping. */
  async run(): Promise<void> {
    try {
      const { timing, draining, notifier } = this.#job;
      for await (const _ of poll(timing.publishMs, draining, notifier)) {
        if (this.#halted) break;
        await retryOutages(() => this.#refresh(), draining);
        if (this.#runs.size === 0) break;
        this.#fillSlots();
        if (this.#isRunningLow) notifier.notify();
      }
    } catch (error) {
      this.#fault ??= { error };
    }
    // Calls that wait for a server end here. Calls in flight may finish, since they already cost money.
    if (this.#fault) this.#servers?.pool.close();
    this.#servers?.verifier.checkNow();
    while (this.#tasks.size > 0) await Promise.race(this.#tasks);
    this.#servers?.pool.close();
    if (this.#fault) throw this.#fault.error;
    await this.#publish();
    await this.#tools.samples.save();
  }

  /** Publishes what has been answered, and reads what is waiting. */
  async #refresh(): Promise<void> {
    const { store, worksOn } = this.#tools;
    await this.#publish();
    await this.#tools.samples.save();
    const waiting = (await waitingEvaluations(store.db, this.#job.id)).filter(({ id }) => worksOn(id));
    this.#keepRuns(waiting);
    if (waiting.length === 0) return;
    const withoutDefaultKey = waiting.every(({ id, terms }) => parseAuxiliaryId(id).role && !terms.sharesModelKey);
    const servers = await followTarget(this.#tools, this.#job, this.#servers, withoutDefaultKey);
    this.#servers = servers;
    for (const { run, caller } of this.#runs.values()) {
      if (run.spending.cap !== null) run.spending.learnCostOfOthers(await costOfOthers(store.db, run.record));
      if (run.isAdmitted) await this.#loadBatches(run, caller.preflightResult as PreflightResult, servers);
      else if (run.busy === 0 && run.maySpend) this.#admit({ run, caller }, servers);
    }
  }

  #keepRuns(waiting: WaitingEvaluation[]): void {
    this.#schedule.keepOnly(waiting);
    for (const [id, { run }] of this.#runs) {
      if (waiting.some((record) => sameRevision(record, run.evaluation))) continue;
      run.closed.abort();
      this.#runs.delete(id);
    }
    for (const record of waiting) (this.#runs.get(record.id) ?? this.#open(record)).run.update(record);
  }

  #open(record: WaitingEvaluation): OpenRun {
    const run = new EvaluationRun(record, () => [...this.#runs.values()].map((open) => open.run.spending));
    const opened = { run, caller: new ModelCaller(run, this.#tools, this.#job) };
    this.#runs.set(record.id, opened);
    this.#tools.log.info({ evaluation: record.id }, "began an evaluation's calls");
    return opened;
  }

  async #loadBatches(run: EvaluationRun, preflightResult: PreflightResult, { target, pool }: Servers): Promise<void> {
    const { store, replies } = this.#tools;
    const { evaluation } = run;
    const open = this.#schedule.openBatches(evaluation).map(({ event }) => event.number);
    const room = pool.serving.concurrency * BATCHES_PER_SLOT - this.#schedule.makeRoom(evaluation);
    const batches = (room > 0 ? await nextBatches(store.db, evaluation, open, room) : []).map((event) => {
      const keys = replyKeys(event, target, preflightResult);
      return { keys, admit: this.#schedule.open(event, keys) };
    });
    if (batches.length > 0) run.loadTime = performance.now();
    // A running build may be slightly behind the checkpoint worker.
    if (room > 0) run.expectsBatches = performance.now() - run.loadTime < QUEUE_DRY_MS;
    if (batches.length === 0) return;
    const wanted = batches.flatMap(({ keys }) => keys);
    const find = () => Promise.all([replies.find(wanted), findFailures(store, evaluation, wanted)]);
    const [stored, failed] = await retryOutages(find, this.#job.draining);
    for (const { admit } of batches) admit(stored, failed);
  }

  #admit({ run, caller }: OpenRun, servers: Servers): void {
    this.#start(run, [servers.pool.closed, run.closed.signal], async () => {
      await caller.admitReplicas(servers);
      run.isAdmitted = true;
      this.#job.notifier.notify();
    });
  }

  #fillSlots(): void {
    const servers = this.#servers;
    while (servers && !this.#halted && this.#slotsTaken < servers.pool.serving.concurrency) {
      const turn = this.#schedule.next((id) => this.#runs.get(id)?.run);
      if (!turn) break;
      const opened = this.#runs.get(turn.batch.event.evaluation.id) as OpenRun;
      this.#takeSlots(1);
      this.#start(opened.run, [servers.pool.closed, turn.pending.unwanted.signal], () =>
        this.#answer(turn, opened, servers).catch((error: unknown) => {
          this.#schedule.giveBack(turn);
          throw error;
        }),
      );
    }
    if (this.#slotsTaken === 0) servers?.verifier.checkNow();
  }

  async #answer(turn: Turn, { run, caller }: OpenRun, servers: CheckpointServers): Promise<void> {
    const { batch, pending, call } = turn;
    let outcome: CallOutcome;
    try {
      outcome = await caller.ask(turn, servers, this.#schedule);
      if ("failure" in outcome) await saveFailure(this.#tools.store, turn, outcome.failure, this.#job);
    } finally {
      this.#takeSlots(-1);
    }
    if ("failure" in outcome) return this.#schedule.finish(turn, outcome);

    const verified = servers.verifier.verify(outcome.replica, pending.key, outcome.since);
    this.#schedule.end(turn);
    this.#goOn(run);
    if (!(await verified)) return this.#schedule.giveBack(turn);
    this.#tools.samples.offer(pending.key, batch.event, call);
    this.#schedule.finish(turn, { reply: outcome.reply });
  }

  #goOn(run: EvaluationRun): void {
    this.#fillSlots();
    if (this.#halted || !run.maySpend || this.#isRunningLow) this.#job.notifier.notify();
  }

  #takeSlots(count: number): void {
    this.#slotsTaken += count;
    this.#tools.metrics.callsInFlight.inc(count);
  }

  /** Runs work alongside the worker's loop. Errors are ignored once one of the signals has aborted the work. */
  #start(run: EvaluationRun, calledOff: AbortSignal[], work: () => Promise<void>): void {
    run.busy += 1;
    const task: Promise<void> = work()
      .catch(async (error: unknown) => {
        if ([...calledOff, run.failing.signal, this.#job.draining].some(({ aborted }) => aborted)) return;
        const log = error instanceof FatalFault && error.reason === "OUTAGE" && (await this.#tools.logEnding?.());
        if (error instanceof FatalFault) run.fail({ reason: error.reason, message: error.message + (log || "") });
        else this.#fault ??= { error };
      })
      .finally(() => {
        run.busy -= 1;
        this.#tasks.delete(task);
        this.#goOn(run);
      });
    this.#tasks.add(task);
  }

  async #publish(): Promise<void> {
    const runs = [...this.#runs.values()].map(({ run }) => run);
    const isUrgent = this.#halted || this.#isRunningLow || runs.some(({ hasEnded }) => hasEnded);
    if (!isUrgent && performance.now() - this.#publishedAt < this.#job.timing.publishMs) return;
    this.#publishedAt = performance.now();
    const answers = this.#schedule
      .flush()
      .map((ready) => ({ ...ready, preflightResult: this.#runs.get(ready.evaluation.id)?.caller.preflightResult }));
    await publishProgress(this.#tools.store, this.#job, { runs, answers, blocker: this.#servers?.pool.blocker });
  }
}
