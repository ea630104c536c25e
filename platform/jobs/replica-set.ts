import { randomUUID } from "node:crypto";
import { type Lease, LeaseLostError, type Leases } from "../database/leases.ts";

/** Counts the live processes that run one kind of worker. Each holds a lease under a unique name. */
export class ReplicaSet {
  readonly #leases: Leases;
  readonly #prefix: string;
  #place: Lease | undefined;

  constructor(worker: string, leases: Leases) {
    this.#leases = leases;
    this.#prefix = `replica:${worker}:`;
  }

  /** Joins the set, or rejoins after this process was presumed dead. */
  async attend(): Promise<void> {
    await this.#place?.confirm().catch((error: unknown) => {
      if (!(error instanceof LeaseLostError)) throw error;
      this.#place = undefined;
    });
    if (this.#place) return;
    await this.#leases.forgetExpired(this.#prefix);
    this.#place = await this.#leases.claim(this.#prefix + randomUUID());
  }

  /** The most jobs that each process should take, out of this many. */
  async shareOf(jobs: number): Promise<number> {
    return jobs <= 1 ? jobs : Math.ceil(jobs / Math.max(1, await this.#leases.countHeld(this.#prefix)));
  }

  async leave(): Promise<void> {
    await this.#place?.release();
  }
}
