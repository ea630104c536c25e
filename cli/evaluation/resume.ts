// Running the same command again resumes its unfinished evaluation.

import { randomUUID } from "node:crypto";
import { digestOf } from "../../core/base/digest.ts";
import { FramegaugeError } from "../../core/base/errors.ts";
import type { CheckEndpointsRequest, Dataset, Evaluation, Settings } from "../../protos/types.ts";
import type { Connection } from "../connection/connection.ts";
import { say } from "../terminal/messages.ts";
import type { EarlyTerms } from "./gate.ts";
import type { RunOptions } from "./run-flags.ts";

export async function startOrResume(
  { api }: Connection,
  { checkpoint: named, step, labels = {}, spendingCap, skipPreflight }: RunOptions,
  { model, serving }: CheckEndpointsRequest,
  dataset: Dataset,
  settings: Settings,
  early?: EarlyTerms,
): Promise<Evaluation> {
  // Unnamed weights are identified only by where they are served, and only until their evaluation finishes.
  const unnamed = `run-${digestOf([serving.endpoints.toSorted(), serving.servedModel ?? model]).slice(0, 8)}-`;
  const { evaluations } = await api.listEvaluations({ model, checkpoint: named, dataset: dataset.id, pageSize: 1000 });
  const latest = evaluations.find(
    (one) => one.checkpoint.startsWith(named ?? unnamed) && digestOf(one.settings) === digestOf(settings),
  );
  const unfinished = mayGoOn(latest) ? latest : undefined;
  const checkpoint = named ?? unfinished?.checkpoint ?? unnamed + randomUUID().slice(0, 8);
  await api.createCheckpoint({ model, name: checkpoint, step, labels, serving, skipSuite: true });
  const start = (): Promise<Evaluation> =>
    api.createEvaluation({ model, checkpoint, dataset: dataset.id, settings, spendingCap, skipPreflight, ...early });
  if (!unfinished) return start();

  const { id } = unfinished;
  const capped = await api.setSpendingCap({ id, spendingCap });
  const evaluation =
    capped.state === "running"
      ? capped
      : await api.retryEvaluation({ id, skipPreflight }).catch((error: unknown) => {
          if (error instanceof FramegaugeError && error.reason === "REPLIES_DISCARDED") return start();
          throw error;
        });
  if (evaluation.id === id) say(`Resuming ${id}.${early ? " It stops early only as it was first asked to." : ""}`);
  return evaluation;
}

/** An evaluation cannot be resumed if the served weights have changed. */
export function mayGoOn(evaluation: Evaluation | undefined): boolean {
  const isOtherWeights = ["WEIGHTS_DIFFER", "REPLIES_DIFFER"].includes(evaluation?.failure?.reason ?? "");
  return evaluation?.state === "running" || (evaluation?.state === "failed" && !isOtherWeights);
}
