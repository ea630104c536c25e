import { FramegaugeError, refuseProblems } from "../../core/base/errors.ts";
import { counted } from "../../core/base/wording.ts";
import { isBudgetRun } from "../../core/protocols/budget/choose-grid.ts";
import { describeDip } from "../../core/protocols/position/evidence/summary.ts";
import type { CheckEndpointsRequest, Dataset, Estimate, Settings } from "../../protos/types.ts";
import { presentComparison } from "../comparison/outputs.ts";
import { type Connection, withConnection } from "../connection/connection.ts";
import { datasetOf } from "../datasets/dataset-flags.ts";
import { registerDataset } from "../datasets/register-dataset.ts";
import { checkWritable } from "../files/output-files.ts";
import { printJson, printWarnings, say } from "../terminal/messages.ts";
import { waitForEndpoints } from "./endpoint-wait.ts";
import { prepareGate } from "./gate.ts";
import { announceOffline } from "./offline.ts";
import { exportPredictions } from "./predictions.ts";
import { checkOutputs, conclude, follow } from "./results.ts";
import { startOrResume } from "./resume.ts";
import { describeRoles, registerRoles } from "./role-flags.ts";
import type { RunOptions } from "./run-flags.ts";
import { settingsOf } from "./settings.ts";
import { targetOf } from "./target.ts";

export async function run(options: RunOptions, present = conclude): Promise<void> {
  const settings = await settingsOf(options);
  if ((options.exportLabels ?? options.maxLoss) !== undefined && !isBudgetRun(settings)) {
    const flag = options.exportLabels ? "--export-labels" : "--max-loss";
    throw new FramegaugeError("invalid", "USAGE", `${flag} is for the budget protocol (--protocol budget).`);
  }
  if (options.offline && (!options.checkpoint || options.baseline || options.gate)) {
    const message =
      "--offline needs --checkpoint NAME, and takes no gate. Use `framegauge compare` once the replies are in.";
    throw new FramegaugeError("invalid", "USAGE", message);
  }
  if (options.exportSubset && settings.blind) {
    throw new FramegaugeError("invalid", "USAGE", "--export-subset compares conditions, and --blind has only one.");
  }
  const target = options.dryRun ? undefined : targetOf(options);
  if (target) await checkOutputs(options, [options.dataset, options.baseline ?? [], options.gate ?? []].flat());
  if (options.exportPredictions) await checkWritable(options.exportPredictions, [options.dataset]);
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
    await registerRoles(connection.api, options, settings);
    const evaluation = await startOrResume(connection, options, target, dataset, estimate.settings, gatekeeper?.early);
    if (options.offline) return announceOffline(connection, evaluation, options);
    const ended = await follow(connection, evaluation);
    if (options.exportPredictions && ended.state === "completed") {
      const isScored = await exportPredictions(connection.api, ended.id, options.exportPredictions);
      if (!isScored) return;
    }
    const comparison = await gatekeeper?.compare(ended.id);
    await present(connection, ended, options, comparison);
    if (comparison) await presentComparison(comparison, options);
  });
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
  const files = datasetOf(options.dataset, options);
  const keepHiddenAnswers = options.exportPredictions ? true : undefined;
  const [{ dataset, problems }, endpoints] = await Promise.all([
    registerDataset(connection, options, { ...files, where: settings.where, keepHiddenAnswers }),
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
  const isFullTable = trials === items * conditions.length;
  const cost =
    `${counted(items, "item")} on ${counted(clips, "clip")}${isFullTable ? ` × ${counted(conditions.length, "condition")} =` : " take up to"} ` +
    `${counted(trials, "request")}, with ${counted(framesSent, "frame")} in all and ${largestTrial.frames} in the largest.${describeRoles(estimate)}`;
  if (!detectableDip) return cost;
  const dip = describeDip(detectableDip);
  return dip
    ? `${cost}\nFor a typical model, that is enough to find ${dip}, 4 times in 5.`
    : `${cost}\nThat is too little to tell bias from noise: \`framegauge plan\` says how many items are needed.`;
}
