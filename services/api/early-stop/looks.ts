// An evaluation's early look, as it is planned and stored.

import { FramegaugeError, refuseProblems } from "../../../core/errors.ts";
import { unknownProvenance } from "../../../core/formats/results/provenance.ts";
import { earlyItems } from "../../../core/gate/early-look.ts";
import type { Json } from "../../../platform/database/database.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/service.ts";
import type { EarlyStop, Estimate, Judgement } from "../../../protos/types.ts";
import { findEvaluation } from "../evaluations.ts";
import type { Experiment } from "../lifecycle.ts";
import type { ApiStore } from "../tables.ts";

export interface Look {
  /** It is due once this many have an outcome, since the others are held back until then. */
  trials: number;
  /** Present once it has been taken. */
  judgements?: Judgement[];
}

export interface LookTables {
  /** Those still to be taken. A suite's have no terms of their own. */
  looks: { evaluation: string; terms: Json<EarlyStop> };
}

export const LOOKS_MIGRATION = [
  "alter table evaluations add look json",
  "create table looks (evaluation text primary key references evaluations on delete cascade, terms json not null)",
];

/** Takes an estimate that lists its items. */
export function planLook({ itemList, conditions }: Estimate): Look {
  return { trials: earlyItems(itemList?.items ?? []).length * conditions.length };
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
