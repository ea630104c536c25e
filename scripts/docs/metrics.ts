import { groupBy } from "../../core/base/collections.ts";
import { boundOf } from "../../core/comparison/gate/rule-metrics.ts";
import { MEAN_ACCURACY, type MetricDefinition, UNANSWERED_METRICS } from "../../core/protocols/common/metrics.ts";
import { OWN_METRICS } from "../../core/protocols/metrics.ts";
import { SCORE_GAUGES } from "../../services/scorer/metrics/score-gauges.ts";
import { VERDICT_GAUGES } from "../../services/scorer/metrics/verdict-gauges.ts";
import { code, page, table } from "./page.ts";

const COLUMNS = `Each metric is in percent, unless it is a p-value or names its unit.

- **Rule** is its name in a [gate](../gates.md#your-own-rules), its kind of fixed bound, and its default tolerance. A metric
  with "no interval" is shown in comparisons, but has no valid paired interval, so a rule on it is refused.
- **History** is its name in [history](../gates.md#history) and webhooks, after the suite entry's.
- **Gauge** is its name in [Prometheus](#prometheus), between \`framegauge_\` and \`_ratio\`. One that ends in
  \`_change\` exists only in comparisons. One that ends in a unit has no \`_ratio\`.`;

export function metricsPage(): string {
  const groups = Object.entries(OWN_METRICS).map(([name, own]) => [`The ${name} protocol`, own] as const);
  const sections = [["Every protocol", [MEAN_ACCURACY, ...UNANSWERED_METRICS]] as const, ...groups].flatMap(
    ([title, metrics]) => [`## ${title}`, table(["Metric", "Meaning", "Rule", "History", "Gauge"], metrics.map(rowOf))],
  );
  // Metrics of several protocols may share a gauge.
  const gauges = [...groupBy([...SCORE_GAUGES, ...VERDICT_GAUGES], ({ name }) => name)].map(([name, [first]]) => [
    code(name),
    (first?.labels ?? []).map(code).join(", "),
    first?.help ?? "",
  ]);
  return page(
    "Metrics",
    "the declarations of the metrics",
    COLUMNS,
    ...sections,
    "## Prometheus",
    "The scorer exports these, each also by `team`, `model` and `suite_entry`. [Operations](../operations.md#metrics) says " +
      "which checkpoint they follow, and lists the metrics of the platform itself.",
    table(["Gauge", "Labels", "Meaning"], gauges),
  );
}

function rowOf(metric: MetricDefinition): string[] {
  const { key, label, meaning, by, flat, gauge, gate, refusal, read } = metric;
  const labels = [...Object.keys(gauge?.labels ?? {}), ...(by ? [by] : [])].map((name) => ` by ${name}`).join("");
  return [
    label,
    meaning,
    gate
      ? `\`${key}\`${by ? ` with \`${by}\`` : ""}, \`${boundOf(metric)}\`, ${gate.tolerance}`
      : refusal
        ? "no interval"
        : "",
    flat ? `\`${flat}${by ? `_${by.toUpperCase()}` : ""}${read ? "" : "_vs_REFERENCE"}\`` : "",
    gauge ? `\`${gauge.name}${gauge.unit ? `_${gauge.unit}` : ""}${read ? "" : "_change"}\`${labels}` : "",
  ];
}
