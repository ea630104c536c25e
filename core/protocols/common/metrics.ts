// A metric is declared once. Gates, comparisons, history, gauges, the leaderboard and the docs read that.
import type { Interval, Protocol as ProtocolName, Report } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { totalOutcomes } from "../../evaluation/results.ts";
import type { Statistic } from "../../statistics/jackknife.ts";
import { mean } from "../../statistics/summary.ts";
import { accuracyAt, type Columns, type PairedTable, UNANSWERED } from "./score-table.ts";

/** One value of a metric, in percent. */
export interface Reading {
  /** The position, condition or drop, for a metric that has several values. */
  at?: string | number;
  value: number | undefined;
  interval?: Interval;
  /** What noise alone would give. */
  noise?: number;
}

export interface MetricDefinition {
  /** Its name in rules, and its field in comparisons and on the leaderboard. */
  key: string;
  /** The field of a comparison's changes that holds the metric. Default: the top level of the changes. */
  section?: ProtocolName;
  label: string;
  /** A phrase, for the docs and a gauge's help. */
  meaning: string;
  better: "higher" | "lower";
  /** The metric has one value for each position, condition or drop. */
  by?: "position" | "condition" | "drop";
  /** Its name in history and webhooks. */
  flat?: string;
  /** Its gauge is framegauge_NAME_ratio, or NAME_UNIT for a count. The divisor makes the ratio, and is 100 by default. */
  gauge?: { name: string; unit?: string; divisor?: number; labels?: Record<string, string> };
  /** Its values in a report. A report of another protocol has none. */
  read?(report: Report): Reading[];
  /** A report gives it no interval. */
  isPlain?: true;
  readTasks?(report: Report): { task: string; items: number; value: number | undefined }[] | undefined;
  /** Its value from the means of the columns, for comparisons. Undefined where the columns cannot give it. */
  statistic?(columns: Columns, at?: string | number): Statistic | undefined;
  /** The jackknife's estimate of the bias is subtracted. */
  isCorrected?: true;
  gate?: GateTerms;
  /** It has no valid paired interval, so a rule on it is refused with this advice. */
  refusal?: { advice: string; aliases?: string[] };
  /** The history's table shows it, and beside it the change that has this flat name. */
  history?: { change?: string; format?(value: number | undefined): string };
  leaderboard?: "ranks" | "shown";
}

export interface GateTerms {
  /** The default against a baseline, in points. */
  tolerance: number;
  /** What its statistic needs, for the refusal of a rule. */
  needs: string;
  /** A guessing model scores well on both kinds, so it cannot be their baseline. `bias` also gives BIAS_GREW. */
  kind?: "bias" | "relative";
  /** It is best at 0, so a rule makes a check for each direction: above 0, and below. */
  directions?: [string, string];
  /**
   * For a metric that moves in steps, and so has no interval: the statistics that must all be above 0 for it to reach
   * `min`, or else the baseline's value. Undefined where the columns cannot tell.
   */
  checks?(
    table: Columns & Pick<PairedTable, "baseline">,
    min?: number,
  ): { label: string; surplus: Statistic }[] | undefined;
}

type Declared = Omit<MetricDefinition, "key" | "section">;

/** `Compared` are the protocol's fields in comparison.proto, so a field without a metric is a type error. */
export function defineMetrics<Compared extends string, Reported extends string = never>(
  section: ProtocolName | undefined,
  metrics: Record<Compared, Declared & Required<Pick<Declared, "statistic">>> &
    Record<Reported, Omit<Declared, "statistic">>,
): MetricDefinition[] {
  return Object.entries<Declared>(metrics).map(([key, metric]) => ({ key, section, ...metric }));
}

/** Open-ended items have scores, where the others have accuracies. */
export function labelIn({ continuous }: Pick<Columns, "continuous">, label: string): string {
  return continuous ? label.replace("Accuracy", "Score").replace("accuracy", "score") : label;
}

export type CommonMetricKey = "meanAccuracy" | (typeof UNANSWERED)[number];

export const MEAN_ACCURACY: MetricDefinition = {
  key: "meanAccuracy",
  label: "Mean accuracy",
  meaning: "The mean accuracy over the conditions that the default gate judges each task by",
  better: "higher",
  flat: "mean_accuracy",
  gauge: { name: "mean_accuracy" },
  statistic({ conditions, averaged }) {
    const columns = averaged.map((condition) => conditions.indexOf(condition));
    return columns.length === 0 ? undefined : (means) => mean(columns.map((column) => at(means, column)));
  },
  gate: { tolerance: 5, needs: "a position, or a condition with frames" },
};

export const UNANSWERED_METRICS: MetricDefinition[] = UNANSWERED.map((outcome, index) => ({
  key: outcome,
  label: `${outcome.charAt(0).toUpperCase()}${outcome.slice(1)} replies`,
  meaning: `The share of trials that are ${outcome}`,
  better: "lower",
  flat: `${outcome}_percent`,
  gauge: { name: "outcome", labels: { outcome } },
  read: ({ outcomes }) => [
    { value: totalOutcomes(outcomes) ? (100 * outcomes[outcome]) / totalOutcomes(outcomes) : undefined },
  ],
  isPlain: true,
  statistic: ({ outcomes }) => (outcomes ? (means) => at(means, means.length - UNANSWERED.length + index) : undefined),
  gate: { tolerance: 5, needs: "outcomes" },
}));

/** For a protocol whose report lists its conditions by name. */
export function conditionAccuracy(
  conditionsOf: (report: Report) => { condition: string; accuracy?: number; interval?: Interval }[] | undefined,
): Declared & Required<Pick<Declared, "statistic">> {
  return {
    label: "Accuracy",
    meaning: "Accuracy, or the mean score, under one condition",
    better: "higher",
    by: "condition",
    flat: "accuracy",
    gauge: { name: "condition_accuracy" },
    read: (report) =>
      conditionsOf(report)?.map(({ condition, accuracy, interval }) => ({
        at: condition,
        value: accuracy,
        interval,
      })) ?? [],
    statistic: accuracyAt,
    gate: { tolerance: 5, needs: "its position or condition" },
  };
}
