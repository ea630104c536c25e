// The gauges of every metric: its value, its interval, its value by task, and its change.
import { changesIn } from "../../../core/comparison/changes.ts";
import {
  bounds,
  type GaugeDefinition,
  type Labels,
  largestTasks,
  ratio,
} from "../../../core/protocols/common/gauges.ts";
import type { MetricDefinition, Reading } from "../../../core/protocols/common/metrics.ts";
import { ALL_METRICS } from "../../../core/protocols/metrics.ts";
import type { Changes, Report } from "../../../protos/types.ts";

type Gauged = MetricDefinition & Required<Pick<MetricDefinition, "gauge">>;

const GAUGED = ALL_METRICS.filter((metric): metric is Gauged => metric.gauge !== undefined);

export const VALUE_GAUGES: GaugeDefinition<Report>[] = GAUGED.flatMap((metric) => {
  const { read, isPlain, gauge } = metric;
  return [...(read ? withBounds(metric, gauge.name, helpOf(metric), read, !isPlain) : []), ...taskGauges(metric)];
});

export const CHANGE_GAUGES: GaugeDefinition<Changes | undefined>[] = GAUGED.flatMap((metric) => {
  if (!metric.statistic) return [];
  const read = (changes: Changes | undefined): Reading[] =>
    changesIn(changes, metric).map(({ at, change }) => ({ at, value: change.difference, interval: change.interval }));
  const help = `${helpOf(metric)} This is the latest judged checkpoint's minus the baseline's.`;
  return withBounds(metric, `${metric.gauge.name}_change`, help, read, !metric.refusal);
});

function helpOf({ meaning, gauge }: Gauged): string {
  if (gauge.labels) return `The share of trials with each ${Object.keys(gauge.labels).join()}.`;
  return `${meaning}.${gauge.divisor ? ` It is divided by ${gauge.divisor.toLocaleString("en-US")}.` : ""}`;
}

function withBounds<Source>(
  { by, gauge: { unit = "ratio", divisor = unit === "ratio" ? 100 : 1, labels: fixed = {} } }: Gauged,
  name: string,
  help: string,
  read: (source: Source) => Reading[],
  hasInterval: boolean,
): GaugeDefinition<Source>[] {
  const labels = [...Object.keys(fixed), ...(by ? [by] : [])];
  const labelsAt = (at: Reading["at"] = ""): Labels => ({ ...fixed, ...(by && { [by]: at }) });
  const values: GaugeDefinition<Source> = {
    name: `framegauge_${name}_${unit}`,
    help,
    labels,
    samples: (source) => read(source).map(({ at, value }) => [labelsAt(at), ratio(value, divisor)]),
  };
  const intervals: GaugeDefinition<Source> = {
    name: `framegauge_${name}_bound_ratio`,
    help: `The 95% interval of ${values.name}.`,
    labels: [...labels, "bound"],
    samples: (source) => read(source).flatMap(({ at, interval }) => bounds(interval, labelsAt(at), divisor)),
  };
  return hasInterval ? [values, intervals] : [values];
}

function taskGauges({ label, readTasks, gauge }: Gauged): GaugeDefinition<Report>[] {
  if (!readTasks) return [];
  return [
    {
      name: `framegauge_task_${gauge.name}_ratio`,
      help: `${label} of one task.`,
      labels: ["task"],
      samples: (report) =>
        largestTasks(readTasks(report)).map(({ task, value }) => [{ task }, ratio(value, gauge.divisor)]),
    },
  ];
}
