// The metrics that rules name.
import type { GateRule } from "../../../protos/types.ts";
import type { GateTerms, MetricDefinition } from "../../protocols/common/metrics.ts";
import type { Columns } from "../../protocols/common/score-table.ts";
import { ALL_METRICS, metricsOf } from "../../protocols/metrics.ts";
import type { Statistic } from "../../statistics/jackknife.ts";

export type RuleMetric = MetricDefinition & { gate: GateTerms };

const RULE_METRICS = ALL_METRICS.filter((metric): metric is RuleMetric => metric.gate !== undefined);

export const RULE_METRIC_NAMES: string[] = [...new Set(RULE_METRICS.map(({ key }) => key))];

/** `P_mean`, `p-mean` and `pMean` are the same name. Protocols that share a name define it the same way. */
export function metricNamed(text: string): RuleMetric | undefined {
  return RULE_METRICS.find(({ key }) => plain(key) === plain(text));
}

/** For a rule that has been checked. */
export function metricOf({ metric }: GateRule): RuleMetric {
  return RULE_METRICS.find(({ key }) => key === metric) as RuleMetric;
}

export function statisticOf({ metric, position, condition }: GateRule, columns: Columns): Statistic | undefined {
  const own = metricsOf(columns.protocol).find(({ key }) => key === metric);
  return own?.statistic?.(columns, position ?? condition);
}

/** The kind of fixed bound that the metric takes. */
export function boundOf({ better }: MetricDefinition): "min" | "max" {
  return better === "higher" ? "min" : "max";
}

export function whyNoMetric(text: string): string {
  const refused = ALL_METRICS.find(
    ({ key, refusal }) => refusal && [key, ...(refusal.aliases ?? [])].some((name) => plain(name) === plain(text)),
  );
  if (!refused) return `must be one of ${RULE_METRIC_NAMES.join(", ")}`;
  return `${refused.label} has no valid paired interval, so a gate on it would follow noise. ${refused.refusal?.advice}`;
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}
