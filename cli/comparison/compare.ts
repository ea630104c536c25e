import { type ComparisonOptions, compare, type Side } from "../../core/comparison/compare.ts";
import type { Comparison } from "../../protos/types.ts";
import { withConnection } from "../connection/connection.ts";
import type { PlaceOptions } from "../flags/flags.ts";
import { printJson } from "../terminal/messages.ts";
import type { GateOptions } from "./flags.ts";
import { comparisonOptionsOf, fetchSide, isEvaluationId, readSide } from "./inputs.ts";
import { checkGateOutputs, presentComparison } from "./outputs.ts";

export type CompareOptions = GateOptions & PlaceOptions & { json?: boolean };

export async function runCompare(
  baseline: string | undefined,
  candidate: string,
  options: CompareOptions,
): Promise<void> {
  const wanted = await comparisonOptionsOf(options);
  await checkGateOutputs(options, [baseline, candidate]);
  const comparison = await comparisonOf(baseline, candidate, wanted, options);
  if (options.json) printJson(comparison);
  await presentComparison(comparison, options);
}

/** Evaluations are compared on the platform that holds them, which stores the result. Files stay on this machine. */
async function comparisonOf(
  baseline: string | undefined,
  candidate: string,
  wanted: ComparisonOptions,
  place: PlaceOptions,
): Promise<Comparison> {
  const here = async (load: (name: string) => Promise<Side>): Promise<Comparison> =>
    compare({
      baseline: baseline === undefined ? undefined : await load(baseline),
      candidate: await load(candidate),
      ...wanted,
    });
  const names = baseline === undefined ? [candidate] : [baseline, candidate];
  if (!names.some(isEvaluationId)) return here(readSide);
  return withConnection(place, ({ api }) =>
    names.every(isEvaluationId)
      ? api.createComparison({ baseline, candidate, ...wanted })
      : here((name) => (isEvaluationId(name) ? fetchSide(api, name) : readSide(name))),
  );
}
