import type { ResolvedServing } from "../../../core/evaluation/serving/serving.ts";
import type { Failure, Reply } from "../../../protos/types.ts";
import type { WaitingEvaluation } from "../queue/queue.ts";
import { usageOf } from "../queue/usage.ts";
import type { UsageRow } from "../tables.ts";

/** What one evaluation has cost at a checkpoint, against its cap. */
export class Spending {
  /** As last read. Null if there is no cap, or the checkpoint is free. */
  cap: number | null = null;
  /** What the others under the same cap have spent. */
  #costOfOthers = 0;
  readonly #record: WaitingEvaluation;
  readonly #atCheckpoint: () => Spending[];
  #cost: number;

  constructor(record: WaitingEvaluation, atCheckpoint: () => Spending[]) {
    this.#atCheckpoint = atCheckpoint;
    this.#record = record;
    this.#cost = record.cost ?? 0;
    this.update(record);
  }

  update({ terms, spendingCap }: WaitingEvaluation): void {
    this.cap = terms.isFree ? null : spendingCap;
  }

  /** The stored cost lags behind the calls that were counted here. */
  learnCostOfOthers(stored: number): void {
    this.#costOfOthers = Math.max(this.#costOfOthers, stored);
  }

  get isAtCap(): boolean {
    return this.cap !== null && this.#cost + this.#costOfOthers >= this.cap;
  }

  /** Counts a reply. If its cost is unknown, the cap cannot be enforced, which is a failure. */
  add(reply: Reply, seconds: number, { price }: ResolvedServing): { usage: UsageRow; failure?: Failure } {
    const usage = usageOf(this.#record.team, this.#record.id, reply, seconds, price);
    this.#cost += usage.cost ?? 0;
    const { capSharedAs } = this.#record;
    for (const other of capSharedAs ? this.#atCheckpoint() : []) {
      if (other !== this && other.#record.capSharedAs === capSharedAs) other.#costOfOthers += usage.cost ?? 0;
    }
    if (this.cap === null || (usage.callsWithoutCounts === 0 && usage.cost !== null)) return { usage };
    const cause = usage.cost === null ? "The checkpoint no longer has a price" : "The server gives no token counts";
    const message = `${cause}, so the spending cap cannot be kept. Lift it to go on.`;
    return { usage, failure: { reason: "COST_UNKNOWN", message } };
  }
}
