import type { Kysely } from "kysely";
import { refuseProblems } from "../../../core/base/errors.ts";
import { MAX_MATCHED_EVALUATIONS } from "../../../core/base/limits.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { MatchEvaluationsRequest, MatchedGrid } from "../../../protos/types.ts";
import type { ApiCaller } from "../auth/caller.ts";
import { findEvaluation } from "../evaluations/evaluations.ts";
import type { ApiTables } from "../tables.ts";

export async function matchEvaluations(
  db: Kysely<ApiTables>,
  peers: Peers,
  request: MatchEvaluationsRequest,
  caller: ApiCaller,
): Promise<MatchedGrid> {
  const evaluations = [...new Set(request.evaluations)];
  for (const id of evaluations.slice(0, MAX_MATCHED_EVALUATIONS)) await findEvaluation(db, caller.team, id);
  if (evaluations.length < 2 || evaluations.length > MAX_MATCHED_EVALUATIONS) {
    const message = `must name from 2 to ${MAX_MATCHED_EVALUATIONS} different evaluations`;
    refuseProblems("REQUEST_INVALID", "the request", [{ field: "evaluations", message }]);
  }
  return peers.scorer.matchEvaluations({ ...request, evaluations }, caller);
}
