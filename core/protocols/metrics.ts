// The registry of metrics.

import type { Protocol as ProtocolName } from "../../protos/types.ts";
import { ABLATION_METRICS } from "./ablation/metrics.ts";
import { BUDGET_METRICS } from "./budget/metrics.ts";
import { MEAN_ACCURACY, type MetricDefinition, UNANSWERED_METRICS } from "./common/metrics.ts";
import { EXPLAIN_METRICS } from "./explain/metrics.ts";
import { POSITION_METRICS } from "./position/metrics.ts";

export const OWN_METRICS: Record<ProtocolName, MetricDefinition[]> = {
  position: POSITION_METRICS,
  budget: BUDGET_METRICS,
  ablation: ABLATION_METRICS,
  explain: EXPLAIN_METRICS,
};

export const ALL_METRICS: MetricDefinition[] = withCommon(Object.values(OWN_METRICS).flat());

export function metricsOf(protocol: ProtocolName): MetricDefinition[] {
  return withCommon(OWN_METRICS[protocol]);
}

function withCommon(own: MetricDefinition[]): MetricDefinition[] {
  return [MEAN_ACCURACY, ...own, ...UNANSWERED_METRICS];
}
