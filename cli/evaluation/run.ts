import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { digestOf } from "../../core/digest.ts";
import { FramegaugeError, refuseProblems } from "../../core/errors.ts";
import type { RowChoice } from "../../core/formats/dataset.ts";
import { checkName } from "../../core/names.ts";
import { describeDip } from "../../core/position/evidence/presentation.ts";
import { counted } from "../../core/wording.ts";
import type {
  CheckEndpointsRequest,
  Dataset,
  DatasetCheck,
  EarlyStop,
  Estimate,
  Evaluation,
  Serving,
  Settings,
} from "../../protos/types.ts";
import type { DatasetPaths } from "../../services/context-builder/server-files.ts";
import { presentComparison } from "../comparison/outputs.ts";
import { type Connection, withConnection } from "../connection.ts";
import type { PlaceOptions } from "../flags.ts";
import { printJson, printWarnings, say } from "../terminal/messages.ts";
import { waitForEndpoints } from "./endpoint-wait.ts";
import { describeErrands, registerErrands } from "./errand-flags.ts";
import { prepareGate } from "./gate.ts";
import { checkOutputs, conclude, follow } from "./results.ts";
import type { RunOptions, ServingOptions } from "./run-flags.ts";
import { settingsOf } from "./settings.ts";

export async function run(options: RunOptions, present = conclude): Promise<void> {
  const settings = await settingsOf(options);
  if ((options.exportLabels ?? options.maxLoss) !== undefined && settings.protocol !== "budget") {
    const flag = options.exportLabels ? "--export-labels" : "--max-loss";
    throw new FramegaugeError("invalid", "USAGE", `${flag} is for the budget protocol (--protocol budget).`);
  }
  const target = options.dryRun ? undefined : targetOf(options);
  if (target) await checkOutputs(options, [options.dataset, options.baseline ?? [], options.gate ?? []].flat());
  await withConnection(options, async (connection) => {
    const { dataset, estimate } = await checkInput(
      connection,
      options,
      settings,
      options.waitForEndpoint ? undefined : target,
    );
    const gatekeeper = await prepareGate(connection.api, options, dataset, estimate);
    if (!target) {
      printWarnings([...dataset.warnings, ...estimate.warnings]);
      return options.json ? printJson(estimate) : void process.stdout.write(`${describeCost(estimate)}\n`);
    }
    describeCost(estimate).split("\n").forEach(say);
    if (options.waitForEndpoint) await waitForEndpoints(connection, target, options.waitForEndpoint);
    await registerErrands(connection.api, options, settings);
    const evaluation = await startOrResume(
      connection,
      options,
      target,
      dataset,
      estimate.settings,
      gatekeeper?.stopEarly,
    );
    const ended = await follow(connection, evaluation);
    const comparison = await gatekeeper?.compare(ended.id);
    await present(connection, ended, options, comparison);
    if (comparison) await presentComparison(comparison, options);
  });
}

export function targetOf(options: ServingOptions): CheckEndpointsRequest {
  const { endpoint, model } = options;
  if (!endpoint || !model) throw new FramegaugeError("invalid", "USAGE", "Give both --endpoint URL and --model NAME.");
  return { model: checkName("model", model), serving: servingOf(options) };
}

export function servingOf(options: ServingOptions): Serving {
  const {
    endpoint: endpoints = [],
    servedModel,
    profile,
    apiKeyEnv,
    concurrency,
    timeout: timeoutSeconds,
    maxAttempts,
    sendFramesOnce,
  } = options;
  const { outageTimeout: outageSeconds, price, header: headers = {}, headerEnv: headerEnvs = {} } = options;
  const limits = { concurrency, timeoutSeconds, maxAttempts, outageSeconds };
  return { endpoints, servedModel, profile, apiKeyEnv, ...limits, price, headers, headerEnvs, sendFramesOnce };
}

export async function registerDataset(
  { api, signal }: Connection,
  { server }: PlaceOptions,
  files: DatasetPaths & RowChoice,
): Promise<DatasetCheck> {
  return server
    ? (await import("./upload.ts")).uploadDataset(api, files, signal)
    : api.checkDataset({ ...files, where: files.where ?? {} });
}

/** Finds the problems of the dataset, the plan and the endpoints together, before any model time is spent. */
async function checkInput(
  connection: Connection,
  options: RunOptions,
  settings: Settings,
  target: CheckEndpointsRequest | undefined,
): Promise<{ dataset: Dataset; estimate: Estimate }> {
  say(target ? "Checking the dataset, its videos and the model server…" : "Checking the dataset and its videos…");
  const { api } = connection;
  const [backgrounds, passages] = [options.backgrounds, options.passages].map((path) => path && resolve(path));
  const files = { path: resolve(options.dataset), videos: resolve(options.videos), backgrounds, passages };
  const [{ dataset, problems }, endpoints] = await Promise.all([
    registerDataset(connection, options, { ...files, where: settings.where, skipBadRows: options.skipBadRows }),
    target && api.checkEndpoints(target),
  ]);
  const estimate =
    dataset &&
    (await api.estimateEvaluation({ dataset: dataset.id, settings }).catch((error: unknown) => {
      if (!(error instanceof FramegaugeError) || error.problems.length === 0) throw error;
      problems.push(...error.problems.map((problem) => ({ file: files.path, ...problem })));
    }));
  refuseProblems("INPUT_INVALID", "the input", [...problems, ...(endpoints?.problems ?? [])]);
  return { dataset: dataset as Dataset, estimate: estimate as Estimate };
}

function describeCost(estimate: Estimate): string {
  const { items, clips, conditions, trials, framesSent, largestTrial, detectableDip } = estimate;
  const cost =
    `${counted(items, "item")} on ${counted(clips, "clip")} × ${counted(conditions.length, "condition")} = ` +
    `${counted(trials, "request")}, with ${counted(framesSent, "frame")} in all and ${largestTrial.frames} in the largest.${describeErrands(estimate)}`;
  if (!detectableDip) return cost;
  const dip = describeDip(detectableDip);
  return dip
    ? `${cost}\nFor a typical model, that is enough to find ${dip}, 4 times in 5.`
    : `${cost}\nThat is too little to tell bias from noise: \`framegauge plan\` says how many items are needed.`;
}

async function startOrResume(
  { api }: Connection,
  { checkpoint: named, step, spendingCap, skipPreflight }: RunOptions,
  { model, serving }: CheckEndpointsRequest,
  dataset: Dataset,
  settings: Settings,
  stopEarly?: EarlyStop,
): Promise<Evaluation> {
  // Weights without a name are known only by where they are served, and only until their evaluation has finished.
  const unnamed = `run-${digestOf([serving.endpoints.toSorted(), serving.servedModel ?? model]).slice(0, 8)}-`;
  const { evaluations } = await api.listEvaluations({ model, checkpoint: named, dataset: dataset.id, pageSize: 1000 });
  const latest = evaluations.find(
    (one) => one.checkpoint.startsWith(named ?? unnamed) && digestOf(one.settings) === digestOf(settings),
  );
  // An evaluation of other weights than are served now can never go on.
  const mayGoOn =
    latest?.state === "running" || (latest?.state === "failed" && latest.failure?.reason !== "WEIGHTS_DIFFER");
  const unfinished = mayGoOn ? latest : undefined;
  const checkpoint = named ?? unfinished?.checkpoint ?? unnamed + randomUUID().slice(0, 8);
  await api.createCheckpoint({ model, name: checkpoint, step, labels: {}, serving, skipSuite: true });
  const start = (): Promise<Evaluation> =>
    api.createEvaluation({ model, checkpoint, dataset: dataset.id, settings, spendingCap, skipPreflight, stopEarly });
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
  if (evaluation.id === id) say(`Resuming ${id}.${stopEarly ? " It stops early only as it was first asked to." : ""}`);
  return evaluation;
}
