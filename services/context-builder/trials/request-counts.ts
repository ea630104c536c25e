import { setImmediate } from "node:timers/promises";
import { planEvaluation } from "../../../core/protocols/plan.ts";
import { requestCounter } from "../../../core/studies/sweep/sharing.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { CountRequestsRequest, RequestCount, RequestCounts } from "../../../protos/types.ts";
import { loadDataset } from "../datasets/datasets.ts";
import type { BuilderStore } from "../tables.ts";

export async function countRequests(
  store: BuilderStore,
  request: CountRequestsRequest,
  { team, signal }: Caller,
): Promise<RequestCounts> {
  const { planInput } = await loadDataset(store, team, request.dataset);
  const count = requestCounter();
  const counts: RequestCount[] = [];
  for (const variant of request.variants) {
    const { plan, settings } = planEvaluation(planInput, variant);
    counts.push(count(plan, settings));
    // Lets other calls run between the plans.
    await setImmediate(undefined, { signal });
  }
  return { counts };
}
