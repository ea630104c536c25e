// The explanation that a suite entry starts when its gate fails, or bias is found.
import type { Kysely, Transaction } from "kysely";
import { describeProblem, FramegaugeError } from "../../../core/base/errors.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { EntryVerdict } from "../../../protos/types.ts";
import { recordEvaluation, requireServer } from "../evaluations/lifecycle.ts";
import type { CheckpointRow } from "../models/checkpoints.ts";
import { requireRoles } from "../models/model-roles.ts";
import { planExplanation } from "../studies/explanations.ts";
import type { ApiTables } from "../tables.ts";
import type { VerdictRow } from "./verdicts.ts";

/** Completes an entry's verdict in the transaction that records it, so that an explanation starts exactly once. */
export type Finish = (db: Transaction<ApiTables>, publish: Publish) => Promise<EntryVerdict>;

export async function withExplanation(
  db: Kysely<ApiTables>,
  peers: Peers,
  { row, checkpoint }: { row: VerdictRow; checkpoint: CheckpointRow },
  decided: EntryVerdict,
  caller: Caller,
): Promise<Finish> {
  const { entry, evaluation: id, result } = decided;
  const as =
    (fields: Partial<EntryVerdict>): Finish =>
    async () => ({ ...decided, ...fields });
  if (!id || !result || !row.suite.entries.find(({ name }) => name === entry)?.explain) return as({});
  const { explanation } = row.decided?.entries.find((earlier) => earlier.entry === entry) ?? {};
  if (explanation) return as({ explanation });
  const { position } = await peers.scorer.getReport({ id }, caller);
  if (result !== "fail" && position?.evidence.verdict !== "biased") return as({});
  try {
    if (checkpoint.serving.offline) return as({ whyNotExplained: "The checkpoint is offline." });
    const experiment = await planExplanation(db, peers, { id, lengths: [] }, caller);
    const serves = await requireServer(peers, checkpoint, caller);
    await requireRoles(db, peers, experiment.estimate.settings, caller, checkpoint);
    return async (transaction, publish) => {
      const started = await recordEvaluation(transaction, publish, checkpoint, experiment, { serves });
      return { ...decided, explanation: started.id };
    };
  } catch (error) {
    // The verdict stands without it.
    if (!(error instanceof FramegaugeError) || !["invalid", "precondition"].includes(error.code)) throw error;
    return as({ whyNotExplained: [error.message, ...error.problems.map(describeProblem)].join(" ") });
  }
}
