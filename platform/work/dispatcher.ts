import { setMaxListeners } from "node:events";
import type { Log } from "../log.ts";
import type { Instruments } from "../metrics.ts";
import { isOutage } from "../outages.ts";
import { backoffMs, Doorbell, pause } from "../waiting.ts";
import { type Lease, LeaseLostError, type Leases } from "./leases.ts";

export interface Job {
  id: string;
  lease: Lease;
  /** Rung whenever the service has handled an event. */
  bell: Doorbell;
  /** The process is stopping: start nothing new, save what is done, and return. */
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
  /** Tells the job's evaluations what holds them up or, when `fatal`, that it will not pass. */
  onFault(id: string, error: unknown, fatal: boolean): Promise<void>;
}

const POLL_MS = 1000;
const FAULTS_BEFORE_FATAL = 5;

/** Leases a worker's pending jobs and runs them. */
export class Dispatcher {
  readonly #worker: Worker;
  readonly #leases: Leases;
  readonly #log: Log;
  readonly #faultCount: { inc(by?: number): void };
  readonly #bell = new Doorbell();
  readonly #draining = new AbortController();
  readonly #aborted = new AbortController();
  readonly #running = new Map<string, { bell: Doorbell; ended: Promise<void> }>();
  readonly #faults = new Map<string, number>();
  #looking: Promise<void> | undefined;

  constructor(worker: Worker, leases: Leases, log: Log, { jobFaults }: Instruments) {
    this.#worker = worker;
    this.#faultCount = jobFaults.labels(worker.name);
    this.#faultCount.inc(0);
    this.#leases = leases;
    this.#log = log.child({ worker: worker.name });
    setMaxListeners(0, this.#draining.signal, this.#aborted.signal);
  }

  start(): void {
    this.#looking = this.#look();
  }

  wake(): void {
    this.#bell.ring();
    for (const { bell } of this.#running.values()) bell.ring();
  }

  async stop(graceMs: number): Promise<void> {
    this.#draining.abort();
    this.wake();
    const deadline = setTimeout(() => this.#aborted.abort(), graceMs);
    await this.#looking;
    await Promise.all([...this.#running.values()].map(({ ended }) => ended));
    clearTimeout(deadline);
  }

  async #look(): Promise<void> {
    while (!this.#draining.signal.aborted) {
      await this.#claimPending().catch((error) => this.#log.warn({ err: error }, "cannot look for work"));
      await this.#bell.wait(POLL_MS);
    }
  }

  async #claimPending(): Promise<void> {
    for (const id of await this.#worker.pending()) {
      if (this.#running.size >= this.#worker.capacity || this.#draining.signal.aborted) return;
      if (this.#running.has(id)) continue;
      const lease = await this.#leases.claim(`${this.#worker.name}:${id}`);
      if (!lease) continue;
      const bell = new Doorbell();
      const job = { id, lease, bell, draining: this.#draining.signal, aborted: this.#aborted.signal };
      const ended = this.#run(job).finally(() => {
        this.#running.delete(id);
        this.#bell.ring();
      });
      this.#running.set(id, { bell, ended });
    }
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
    await job.lease.release().catch((error) => log.warn({ err: error }, "left a lease to expire"));
  }

  async #recover({ id, draining }: Job, error: unknown, log: Log): Promise<void> {
    const faults = (this.#faults.get(id) ?? 0) + (isOutage(error) ? 0 : 1);
    const fatal = faults >= FAULTS_BEFORE_FATAL;
    if (fatal) this.#faults.delete(id);
    else this.#faults.set(id, faults);
    this.#faultCount.inc();
    log.error({ err: error, fatal }, "a job failed");
    await this.#worker.onFault(id, error, fatal).catch((cause) => log.warn({ err: cause }, "cannot report a fault"));
    await pause(backoffMs(faults + 1, 500, 5000), draining);
  }
}
