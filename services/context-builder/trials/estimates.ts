import pLimit from "p-limit";
import { estimateEvaluation } from "../../../core/studies/estimates.ts";
import { callInThread } from "../../../platform/jobs/threads.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import { loadDataset } from "../datasets/datasets.ts";
import type { BuilderStore } from "../tables.ts";

/** Up to here an estimate takes less time than the start of a thread. */
const MOST_ITEMS_IN_PLACE = 300;

export function estimateMethods(
  store: BuilderStore,
): Pick<Peers["context-builder"], "estimateEvaluation" | "countRequests"> {
  // One at a time, so that reports always find a thread.
  const inTurn = pLimit(1);
  return {
    async estimateEvaluation(request, { team, signal }) {
      const { planInput } = await loadDataset(store, team, request.dataset);
      if (planInput.items.length <= MOST_ITEMS_IN_PLACE) return estimateEvaluation(planInput, request);
      return inTurn(() => callInThread("estimateEvaluation", [planInput, request], signal));
    },
    async countRequests({ dataset, variants }, { team, signal }) {
      const { planInput } = await loadDataset(store, team, dataset);
      return { counts: await inTurn(() => callInThread("countRequests", [planInput, variants], signal)) };
    },
  };
}
