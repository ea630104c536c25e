import { json } from "../../../platform/database/database.ts";
import type { VerdictDecided } from "../../../protos/types.ts";
import type { ScorerStore } from "../tables.ts";

/**
 * Keeps the entries that were judged. A skipped, superseded, cancelled or broken entry says nothing about the model, so
 * the earlier judgements and their alert stay in effect.
 */
export async function recordVerdict({ db }: ScorerStore, { verdict }: VerdictDecided): Promise<void> {
  const { checkpoint, revision, decideTime } = verdict;
  for (const { evaluation, reportRevision, judgements } of verdict.entries) {
    if (!evaluation || !reportRevision || !decideTime || judgements.length === 0) continue;
    const baselineComparison = judgements.find(({ reference }) => reference === "baseline")?.comparison;
    await db
      .insertInto("verdicts")
      .values({
        evaluation,
        revision,
        reportRevision,
        checkpoint,
        judgements: json(judgements),
        baselineComparison,
        decideTime,
      })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}
