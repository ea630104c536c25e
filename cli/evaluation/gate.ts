// The baseline and the gate of `run`, checked before any model time is spent.
import type { Api } from "../../client/methods.ts";
import { packSide } from "../../core/comparison/baseline-results.ts";
import { compare, planComparison } from "../../core/comparison/compare.ts";
import { FramegaugeError } from "../../core/errors.ts";
import { unknownProvenance } from "../../core/formats/results/provenance.ts";
import { earlyItems } from "../../core/gate/early-look.ts";
import { obstaclesOf } from "../../core/gate/obstacles.ts";
import { needsBaseline } from "../../core/gate/rules.ts";
import { counted } from "../../core/wording.ts";
import type { Comparison, Dataset, EarlyStop, Estimate } from "../../protos/types.ts";
import { comparisonOptionsOf, fetchSide, isEvaluationId, readSide } from "../comparison/inputs.ts";
import { checkGateOutputs } from "../comparison/outputs.ts";
import { say } from "../terminal/messages.ts";
import type { RunOptions } from "./run-flags.ts";

export interface Gatekeeper {
  /** For the evaluation to be started with. */
  stopEarly?: EarlyStop;
  /** Compares an evaluation that has ended. */
  compare(evaluation: string): Promise<Comparison>;
}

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
  const id = name !== undefined && isEvaluationId(name) ? name : undefined;
  const baseline = name === undefined ? undefined : await (id ? fetchSide(api, id) : readSide(name));
  const provenance = { ...unknownProvenance([]), dataset: dataset.name, datasetDigest: dataset.digest, settings };
  const { itemList } = await api.estimateEvaluation({ dataset: dataset.id, settings, listItems: true });
  const items = itemList?.items ?? [];
  const { rules } = planComparison(baseline, { provenance, conditions, items }, wanted);
  const obstacles = baseline && rules.some(needsBaseline) ? obstaclesOf("baseline", baseline, rules) : [];
  for (const { message } of obstacles) say(`Warning: ${message} The gate can fail, but it cannot pass.`);

  const gatekeeper: Gatekeeper = {
    compare: async (evaluation) => compare({ baseline, candidate: await fetchSide(api, evaluation), ...wanted }),
  };
  if (!options.stopEarly) return gatekeeper;
  say(`The gate looks after ${counted(earlyItems(items).length * conditions.length, "request")}, and at the end.`);
  const against = id ? { baseline: id } : { baselineResults: baseline && packSide(baseline) };
  return { ...gatekeeper, stopEarly: { ...against, gate: wanted.gate, commonPart: wanted.commonPart } };
}

function refuseStrayFlags({ junit, markdown, commonPart, advisory, maxFlips, stopEarly }: RunOptions): undefined {
  if ([junit, markdown, commonPart, advisory, maxFlips, stopEarly].every((flag) => flag === undefined)) return;
  const message =
    "--junit, --markdown, --common-part, --advisory, --max-flips and --stop-early need --baseline or --gate.";
  throw new FramegaugeError("invalid", "USAGE", message);
}
