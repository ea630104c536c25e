import type { AblationChanges, AblationFactor } from "../../../protos/types.ts";
import { conditionAccuracy, defineMetrics, type MetricDefinition } from "../common/metrics.ts";
import { ABLATED, effectOf, FULL } from "./conditions.ts";

type Compared = Exclude<keyof AblationChanges, "byCondition"> | "accuracy";

function effect(factor: AblationFactor, label: string) {
  const isOwn = (one: { factor: AblationFactor }): boolean => one.factor === factor;
  return {
    label,
    meaning: `Accuracy under ${FULL}, minus that under ${ABLATED[factor]}`,
    better: "higher",
    flat: `${factor}_effect`,
    gauge: { name: `${factor}_effect` },
    read: ({ ablation }) =>
      ablation?.effects.filter(isOwn).map(({ difference, interval }) => ({ value: difference, interval })) ?? [],
    readTasks: ({ ablation }) =>
      ablation?.byTask.map(({ task, items, effects }) => ({ task, items, value: effects.find(isOwn)?.difference })),
    statistic: ({ conditions }) => effectOf(factor, conditions),
    gate: { tolerance: 5, needs: `the conditions ${FULL} and ${ABLATED[factor]}` },
    history: {},
    leaderboard: "shown",
  } satisfies Omit<MetricDefinition, "key">;
}

export const ABLATION_METRICS: MetricDefinition[] = defineMetrics<Compared, "fullAccuracy">("ablation", {
  fullAccuracy: {
    label: "Full",
    meaning: "Accuracy with all the frames, in their true order",
    better: "higher",
    flat: `accuracy_${FULL}`,
    read: ({ ablation }) =>
      ablation?.conditions.slice(0, 1).map(({ accuracy, interval }) => ({ value: accuracy, interval })) ?? [],
    history: { change: `accuracy_${FULL}` },
    leaderboard: "ranks",
  },
  visionEffect: effect("vision", "Vision effect"),
  framesEffect: effect("frames", "Frames effect"),
  orderEffect: effect("order", "Order effect"),
  directionEffect: effect("direction", "Direction effect"),
  accuracy: conditionAccuracy(({ ablation }) => ablation?.conditions),
});
