// The baseline and the gate of `run`, checked before any model time is spent.
import type { Api } from "../../client/methods.ts";
import { FramegaugeError } from "../../core/base/errors.ts";
import { packSide } from "../../core/comparison/baseline-results.ts";
import { compare, planComparison } from "../../core/comparison/compare.ts";
import { baselineValidity } from "../../core/comparison/gate/blockers.ts";
import { itemsByLook } from "../../core/comparison/gate/interim.ts";
import { unknownProvenance } from "../../core/formats/results/provenance.ts";
import type { Comparison, CreateEvaluationRequest, Dataset, Estimate } from "../../protos/types.ts";
import { comparisonOptionsOf, fetchSide, isEvaluationId, readSide } from "../comparison/inputs.ts";
import { checkGateOutputs } from "../comparison/outputs.ts";
import { say } from "../terminal/messages.ts";
import type { RunOptions } from "./run-flags.ts";

export type EarlyTerms = Pick<CreateEvaluationRequest, "stopEarly" | "passEarly">;

export interface Gatekeeper {
  /** The early-stop terms to start the evaluation with. */
  early?: EarlyTerms;
  /** Compares an evaluation that has ended. */
  compare(evaluation: string): Promise<Comparison>;
}

/** Rejects now any input that the comparison would reject later. Returns undefined when no gate is requested. */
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
  const obstacles = baseline ? baselineValidity(baseline, rules).obstacles : [];
  for (const { message } of obstacles) say(`Warning: ${message} The gate can fail, but it cannot pass.`);

  const gatekeeper: Gatekeeper = {
    compare: async (evaluation) => compare({ baseline, candidate: await fetchSide(api, evaluation), ...wanted }),
  };
  const { stopEarly, passEarly } = options;
  if (!stopEarly && !passEarly) return gatekeeper;
  const looks = itemsByLook(items, passEarly).map(({ length }) => (length * conditions.length).toLocaleString("en-US"));
  say(`The gate looks after ${new Intl.ListFormat("en-GB").format(looks)} requests, and at the end.`);
  const against = id ? { baseline: id } : { baselineResults: baseline && packSide(baseline) };
  const terms = { ...against, gate: wanted.gate, commonPart: wanted.commonPart };
  // With both --stop-early and --pass-early, the gate and a baseline file are sent only once.
  return {
    ...gatekeeper,
    early: { passEarly: passEarly ? terms : undefined, stopEarly: stopEarly ? (passEarly ? {} : terms) : undefined },
  };
}

function refuseStrayFlags({
  junit,
  markdown,
  commonPart,
  advisory,
  maxFlips,
  stopEarly,
  passEarly,
}: RunOptions): undefined {
  if ([junit, markdown, commonPart, advisory, maxFlips, stopEarly, passEarly].every((flag) => flag === undefined))
    return;
  const message =
    "--junit, --markdown, --common-part, --advisory, --max-flips, --stop-early and --pass-early need --baseline or --gate.";
  throw new FramegaugeError("invalid", "USAGE", message);
}
