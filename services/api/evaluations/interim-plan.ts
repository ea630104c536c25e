// An evaluation's early look, as it is planned and stored.

import { digestOf } from "../../../core/base/digest.ts";
import { FramegaugeError, refuseProblems } from "../../../core/base/errors.ts";
import { itemsByLook } from "../../../core/comparison/gate/interim.ts";
import { unknownProvenance } from "../../../core/formats/results/provenance.ts";
import { protocolNamed } from "../../../core/protocols/index.ts";
import type { Json } from "../../../platform/database/database.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { CreateEvaluationRequest, EarlyStop, Estimate, Judgement } from "../../../protos/types.ts";
import type { ApiStore } from "../tables.ts";
import { findEvaluation } from "./evaluations.ts";
import type { Experiment } from "./lifecycle.ts";

export interface Look {
  /** The next look is due once this many trials have an outcome. The other trials are held back until then. */
  trials: number;
  /** The trial counts of the later looks. */
  later?: number[];
  taken?: number;
  /** If these two flags are absent, a look may only fail the evaluation. */
  mayPass?: boolean;
  mayFail?: boolean;
  /** Present once the last look has been taken. */
  judgements?: Judgement[];
}

export type EarlyTerms = Pick<CreateEvaluationRequest, "stopEarly" | "passEarly">;

export interface LookTables {
  /** The looks that are still to be taken. A suite's looks have no terms of their own. */
  looks: { evaluation: string; terms: Json<EarlyStop> };
}

/** The estimate must list its items. */
export function planLook(
  { itemList, conditions, settings }: Estimate,
  { stopEarly, passEarly }: Partial<Record<keyof EarlyTerms, unknown>>,
): Look {
  const { name, choose } = protocolNamed(settings.protocol);
  const message = `The ${name} protocol plans its trials in stages, so it cannot stop or pass early.`;
  refuseProblems("REQUEST_INVALID", "the request", choose ? [{ message }] : []);
  const [mayFail, mayPass] = [Boolean(stopEarly), Boolean(passEarly)];
  const [trials = 0, ...later] = itemsByLook(itemList?.items ?? [], mayPass).map(
    ({ length }) => length * conditions.length,
  );
  return { trials, later, mayPass, mayFail };
}

/** The single gate that the early looks use. Undefined if there are no early looks. */
export function gateOfLooks({ stopEarly, passEarly }: EarlyTerms): EarlyStop | undefined {
  const stated = [stopEarly, passEarly].filter((terms) =>
    Object.values(terms ?? {}).some((value) => value !== undefined),
  );
  if (new Set(stated.map(digestOf)).size > 1) {
    const message = "must have the same baseline and gate as stopEarly, or one of the two must be empty";
    refuseProblems("REQUEST_INVALID", "the request", [{ field: "passEarly", message }]);
  }
  return stated[0] ?? stopEarly ?? passEarly;
}

/** Refuses, before any model time is spent, whatever the look would refuse. */
export async function checkEarlyStop(
  { db }: ApiStore,
  { scorer }: Peers,
  terms: EarlyStop,
  { dataset, estimate }: Experiment,
  caller: Caller,
): Promise<void> {
  const { baseline, baselineResults } = terms;
  if (baseline !== undefined && baselineResults) {
    const problem = { field: "stopEarly", message: "takes baseline or baselineResults, not both" };
    refuseProblems("REQUEST_INVALID", "the request", [problem]);
  }
  if (baseline !== undefined && !(await findEvaluation(db, caller.team, baseline)).reportReady) {
    throw new FramegaugeError("precondition", "REPORT_NOT_READY", `${baseline} has not ended yet.`);
  }
  const { settings, conditions, itemList } = estimate;
  const provenance = { ...unknownProvenance([]), dataset: dataset.name, datasetDigest: dataset.digest, settings };
  await scorer.checkComparison({ terms, provenance, conditions, items: itemList?.items ?? [] }, caller);
}
