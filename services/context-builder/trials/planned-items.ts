import { paginate } from "../../../core/base/collections.ts";
import { clipName } from "../../../core/evaluation/item.ts";
import { type Plan, type PlanInput, secondsOf } from "../../../core/evaluation/plan.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import type { EvaluationRevision } from "../../../protos/types.ts";

export function publishPlan(publish: Publish, evaluation: EvaluationRevision, plan: Plan, { videos }: PlanInput): void {
  const { items, conditions, framesByRate } = plan;
  const planned = items.map(({ id, clip, task, question, options, truth, strata = {}, videoType }, number) => {
    const facts = { clip: clipName(clip), task, question, options, truth, seconds: secondsOf(clip, videos) };
    const frames = framesByRate?.get(id) ?? {};
    return { number, id, ...facts, strata: { ...strata, ...(videoType && { video_type: videoType }) }, frames };
  });
  for (const page of paginate(planned, EVENT_PAGE_BYTES, eventBytes)) {
    publish("evaluation.planned", { evaluation, items: page, conditions, trials: items.length * conditions.length });
  }
}
