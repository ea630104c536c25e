import type { GateRule } from "../../protos/types.ts";
import type { Statistic } from "../statistics/jackknife.ts";
import * as budget from "./budget/statistics.ts";
import type { Columns, UNANSWERED } from "./common/score-table.ts";
import * as figures from "./position/statistics.ts";

export interface Metric {
  label: string;
  /**
   * Both kinds look their best in a model that guesses, so such a baseline cannot decide them. `bias` also gives the
   * warning BIAS_GREW. Accuracies and shares of replies have no kind.
   */
  kind?: "bias" | "relative";
  /** The kind of fixed bound that it takes: `min` where higher is better. */
  bound: "min" | "max";
  /** The default against a baseline. */
  tolerance: number;
  /** What it needs, for when `statistic` gives none. */
  needs: string;
  statistic(columns: Columns, rule: Pick<GateRule, "position" | "condition">): Statistic | undefined;
}

const METRICS = {
  pMean: {
    kind: "bias",
    label: "P_mean",
    bound: "min",
    tolerance: 5,
    needs: "the probe alone and a position",
    statistic: figures.pMean,
  },
  sMeta: { label: "S_meta", bound: "min", tolerance: 5, needs: "the probe alone", statistic: figures.sMeta },
  accuracy: {
    label: "Accuracy",
    bound: "min",
    tolerance: 5,
    needs: "its position or condition",
    statistic: (columns, { position, condition }) => figures.accuracyAt(columns, position ?? condition),
  },
  meanAccuracy: {
    label: "Mean accuracy",
    bound: "min",
    tolerance: 5,
    needs: "a position, or a budget with frames",
    statistic: figures.meanAccuracy,
  },
  middleDip: {
    kind: "bias",
    label: "Middle dip",
    bound: "max",
    tolerance: 5,
    needs: "the probe alone and 3 positions",
    statistic: figures.middleDip,
  },
  tilt: {
    kind: "bias",
    label: "Tilt",
    bound: "max",
    tolerance: 5,
    needs: "the probe alone and 2 positions",
    statistic: figures.tilt,
  },
  correctedPVar: {
    kind: "bias",
    label: "Corrected P_var",
    bound: "max",
    tolerance: 10,
    needs: "the probe alone and 2 positions",
    statistic: figures.pVar,
  },
  oracle: {
    kind: "relative",
    label: "Oracle",
    bound: "min",
    tolerance: 5,
    needs: "budgets",
    statistic: budget.oracle,
  },
  confusion: {
    kind: "bias",
    label: "Confusion",
    bound: "max",
    tolerance: 5,
    needs: "multiple choice under budgets of two costs",
    statistic: budget.confusion,
  },
  textOverwrite: {
    kind: "relative",
    label: "Text overwrite",
    bound: "max",
    tolerance: 5,
    needs: "multiple choice under text and a budget with frames",
    statistic: budget.textOverwrite,
  },
  regressionRate: {
    kind: "bias",
    label: "Regression rate",
    bound: "max",
    tolerance: 5,
    needs: "open-ended items under budgets of two costs",
    statistic: budget.regressionRate,
  },
  unparsed: outcomeMetric("Unparsed replies", "unparsed"),
  truncated: outcomeMetric("Truncated replies", "truncated"),
  refused: outcomeMetric("Refused replies", "refused"),
} satisfies Record<string, Metric>;

function outcomeMetric(label: string, outcome: (typeof UNANSWERED)[number]): Metric {
  return { label, bound: "max", tolerance: 5, needs: "outcomes", statistic: figures.shareOf(outcome) };
}

export type MetricName = keyof typeof METRICS;

export const METRIC_NAMES = Object.keys(METRICS) as MetricName[];

const NO_INTERVAL = "has no valid paired interval, so a gate on it would follow noise";
const REFUSALS: [spellings: string[], why: string][] = [
  [["pran"], `P_ran ${NO_INTERVAL}. Use middleDip, tilt or correctedPVar.`],
  [["cm", "composite"], `CM ${NO_INTERVAL}. Use pMean with correctedPVar.`],
  [["worstposition", "worst", "worstrs"], `The worst position ${NO_INTERVAL}. Use correctedPVar, or accuracy at one.`],
  [["pvar"], "Raw P_var fails a model that is merely noisier. Use correctedPVar."],
  [["bestfixed"], `The best fixed budget ${NO_INTERVAL}. Use accuracy at one, or meanAccuracy.`],
  [["headroom", "oraclegap"], `Headroom ${NO_INTERVAL}. Use oracle or confusion.`],
];

/** `P_mean`, `p-mean` and `pMean` are one name. */
export function metricNamed(text: string): MetricName | undefined {
  return METRIC_NAMES.find((name) => plain(name) === plain(text));
}

/** For a name that `metricNamed` has given. */
export function metricOf(name: string): Metric {
  return METRICS[name as MetricName];
}

export function whyNoMetric(text: string): string {
  const refusal = REFUSALS.find(([spellings]) => spellings.includes(plain(text)));
  return refusal?.[1] ?? `must be one of ${METRIC_NAMES.join(", ")}`;
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

/** Open-ended items have scores, where the others have accuracies. */
export function labelIn({ continuous }: Pick<Columns, "continuous">, label: string): string {
  return continuous ? label.replace("Accuracy", "Score").replace("accuracy", "score") : label;
}
