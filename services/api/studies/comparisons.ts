import type { Kysely } from "kysely";
import { FramegaugeError } from "../../../core/base/errors.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { Comparison, CreateComparisonRequest } from "../../../protos/types.ts";
import { type ApiCaller, mintId } from "../auth/caller.ts";
import { findEvaluation } from "../evaluations/evaluations.ts";
import type { ApiTables } from "../tables.ts";

export async function createComparison(
  db: Kysely<ApiTables>,
  { scorer }: Peers,
  request: CreateComparisonRequest,
  caller: ApiCaller,
): Promise<Comparison> {
  for (const id of [request.baseline ?? [], request.candidate].flat()) {
    const { reportReady } = await findEvaluation(db, caller.team, id);
    if (!reportReady) throw new FramegaugeError("precondition", "REPORT_NOT_READY", `${id} has not ended yet.`);
  }
  return scorer.createComparison({ id: `cmp-${caller.mintedId ?? mintId()}`, request }, caller);
}
