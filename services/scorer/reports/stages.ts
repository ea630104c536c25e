import type { TrialsInput } from "../../../core/protocols/common/protocol.ts";
import type { Job } from "../../../platform/jobs/dispatcher.ts";
import { callInThread } from "../../../platform/jobs/threads.ts";
import { readResults } from "../outcomes/results.ts";
import { awaitsChoice, readEvaluation, type ScoringState, saveScoringState } from "../outcomes/scoring-state.ts";
import type { ScorerStore } from "../tables.ts";

/** Works out what the next stage of a plan asks, and lets the context-builder go on with it. */
export async function chooseStage(store: ScorerStore, { id, lease, aborted }: Job, seen: ScoringState): Promise<void> {
  const { request, revision } = seen;
  if (!request) return;
  const provenance = { ...request.provenance, choices: seen.choices };
  const input: TrialsInput = { kind: "trials", ...(await readResults(store.db, id)), provenance, warnings: [] };
  const choices = await callInThread("chooseNextStage", [input], aborted);
  await store.transaction(async (db, publish) => {
    const { team, scoringState } = await readEvaluation(db, id);
    if (scoringState.revision !== revision || !awaitsChoice(scoringState)) return;
    await saveScoringState(db, id, { ...scoringState, choices });
    publish("evaluation.continued", { evaluation: { team, id, revision }, looksTaken: choices.stage, choices });
  }, lease);
}
