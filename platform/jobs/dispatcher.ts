import { setMaxListeners } from "node:events";
import { backoffMs, pause } from "../../core/base/retry.ts";
import { isOutage } from "../base/outages.ts";
import { Notifier, poll } from "../base/poll.ts";
import type { Timing } from "../base/timing.ts";
import { type Lease, LeaseLostError, type Leases } from "../database/leases.ts";
import type { Log } from "../observability/log.ts";
import type { Instruments } from "../observability/metrics.ts";
import { ReplicaSet } from "./replica-set.ts";

export interface Job {
  id: string;
  lease: Lease;
  timing: Timing;
  /** Notified whenever the service has handled an event. */
  notifier: Notifier;
  /** The process is stopping, or another is to take the job: start nothing new, save what is done, and return. */
  draining: AbortSignal;
  /** The time for draining is over: drop what is in flight. */
  aborted: AbortSignal;
}

/** A kind of recorded work. A job runs in one process at a time, and again later if it ends unfinished. */
export interface Worker {
  name: string;
  /** Jobs at once in one process. */
  capacity: number;
  /** The ids of all jobs that have work left, oldest first. */
  pending(): Promise<string[]>;
  run(job: Job): Promise<void>;
  /** Tells the job's evaluations what blocks them or, when `fatal`, that the error is permanent. */
  onFault(id: string, error: unknown, fatal: boolean): Promise<void>;
}

const LONGEST_FAULT_WAIT_MS = 5000;
const FAULTS_BEFORE_FATAL = 5;

interface RunningJob {
  notifier: Notifier;
  drain: AbortController;
  ended: Promise<void>;
}

/** Leases this process's share of a worker's pending jobs, and runs them. */
export class Dispatcher {
  readonly #worker: Worker;
  readonly #leases: Leases;
  readonly #replicas: ReplicaSet;
  readonly #log: Log;
  readonly #faultCount: { inc(by?: number): void };
  readonly #runningCount: { set(jobs: number): void };
  readonly #notifier = new Notifier();
  readonly #aborted = new AbortController();
  readonly #running = new Map<string, RunningJob>();
  readonly #faults = new Map<string, number>();
  readonly #timing: Timing;
  readonly #stopping = new AbortController();
  #polling: Promise<void> | undefined;

  constructor(worker: Worker, leases: Leases, log: Log, { jobFaults, jobsRunning }: Instruments, timing: Timing) {
    this.#timing = timing;
    this.#worker = worker;
    this.#faultCount = jobFaults.labels(worker.name);
    this.#faultCount.inc(0);
    this.#runningCount = jobsRunning.labels(worker.name);
    this.#runningCount.set(0);
    this.#leases = leases;
    this.#replicas = new ReplicaSet(worker.name, leases);
    this.#log = log.child({ worker: worker.name });
    setMaxListeners(0, this.#aborted.signal);
  }

  start(): void {
    this.#polling = this.#poll();
  }

  wake(): void {
    this.#notifier.notify();
    for (const { notifier } of this.#running.values()) notifier.notify();
  }

  async stop(graceMs: number): Promise<void> {
    this.#stopping.abort();
    for (const { drain } of this.#running.values()) drain.abort();
    this.wake();
    const deadline = setTimeout(() => this.#aborted.abort(), graceMs);
    await this.#polling;
    await this.#replicas.leave().catch(this.#leftToExpire);
    await Promise.all([...this.#running.values()].map(({ ended }) => ended));
    clearTimeout(deadline);
  }

  async #poll(): Promise<void> {
    for await (const _ of poll(this.#timing.pollMs, this.#stopping.signal, this.#notifier)) {
      await this.#claimPending().catch((error) => this.#log.warn({ err: error }, "cannot poll for work"));
    }
  }

  async #claimPending(): Promise<void> {
    await this.#replicas.attend();
    const pending = await this.#worker.pending();
    const share = await this.#replicas.shareOf(pending.length);
    const waiting = new Set(pending);
    const kept = [...this.#running].filter(([id, { drain }]) => waiting.has(id) && !drain.signal.aborted);
    // Jobs last for hours, so a replica that joins would otherwise get none.
    for (const [id, { drain, notifier }] of kept.slice(share)) {
      this.#log.info({ job: id }, "handing a job to another replica");
      drain.abort();
      notifier.notify();
    }
    let room = Math.min(share - kept.length, this.#worker.capacity - this.#running.size);
    for (const id of pending) {
      if (room <= 0 || this.#stopping.signal.aborted) return;
      const lease = this.#running.has(id) ? undefined : await this.#leases.claim(`${this.#worker.name}:${id}`);
      if (!lease) continue;
      this.#begin(id, lease);
      room -= 1;
    }
  }

  #begin(id: string, lease: Lease): void {
    const [notifier, drain] = [new Notifier(), new AbortController()];
    setMaxListeners(0, drain.signal);
    if (this.#stopping.signal.aborted) drain.abort();
    const ended = this.#run({
      id,
      lease,
      notifier,
      timing: this.#timing,
      draining: drain.signal,
      aborted: this.#aborted.signal,
    }).finally(() => {
      this.#running.delete(id);
      this.#runningCount.set(this.#running.size);
      this.#notifier.notify();
    });
    this.#running.set(id, { notifier, drain, ended });
    this.#runningCount.set(this.#running.size);
  }

  async #run(job: Job): Promise<void> {
    const log = this.#log.child({ job: job.id });
    try {
      await this.#worker.run(job);
      this.#faults.delete(job.id);
    } catch (error) {
      if (error instanceof LeaseLostError) log.warn(error.message);
      else if (!job.draining.aborted) await this.#recover(job, error, log);
    }
    await job.lease.release().catch(this.#leftToExpire);
  }

  #leftToExpire = (error: unknown): void => this.#log.warn({ err: error }, "left a lease to expire");

  async #recover({ id, lease, draining }: Job, error: unknown, log: Log): Promise<void> {
    const faults = (this.#faults.get(id) ?? 0) + (isOutage(error) ? 0 : 1);
    const fatal = faults >= FAULTS_BEFORE_FATAL;
    if (fatal) this.#faults.delete(id);
    else this.#faults.set(id, faults);
    this.#faultCount.inc();
    log.error({ err: error, fatal }, "a job failed");
    // Reports only while the lease is held: once another process has the job, nobody would clear this blocker.
    await lease
      .confirm()
      .then(() => this.#worker.onFault(id, error, fatal))
      .catch((cause) => log.warn({ err: cause }, "cannot report a fault"));
    await pause(backoffMs(faults + 1, { ...this.#timing.retry, longestMs: LONGEST_FAULT_WAIT_MS }), draining);
  }
}
