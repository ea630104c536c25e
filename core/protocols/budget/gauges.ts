import type { BudgetIntervals, BudgetReport, BudgetStratum } from "../../../protos/types.ts";
import {
  bounds,
  largestTasks,
  ratio,
  type Sample,
  type ScoreGauge,
} from "../../../services/scorer/metrics/score-gauges.ts";

function budgetSeries(
  name: string,
  help: string,
  labels: string[],
  samples: (budget: BudgetReport) => Sample[],
): ScoreGauge {
  return { name, help, labels, samples: ({ report }) => (report.budget ? samples(report.budget) : []) };
}

function withBounds(name: string, figure: keyof BudgetIntervals, help: string): ScoreGauge[] {
  return [
    budgetSeries(`framegauge_${name}_ratio`, help, [], (budget) => [[{}, ratio(budget[figure])]]),
    budgetSeries(`framegauge_${name}_bound_ratio`, `The 95% interval of ${name}_ratio.`, ["bound"], ({ intervals }) =>
      bounds(intervals[figure]),
    ),
  ];
}

function taskFigure(name: string, figure: keyof BudgetIntervals & keyof BudgetStratum, label: string): ScoreGauge {
  return budgetSeries(`framegauge_task_${name}_ratio`, `${label} of one task.`, ["task"], ({ byStratum }) =>
    largestTasks(byStratum.filter(({ stratum }) => stratum === "task")).map((own) => [
      { task: own.value },
      ratio(own[figure]),
    ]),
  );
}

export const BUDGET_GAUGES: ScoreGauge[] = [
  budgetSeries(
    "framegauge_budget_info",
    "Names the best fixed condition and the source of the frames, and marks an uninformative model.",
    ["best_fixed", "source", "uninformative"],
    ({ bestFixedCondition = "", source = "", uninformative }) => [
      [{ best_fixed: bestFixedCondition, source, uninformative: String(uninformative) }, 1],
    ],
  ),
  budgetSeries(
    "framegauge_condition_accuracy_ratio",
    "Accuracy, or the mean score, under one budget.",
    ["condition"],
    ({ conditions }) => conditions.map(({ condition, accuracy }) => [{ condition }, ratio(accuracy)]),
  ),
  budgetSeries(
    "framegauge_condition_accuracy_bound_ratio",
    "The 95% interval of the accuracy under one budget.",
    ["condition", "bound"],
    ({ conditions }) => conditions.flatMap(({ condition, interval }) => bounds(interval, { condition })),
  ),
  ...withBounds("best_fixed", "bestFixed", "The accuracy of the best single budget."),
  ...withBounds("oracle", "oracle", "The accuracy if each item had its best budget."),
  ...withBounds("headroom", "headroom", "The oracle minus the best fixed budget."),
  ...withBounds("confusion", "confusion", "Items that are correct at some cost and wrong at a higher one."),
  ...withBounds("text_overwrite", "textOverwrite", "Items that are correct without frames and wrong with some."),
  ...withBounds("terminal_regression", "terminalRegression", "Items that the highest cost loses."),
  budgetSeries(
    "framegauge_headroom_noise_ratio",
    "The headroom of the repeat control, which is noise alone.",
    [],
    ({ repeatControl }) => [[{}, ratio((repeatControl?.withText ?? repeatControl?.withoutText)?.noise)]],
  ),
  budgetSeries(
    "framegauge_regression_rate_ratio",
    "Open-ended items whose score drops by so many points at a higher cost.",
    ["drop"],
    ({ regressions }) => regressions.map(({ drop, rate }) => [{ drop }, ratio(rate)]),
  ),
  taskFigure("best_fixed", "bestFixed", "The best fixed accuracy"),
  taskFigure("headroom", "headroom", "The headroom"),
  taskFigure("confusion", "confusion", "The confusion"),
];
