// What an evaluation or a sweep will cost.

import type { Estimate, EstimateEvaluationRequest, RequestCount, Settings } from "../../protos/types.ts";
import { listItems } from "../comparison/gate/interim.ts";
import type { PlanInput } from "../evaluation/plan.ts";
import { refuseUnknownPlaceholders } from "../evaluation/prompt.ts";
import { estimatePlan } from "../protocols/estimate.ts";
import { planEvaluation } from "../protocols/plan.ts";
import { requestCounter } from "./sweep/sharing.ts";

export function estimateEvaluation(input: PlanInput, request: EstimateEvaluationRequest): Estimate {
  const { plan, settings } = planEvaluation(input, request.settings);
  refuseUnknownPlaceholders(settings);
  return {
    ...estimatePlan(plan, settings, input.videos),
    itemList: request.listItems ? { items: listItems(plan) } : undefined,
  };
}

/** The requests that each variant adds to those before it. */
export function countRequests(input: PlanInput, variants: Settings[]): RequestCount[] {
  const count = requestCounter();
  return variants.map((variant) => {
    const { plan, settings } = planEvaluation(input, variant);
    return count(plan, settings);
  });
}
