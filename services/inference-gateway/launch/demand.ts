import type { Transaction } from "kysely";
import { digestOf } from "../../../core/base/digest.ts";
import { retryOutages } from "../../../platform/base/outages.ts";
import { poll } from "../../../platform/base/poll.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import type { Job } from "../../../platform/jobs/dispatcher.ts";
import { publishWaiting } from "../../../platform/jobs/faults.ts";
import type { Failure, Weights } from "../../../protos/types.ts";
import { currentTarget, stopEvaluation } from "../queue/queue.ts";
import type { WorkerTools } from "../scheduler/checkpoint-worker.ts";
import { SERVICE } from "../scheduler/progress.ts";
import type { GatewayTables } from "../tables.ts";
import { type OpenEvaluation, openEvaluations } from "./records.ts";

/** The evaluations that want one checkpoint's weights served, and what they are told. */
export class Demand {
  /** As of the last poll. */
  evaluations: OpenEvaluation[] = [];
  readonly #tools: WorkerTools;
  readonly #job: Job;
  readonly #weights: Weights | undefined;
  #announced: string | undefined;

  constructor(tools: WorkerTools, job: Job, weights: Weights | undefined) {
    this.#tools = tools;
    this.#job = job;
    this.#weights = weights;
  }

  get hasCalls(): boolean {
    return this.evaluations.some(({ hasCalls }) => hasCalls);
  }

  /** Polls for as long as the weights are wanted. */
  async *polls(intervalMs = this.#job.timing.watchMs, signal = this.#job.draining): AsyncIterable<void> {
    for await (const _ of poll(intervalMs, signal)) {
      if (!(await this.persists())) return;
      yield;
    }
  }

  /** Reloads the evaluations. False when none is left, the checkpoint has moved, or this process must release it. */
  async persists(): Promise<boolean> {
    const { store, worksOn } = this.#tools;
    const { id, draining, lease } = this.#job;
    const read = () => Promise.all([currentTarget(store.db, id), openEvaluations(store.db, id), lease.confirm()]);
    const [{ target }, open] = await retryOutages(read, draining);
    const hasMoved = digestOf([target.launch?.weights]) !== digestOf([this.#weights]);
    this.evaluations = hasMoved ? [] : open.filter((evaluation) => worksOn(evaluation.id));
    return this.evaluations.length > 0 && !draining.aborted;
  }

  async announce(waitingFor: string): Promise<void> {
    const news = digestOf([waitingFor, this.evaluations.map(({ id, revision }) => [id, revision])]);
    if (news === this.#announced) return;
    await this.commit(async (_, publish) => {
      for (const { team, id, revision } of this.evaluations) {
        publishWaiting(publish, SERVICE, { team, id, revision }, waitingFor);
      }
    });
    this.#announced = news;
  }

  fail({ reason, message }: Failure, evaluations = this.evaluations): Promise<void> {
    return this.commit(async (db, publish) => {
      for (const { team, id, revision } of evaluations) {
        await stopEvaluation(db, { team, id, revision });
        publish("evaluation.failed", { evaluation: { team, id, revision }, cause: { reason, message } });
      }
    });
  }

  /** Commits under the job's lease, and retries during a database outage. */
  commit<T>(work: (db: Transaction<GatewayTables>, publish: Publish) => Promise<T>): Promise<T> {
    return retryOutages(() => this.#tools.store.transaction(work, this.#job.lease), this.#job.draining);
  }
}
