import { paginate } from "../../../core/base/collections.ts";
import { parseErrand } from "../../../core/evaluation/model-roles.ts";
import { resolveServing } from "../../../core/evaluation/serving/serving.ts";
import { outlastOutage } from "../../../platform/base/outages.ts";
import { untilAborted } from "../../../platform/base/waiting.ts";
import type { Job } from "../../../platform/jobs/dispatcher.ts";
import { publishWaiting } from "../../../platform/jobs/faults.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import { Samples } from "../identity/samples.ts";
import { ReplyVerifier } from "../identity/verifier.ts";
import {
  closeBatches,
  currentTarget,
  nextBatches,
  pauseEvaluation,
  recordClearance,
  stopEvaluation,
  type WaitingEvaluation,
  waitingEvaluations,
} from "../queue/queue.ts";
import { replyKeys } from "../queue/response-cache.ts";
import { costOfOthers } from "../queue/usage.ts";
import { FatalFault, ReplicaPool } from "../routing/pool.ts";
import type { Connect } from "../servers/endpoint-check.ts";
import type { Clearance } from "../tables.ts";
import { Account, type AccountTools, type Bought } from "./evaluation-run.ts";
import { findFailures, saveFailure } from "./failures.ts";
import type { Servers } from "./replica-admission.ts";
import { Schedule, sameRevision, type Turn } from "./schedule.ts";

export const SERVICE = "inference-gateway";

/** Answers are published in bunches this far apart, so that progress shows without a transaction for each. */
const PUBLISH_MS = 250;
/** Batches in memory for each slot: one at work and one ready, so that a free slot never waits for the database. */
const BATCHES_PER_SLOT = 2;
/** After this long without a new batch, idle slots matter more than the prefix cache. */
const QUEUE_DRY_MS = 1000;
const PREFLIGHT = "the preflight checks of the model server";

export interface LaneTools extends Omit<AccountTools, "samples" | "saveClearance"> {
  connect: Connect;
  worksOn(evaluation: string): boolean;
  /** Of a launched server, to show why it stopped answering. */
  logEnding?(): Promise<string>;
}

/**
 * All calls to one checkpoint. One process holds its lease, so the checkpoint's concurrency is a true bound however
 * many gateways run.
 */
export class Lane {
  readonly #tools: LaneTools & AccountTools;
  readonly #job: Job;
  readonly #schedule = new Schedule();
  readonly #accounts = new Map<string, Account>();
  readonly #tasks = new Set<Promise<void>>();
  #servers: (Servers & { verifier: ReplyVerifier; withoutDefaultKey: boolean }) | undefined;
  #slotsTaken = 0;
  #publishedAt = 0;
  #fault: { error: unknown } | undefined;

  constructor(tools: LaneTools, job: Job) {
    this.#tools = {
      ...tools,
      samples: new Samples(tools.store, job.id),
      saveClearance: (record, clearance) =>
        tools.store.transaction((db) => recordClearance(db, record, clearance), job.lease),
    };
    this.#job = job;
  }

  get #halted(): boolean {
    return this.#fault !== undefined || this.#job.draining.aborted;
  }

  /**
   * Whether spent batches should make room now, and not with the next answers that are published: half of the
   * spare ones are used up, or nothing is left to send.
   */
  get #isRunningLow(): boolean {
    const { spentBatches: spent, finishedBatches: finished } = this.#schedule;
    if (this.#slotsTaken === 0) return spent + finished > 0;
    return spent > 0 && 2 * spent >= (this.#servers?.pool.serving.concurrency ?? 0);
  }

  /** Returns when the checkpoint's queue is empty, or the process is stopping. */
  async run(): Promise<void> {
    try {
      while (!this.#halted) {
        await outlastOutage(() => this.#turnOver(), this.#job.draining);
        if (this.#accounts.size === 0) break;
        this.#fillSlots();
        if (!this.#isRunningLow) await this.#job.bell.wait(PUBLISH_MS);
      }
    } catch (error) {
      this.#fault ??= { error };
    }
    // Calls that wait for a server end here, while replies that are on their way have been paid for.
    if (this.#fault) this.#servers?.pool.close();
    this.#servers?.verifier.checkNow();
    while (this.#tasks.size > 0) await Promise.race(this.#tasks);
    this.#servers?.pool.close();
    if (this.#fault) throw this.#fault.error;
    await this.#publish();
    await this.#tools.samples.save();
  }

  async #turnOver(): Promise<void> {
    const { store, worksOn } = this.#tools;
    await this.#publish();
    await this.#tools.samples.save();
    const waiting = (await waitingEvaluations(store.db, this.#job.id)).filter(({ id }) => worksOn(id));
    this.#keepAccounts(waiting);
    if (waiting.length === 0) return;
    const servers = await this.#followTarget(
      waiting.every(({ id, terms }) => parseErrand(id).errand && !terms.sharesModelKey),
    );
    for (const account of this.#accounts.values()) {
      if (account.cap !== null) account.costOfOthers = await costOfOthers(store.db, account.evaluation.id);
      if (account.isCleared) await this.#loadBatches(account, account.clearance as Clearance, servers);
      else if (account.busy === 0 && account.maySpend) this.#clear(account, servers);
    }
  }

  async #followTarget(withoutDefaultKey: boolean): Promise<Servers> {
    const { store, replies, connect } = this.#tools;
    const { target, identity } = await currentTarget(store.db, this.#job.id);
    const current = this.#servers;
    if (current?.target.version === target.version && current.withoutDefaultKey === withoutDefaultKey) return current;

    const left = current ? [] : await replies.unverified(this.#job.id);
    const serving = resolveServing(target.serving);
    const servers = connect(target.team, serving, withoutDefaultKey);
    const pool = new ReplicaPool(servers, serving, identity ?? undefined, this.#job.aborted);
    const settle = (keys: string[], areOwn: boolean): Promise<void> =>
      outlastOutage(() => replies.settle(keys, areOwn), this.#job.aborted);
    current?.pool.close();
    const verifier = new ReplyVerifier(settle, 1000 * (serving.outageSeconds + serving.timeoutSeconds));
    this.#servers = { target, pool, verifier, withoutDefaultKey };
    const opened = pool.open();
    if (left.length > 0) {
      await untilAborted(opened, this.#job.draining);
      await settle(
        left,
        pool.replicas.every(({ fault }) => fault?.kind !== "permanent"),
      );
    }
    return this.#servers;
  }

  #keepAccounts(waiting: WaitingEvaluation[]): void {
    this.#schedule.keepOnly(waiting);
    for (const [id, { evaluation, closed }] of this.#accounts) {
      if (waiting.some((record) => sameRevision(record, evaluation))) continue;
      closed.abort();
      this.#accounts.delete(id);
    }
    for (const record of waiting) {
      const account = this.#accounts.get(record.id) ?? new Account(record, this.#tools, this.#job);
      account.record = record;
      this.#accounts.set(record.id, account);
    }
  }

  async #loadBatches(account: Account, clearance: Clearance, { target, pool }: Servers): Promise<void> {
    const { store, replies } = this.#tools;
    const { evaluation } = account;
    const open = this.#schedule.openBatches(evaluation).map(({ event }) => event.number);
    const room = pool.serving.concurrency * BATCHES_PER_SLOT - this.#schedule.makeRoom(evaluation);
    const batches = (room > 0 ? await nextBatches(store.db, evaluation, open, room) : []).map((event) => {
      const keys = replyKeys(event, target, clearance);
      return { keys, admit: this.#schedule.open(event, keys) };
    });
    if (batches.length > 0) account.loadTime = performance.now();
    // A builder that is still at work may be a moment behind the lane.
    if (room > 0) account.expectsBatches = performance.now() - account.loadTime < QUEUE_DRY_MS;
    if (batches.length === 0) return;
    const wanted = batches.flatMap(({ keys }) => keys);
    const find = () => Promise.all([replies.find(wanted), findFailures(store, evaluation, wanted)]);
    const [stored, failed] = await outlastOutage(find, this.#job.draining);
    for (const { admit } of batches) admit(stored, failed);
  }

  #clear(account: Account, servers: Servers): void {
    this.#start(account, [servers.pool.closed, account.closed.signal], async () => {
      await account.admitReplicas(servers);
      account.isCleared = true;
      this.#job.bell.ring();
    });
  }

  #fillSlots(): void {
    const servers = this.#servers;
    while (servers && !this.#halted && this.#slotsTaken < servers.pool.serving.concurrency) {
      const turn = this.#schedule.next((id) => this.#accounts.get(id));
      if (!turn) break;
      const account = this.#accounts.get(turn.batch.event.evaluation.id) as Account;
      this.#takeSlots(1);
      this.#start(account, [servers.pool.closed, turn.purchase.unwanted.signal], () =>
        this.#answer(turn, account, servers).catch((error: unknown) => {
          this.#schedule.giveBack(turn);
          throw error;
        }),
      );
    }
    if (this.#slotsTaken === 0) servers?.verifier.checkNow();
  }

  async #answer(turn: Turn, account: Account, servers: Servers & { verifier: ReplyVerifier }): Promise<void> {
    const { batch, purchase, call } = turn;
    let bought: Bought;
    try {
      bought = await account.buy(turn, servers, this.#schedule);
      if ("failure" in bought) await saveFailure(this.#tools.store, turn, bought.failure, this.#job);
    } finally {
      this.#takeSlots(-1);
    }
    if ("failure" in bought) return this.#schedule.finish(turn, bought);

    const verified = servers.verifier.verify(bought.replica, purchase.key, bought.since);
    this.#schedule.end(turn);
    this.#goOn(account);
    if (!(await verified)) return this.#schedule.giveBack(turn);
    this.#tools.samples.offer(purchase.key, batch.event, call);
    this.#schedule.finish(turn, { reply: bought.reply });
  }

  #goOn(account: Account): void {
    this.#fillSlots();
    if (this.#halted || !account.maySpend || this.#isRunningLow) this.#job.bell.ring();
  }

  #takeSlots(count: number): void {
    this.#slotsTaken += count;
    this.#tools.metrics.callsInFlight.inc(count);
  }

  /** Runs work beside the lane's loop. An error is no fault once one of the signals has called the work off. */
  #start(account: Account, calledOff: AbortSignal[], work: () => Promise<void>): void {
    account.busy += 1;
    const task: Promise<void> = work()
      .catch(async (error: unknown) => {
        if ([...calledOff, account.failing.signal, this.#job.draining].some(({ aborted }) => aborted)) return;
        const log = error instanceof FatalFault && error.reason === "OUTAGE" && (await this.#tools.logEnding?.());
        if (error instanceof FatalFault) account.fail({ reason: error.reason, message: error.message + (log || "") });
        else this.#fault ??= { error };
      })
      .finally(() => {
        account.busy -= 1;
        this.#tasks.delete(task);
        this.#goOn(account);
      });
    this.#tasks.add(task);
  }

  /** Tells the other services what has happened since the last time: answers, holdups, pauses and fatal faults. */
  async #publish(): Promise<void> {
    const accounts = [...this.#accounts.values()];
    const ended = accounts.filter(({ hasEnded }) => hasEnded);
    const urgent = this.#halted || ended.length > 0 || this.#isRunningLow;
    if (!urgent && performance.now() - this.#publishedAt < PUBLISH_MS) return;
    this.#publishedAt = performance.now();
    const harvests = this.#schedule.harvest();
    const holdups = accounts
      .map((account) => ({
        account,
        holdup: this.#servers?.pool.holdup ?? (account.isCleared ? undefined : PREFLIGHT),
      }))
      .filter(({ account, holdup }) => holdup !== account.announced);
    if (harvests.length + ended.length + holdups.length === 0) return;

    const commit = (): Promise<void> =>
      this.#tools.store.transaction(async (db, publish) => {
        for (const { evaluation, recipient, answers, finished } of harvests) {
          const { warnings = [], server, summary: preflight } = this.#accounts.get(evaluation.id)?.clearance ?? {};
          await closeBatches(db, evaluation, finished);
          for (const page of paginate(answers, EVENT_PAGE_BYTES, eventBytes)) {
            publish("calls.answered", { evaluation, recipient, answers: page, warnings, server, preflight });
          }
        }
        for (const { account, holdup } of holdups) publishWaiting(publish, SERVICE, account.evaluation, holdup);
        for (const { evaluation, failure, record } of ended) {
          if (failure) {
            await stopEvaluation(db, evaluation);
            publish("evaluation.failed", { evaluation, cause: failure });
          } else if (await pauseEvaluation(db, record)) {
            publish("evaluation.paused", { evaluation, capVersion: record.capVersion });
          }
        }
      }, this.#job.lease);
    await outlastOutage(commit, this.#job.aborted);
    for (const { account, holdup } of holdups) account.announced = holdup;
  }
}
