import type { BudgetChanges, BudgetIntervals, BudgetReport } from "../../../protos/types.ts";
import { conditionAccuracy, defineMetrics, type MetricDefinition } from "../common/metrics.ts";
import * as statistics from "./statistics.ts";

type Compared = Exclude<keyof BudgetChanges, "byCondition"> | "accuracy";
type Reported = "terminalRegression" | "regressionRates";

function one(key: keyof BudgetIntervals, noiseOf?: typeof headroomNoise): MetricDefinition["read"] {
  return ({ budget }) =>
    budget ? [{ value: budget[key], interval: budget.intervals[key], noise: noiseOf?.(budget) }] : [];
}

function ofTasks(key: "bestFixed" | "headroom" | "confusion"): MetricDefinition["readTasks"] {
  return ({ budget }) =>
    budget?.byStratum
      .filter(({ stratum }) => stratum === "task")
      .map(({ value: task, items, [key]: value }) => ({ task, items, value }));
}

export function headroomNoise({ repeatControl }: BudgetReport): number | undefined {
  return (repeatControl?.withText ?? repeatControl?.withoutText)?.noise;
}

export const BUDGET_METRICS: MetricDefinition[] = defineMetrics<Compared, Reported>("budget", {
  bestFixed: {
    label: "Best fixed",
    meaning: "The accuracy of the best single budget",
    better: "higher",
    flat: "best_fixed",
    gauge: { name: "best_fixed" },
    read: one("bestFixed"),
    readTasks: ofTasks("bestFixed"),
    statistic: statistics.bestFixed,
    refusal: { advice: "Use accuracy at one budget, or meanAccuracy." },
    history: { change: "best_fixed" },
    leaderboard: "ranks",
  },
  oracle: {
    label: "Oracle",
    meaning: "The accuracy if each item had its best budget",
    better: "higher",
    flat: "oracle",
    gauge: { name: "oracle" },
    read: one("oracle"),
    statistic: statistics.oracle,
    gate: { tolerance: 5, needs: "budgets", kind: "relative" },
    history: {},
    leaderboard: "shown",
  },
  headroom: {
    label: "Headroom",
    meaning: "The oracle minus the best fixed budget",
    better: "lower",
    flat: "headroom",
    gauge: { name: "headroom" },
    read: one("headroom", headroomNoise),
    readTasks: ofTasks("headroom"),
    statistic: statistics.headroom,
    refusal: { advice: "Use oracle or confusion.", aliases: ["oracleGap"] },
    history: {},
    leaderboard: "shown",
  },
  confusion: {
    label: "Confusion",
    meaning: "Items that are correct at some cost and wrong at a higher one",
    better: "lower",
    flat: "confusion",
    gauge: { name: "confusion" },
    read: one("confusion"),
    readTasks: ofTasks("confusion"),
    statistic: statistics.confusion,
    gate: { tolerance: 5, needs: "multiple choice under budgets of two costs", kind: "bias" },
    history: {},
    leaderboard: "shown",
  },
  textOverwrite: {
    label: "Text overwrite",
    meaning: "Items that are correct without frames and wrong with some",
    better: "lower",
    flat: "text_overwrite",
    gauge: { name: "text_overwrite" },
    read: one("textOverwrite"),
    statistic: statistics.textOverwrite,
    gate: { tolerance: 5, needs: "multiple choice under text and a budget with frames", kind: "relative" },
    history: {},
  },
  terminalRegression: {
    label: "Terminal regression",
    meaning: "Items that are wrong at the highest cost and correct at a lower one",
    better: "lower",
    flat: "terminal_regression",
    gauge: { name: "terminal_regression" },
    read: one("terminalRegression"),
  },
  regressionRate: {
    label: "Regression rate",
    meaning: `Open-ended items whose score drops by ${statistics.REGRESSION_DROP} points or more at a higher cost`,
    better: "lower",
    flat: `regression_rate_${statistics.REGRESSION_DROP}`,
    gauge: { name: "regression_rate" },
    statistic: statistics.regressionRate,
    gate: { tolerance: 5, needs: "open-ended items under budgets of two costs", kind: "bias" },
    history: {},
  },
  regressionRates: {
    label: "Regression rates",
    meaning: "Open-ended items whose score drops by 1, 2 or 5 points at a higher cost",
    better: "lower",
    by: "drop",
    flat: "regression_rate",
    gauge: { name: "regression_rate" },
    read: ({ budget }) =>
      budget?.regressions.map(({ drop, rate, interval }) => ({ at: drop, value: rate, interval })) ?? [],
  },
  accuracy: conditionAccuracy(({ budget }) => budget?.conditions),
});
