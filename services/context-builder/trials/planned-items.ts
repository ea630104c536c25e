import { paginate } from "../../../core/base/collections.ts";
import { clipName } from "../../../core/evaluation/item.ts";
import { type Plan, type PlanInput, secondsOf } from "../../../core/evaluation/plan.ts";
import { sum } from "../../../core/statistics/summary.ts";
import type { Publish } from "../../../platform/bus/store.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../../protos/topics.ts";
import type { EvaluationRevision } from "../../../protos/types.ts";

export function publishPlan(publish: Publish, evaluation: EvaluationRevision, plan: Plan, { videos }: PlanInput): void {
  const { items, conditions, groups, framesByRate } = plan;
  const planned = items.map(({ id, clip, task, question, options, truth, strata = {}, videoType }, number) => {
    const facts = { clip: clipName(clip), task, question, options, truth, seconds: secondsOf(clip, videos) };
    const frames = framesByRate?.get(id) ?? {};
    return { number, id, ...facts, strata: { ...strata, ...(videoType && { video_type: videoType }) }, frames };
  });
  const trialsIn = (count?: number): number => sum(groups.slice(0, count).map(({ trials }) => trials.length));
  const stage = plan.stage && {
    number: plan.stage.number,
    endsAfter: plan.stage.settledGroups && trialsIn(plan.stage.settledGroups),
    items: items.length,
  };
  for (const page of paginate(planned, EVENT_PAGE_BYTES, eventBytes)) {
    publish("evaluation.planned", { evaluation, items: page, conditions, trials: trialsIn(), stage });
  }
}
