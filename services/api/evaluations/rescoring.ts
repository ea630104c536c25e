import type { Kysely } from "kysely";
import { noOutcomes } from "../../../core/evaluation/results.ts";
import { countTrials } from "../../../core/evaluation/trial-set.ts";
import { experimentDigest, resolveSettings } from "../../../core/protocols/settings.ts";
import { rescoredSettings } from "../../../core/scoring/open-ended/settings.ts";
import { json } from "../../../platform/database/database.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { FileChunk, RescoreEvaluationRequest } from "../../../protos/types.ts";
import { findCheckpoint } from "../models/checkpoints.ts";
import { requireRoles, roleTargets, servingsOf } from "../models/model-roles.ts";
import type { ApiStore, ApiTables, EvaluationRow } from "../tables.ts";
import { requestFor } from "./evaluation-request.ts";
import { findEvaluation } from "./evaluations.ts";
import { entryNameOf, refusal } from "./lifecycle.ts";
import { reopen } from "./retrying.ts";
import { checkCap } from "./spending.ts";

/** Scores the stored replies again, as the next revision. Repeating the request changes nothing. */
export async function rescoreEvaluation(
  store: ApiStore,
  peers: Peers,
  request: RescoreEvaluationRequest,
  caller: Caller,
): Promise<EvaluationRow> {
  const { team } = caller;
  const { id, spendingCap } = request;
  const ended = await findEvaluation(store.db, team, id);
  const { metric, judge, rubric, judgeMaxTokens } = request;
  // Choices are only read again, by this version's reader.
  const readsAgain = !ended.settings.metric;
  if (readsAgain && (metric ?? judge ?? rubric ?? judgeMaxTokens) !== undefined) {
    throw refusal(
      "NOT_OPEN_ENDED",
      `The items of evaluation ${id} are multiple choice, which needs no metric or judge.`,
    );
  }
  const settings = resolveSettings(rescoredSettings(ended.settings, request));
  const experiment = experimentDigest(ended.datasetFacts.digest, settings);
  const isDone = ended.state === "running" || (ended.state === "completed" && !readsAgain);
  if (experiment === ended.experiment && isDone) return ended;
  if (!ended.reportReady) throw refusal("EVALUATION_NOT_ENDED", `Evaluation ${id} has not ended yet.`);
  const answered = await peers.scorer.getAnsweredTrials({ id }, caller);
  if (countTrials(answered) + (answered.failedCalls ?? 0) < ended.trials) {
    const message = `Evaluation ${id} stopped before its last trial. Retry it first, or start a new one with this scoring.`;
    throw refusal("TRIALS_MISSING", message);
  }
  const named = { judge: settings.judge };
  const checkpoint = await findCheckpoint(store.db, team, ended.model, ended.checkpoint);
  await requireRoles(store.db, peers, named, caller, checkpoint);
  checkCap(spendingCap, await servingsOf(store.db, checkpoint, named));

  return store.transaction(async (db, publish) => {
    const row = await reopen(db, ended, {
      settings: json(settings),
      experiment,
      // An entry of a suite has the name that its user gave it.
      suiteEntry: ended.verdict ? ended.suiteEntry : entryNameOf(ended.datasetFacts.name, settings),
      outcomes: json(noOutcomes()),
      built: true,
      ...(spendingCap !== undefined && { spendingCap, capVersion: ended.capVersion + 1 }),
    });
    if (!row) throw refusal("EVALUATION_NOT_ENDED", `Evaluation ${id} has just been started again.`);
    const targets = await roleTargets(db, team, named, checkpoint, false);
    publish("evaluation.requested", { ...requestFor(row, checkpoint), ...targets, rescoring: true });
    return row;
  });
}

/** A file's header names its report's metric, so the file must not hold the scores of a later revision. */
export async function* whileScoresStand(
  db: Kysely<ApiTables>,
  team: string,
  id: string,
  write: () => AsyncIterable<FileChunk>,
): AsyncIterable<FileChunk> {
  const { settings, revision, reportReady } = await findEvaluation(db, team, id);
  // The whole file is written before its first chunk comes.
  let isSure = !settings.metric;
  for await (const chunk of write()) {
    isSure ||= reportReady && (await findEvaluation(db, team, id)).revision === revision;
    if (!isSure)
      throw refusal("REPORT_NOT_READY", `Evaluation ${id} is being scored again. Export it once it has ended.`);
    yield chunk;
  }
}
