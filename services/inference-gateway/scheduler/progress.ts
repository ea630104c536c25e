import { paginate } from "../../../core/base/collections.ts";
import { retryOutages } from "../../../platform/base/outages.ts";
import type { Job } from "../../../platform/jobs/dispatcher.ts";
import { publishWaiting } from "../../../platform/jobs/faults.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import { closeBatches, pauseEvaluation, stopEvaluation } from "../queue/queue.ts";
import type { GatewayStore, PreflightResult } from "../tables.ts";
import type { EvaluationRun } from "./evaluation-run.ts";
import type { ReadyAnswers } from "./schedule.ts";

export const SERVICE = "inference-gateway";

const PREFLIGHT = "the preflight checks of the model server";

export interface Progress {
  runs: EvaluationRun[];
  answers: (ReadyAnswers & { preflightResult: PreflightResult | undefined })[];
  /** What blocks all calls to the servers, if anything. */
  blocker: string | undefined;
}

/** Tells the other services, in one transaction, of new answers, of what evaluations wait for, and of their ends. */
export async function publishProgress(
  store: GatewayStore,
  job: Job,
  { runs, answers, blocker }: Progress,
): Promise<void> {
  const ended = runs.filter(({ hasEnded }) => hasEnded);
  const waits = runs
    .map((run) => ({ run, waitingFor: blocker ?? (run.isAdmitted ? undefined : PREFLIGHT) }))
    .filter(({ run, waitingFor }) => waitingFor !== run.announced);
  if (answers.length + ended.length + waits.length === 0) return;

  const commit = (): Promise<void> =>
    store.transaction(async (db, publish) => {
      for (const { evaluation, recipient, answers: ready, finished, preflightResult } of answers) {
        const { warnings = [], server, summary: preflight } = preflightResult ?? {};
        await closeBatches(db, evaluation, finished);
        for (const page of paginate(ready, EVENT_PAGE_BYTES, eventBytes)) {
          publish("calls.answered", { evaluation, recipient, answers: page, warnings, server, preflight });
        }
      }
      for (const { run, waitingFor } of waits) publishWaiting(publish, SERVICE, run.evaluation, waitingFor);
      for (const { evaluation, failure, record } of ended) {
        if (failure) {
          await stopEvaluation(db, evaluation);
          publish("evaluation.failed", { evaluation, cause: failure });
        } else if (await pauseEvaluation(db, record)) {
          publish("evaluation.paused", { evaluation, capVersion: record.capVersion });
        }
      }
    }, job.lease);
  await retryOutages(commit, job.aborted);
  for (const { run, waitingFor } of waits) run.announced = waitingFor;
}
