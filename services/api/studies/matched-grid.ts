import type { Kysely } from "kysely";
import { refuseProblems } from "../../../core/base/errors.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { MatchEvaluationsRequest, MatchedGrid } from "../../../protos/types.ts";
import type { ApiCaller } from "../auth/caller.ts";
import { findEvaluation } from "../evaluations/evaluations.ts";
import type { ApiTables } from "../tables.ts";

/** The scorer holds all their trials in memory at once. */
const MOST_EVALUATIONS = 20;

export async function matchEvaluations(
  db: Kysely<ApiTables>,
  peers: Peers,
  request: MatchEvaluationsRequest,
  caller: ApiCaller,
): Promise<MatchedGrid> {
  const evaluations = [...new Set(request.evaluations)];
  for (const id of evaluations.slice(0, MOST_EVALUATIONS)) await findEvaluation(db, caller.team, id);
  if (evaluations.length < 2 || evaluations.length > MOST_EVALUATIONS) {
    const message = `must name from 2 to ${MOST_EVALUATIONS} different evaluations`;
    refuseProblems("REQUEST_INVALID", "the request", [{ field: "evaluations", message }]);
  }
  return peers.scorer.matchEvaluations({ ...request, evaluations }, caller);
}
