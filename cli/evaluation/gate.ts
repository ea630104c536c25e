// The baseline and the gate of `run`, checked before any model time is spent.
import { readFile } from "node:fs/promises";
import type { Api } from "../../client/methods.ts";
import type { ItemFacts } from "../../core/comparison/common-part.ts";
import { compare, planComparison } from "../../core/comparison/compare.ts";
import { FramegaugeError } from "../../core/errors.ts";
import { readDataset } from "../../core/formats/dataset.ts";
import { unknownProvenance } from "../../core/formats/results/provenance.ts";
import { obstaclesOf } from "../../core/gate/obstacles.ts";
import { needsBaseline } from "../../core/gate/rules.ts";
import { clipName } from "../../core/item.ts";
import { planEvaluation } from "../../core/protocols.ts";
import type { Comparison, Dataset, Estimate, Settings } from "../../protos/types.ts";
import { comparisonOptionsOf, fetchSide, isEvaluationId, readSide } from "../comparison/inputs.ts";
import { checkGateOutputs } from "../comparison/outputs.ts";
import { say } from "../terminal/messages.ts";
import type { RunOptions } from "./run-flags.ts";

/** Compares an evaluation that has ended. */
export type Gatekeeper = (evaluation: string) => Promise<Comparison>;

/** Refuses whatever the comparison would refuse afterwards. Gives nothing when no gate is asked for. */
export async function prepareGate(
  api: Api,
  options: RunOptions,
  dataset: Dataset,
  { settings, conditions }: Estimate,
): Promise<Gatekeeper | undefined> {
  const { baseline: name } = options;
  if (name === undefined && options.gate === undefined) return refuseStrayFlags(options);
  const wanted = await comparisonOptionsOf(options);
  await checkGateOutputs(options, [name, options.dataset]);
  const baseline =
    name === undefined ? undefined : await (isEvaluationId(name) ? fetchSide(api, name) : readSide(name));
  const provenance = { ...unknownProvenance([]), dataset: dataset.name, datasetDigest: dataset.digest, settings };
  const items = await plannedItems(options.dataset, settings);
  const { rules } = planComparison(baseline, { provenance, conditions, items }, wanted);
  const obstacles = baseline && rules.some(needsBaseline) ? obstaclesOf("baseline", baseline, rules) : [];
  for (const { message } of obstacles) say(`Warning: ${message} The gate can fail, but it cannot pass.`);
  return async (evaluation) => compare({ baseline, candidate: await fetchSide(api, evaluation), ...wanted });
}

function refuseStrayFlags({ junit, markdown, commonPart, advisory, maxFlips }: RunOptions): undefined {
  if ([junit, markdown, commonPart, advisory, maxFlips].every((flag) => flag === undefined)) return;
  const message = "--junit, --markdown, --common-part, --advisory and --max-flips need --baseline or --gate.";
  throw new FramegaugeError("invalid", "USAGE", message);
}

async function plannedItems(file: string, settings: Settings): Promise<ItemFacts[]> {
  const bytes = await readFile(file);
  const all = (await readDataset({ name: file, bytes })).items;
  // Which items are asked does not depend on what their videos hold.
  const videos = new Map(all.map(({ clip }) => [clip.video, { duration: 1, frameCount: 1, width: 1, height: 1 }]));
  const { items } = planEvaluation({ items: all, videos }, settings).plan;
  return items.map(({ id, clip, ...facts }) => ({ ...facts, item: id, clip: clipName(clip) }));
}
