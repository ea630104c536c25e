import { setMaxListeners } from "node:events";
import type { EvaluationRevision, Failure } from "../../../protos/types.ts";
import type { WaitingEvaluation } from "../queue/queue.ts";
import { Spending } from "./spending.ts";

/** How long a failure waits for the calls in flight, which already cost money. */
const FAILURE_GRACE_MS = 30_000;

/** The state of one revision of an evaluation at its checkpoint's worker. */
export class EvaluationRun {
  readonly evaluation: EvaluationRevision;
  readonly spending: Spending;
  /** As last read from the queue. */
  record: WaitingEvaluation;
  /** Its preflight is over, so stored replies may be used, and calls made. */
  isAdmitted = false;
  /** Set when the evaluation must stop. */
  failure: Failure | undefined;
  /** How many of its tasks (preflight or calls) are running. */
  busy = 0;
  /** When the worker last read a batch of it. */
  loadTime = Number.NEGATIVE_INFINITY;
  expectsBatches = false;
  /** The blocker that was last reported to the api service; null before the first report. */
  announced: string | undefined | null = null;
  readonly closed = new AbortController();
  /** Aborts at its failure, so that its calls make no further attempt. */
  readonly failing = new AbortController();
  #failedAt = Number.POSITIVE_INFINITY;

  constructor(record: WaitingEvaluation, atCheckpoint: () => Spending[] = () => []) {
    const { team, id, revision } = record;
    this.evaluation = { team, id, revision };
    this.record = record;
    this.spending = new Spending(record, atCheckpoint);
    setMaxListeners(0, this.failing.signal);
  }

  update(record: WaitingEvaluation): void {
    this.record = record;
    this.spending.update(record);
  }

  get maySpend(): boolean {
    return !this.failure && !this.spending.isAtCap;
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
}
