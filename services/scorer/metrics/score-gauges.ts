import { totalOutcomes } from "../../../core/evaluation/results.ts";
import { scoringOf } from "../../../core/scoring/scorer-name.ts";
import type { Interval, NoiseLevel, PositionReport, Report } from "../../../protos/types.ts";

export type Labels = Record<string, string | number>;

export type Sample = [labels: Labels, value: number | undefined];

export interface Scored {
  report: Report;
  step: number | null;
  createTime: Date;
}

export interface ScoreGauge<Source = Scored> {
  name: string;
  help: string;
  /** Beside team, model and suite_entry. */
  labels?: string[];
  /** An undefined value is left out, never exported as 0. */
  samples(source: Source): Sample[];
}

/** Reports are in percent, and Prometheus wants ratios. */
export function ratio(percent: number | undefined): number | undefined {
  return percent === undefined ? undefined : percent / 100;
}

function positionFigure(
  name: string,
  help: string,
  value: (position: PositionReport) => number | undefined,
): ScoreGauge {
  return { name, help, samples: ({ report }) => (report.position ? [[{}, value(report.position)]] : []) };
}

/** A gauge of a position report with further labels. */
function positionSeries(
  name: string,
  help: string,
  labels: string[],
  samples: (position: PositionReport) => Sample[],
): ScoreGauge {
  return { name, help, labels, samples: ({ report }) => (report.position ? samples(report.position) : []) };
}

export function bounds(interval: Interval | undefined, labels: Labels = {}, scale = ratio): Sample[] {
  return [
    [{ ...labels, bound: "lower" }, scale(interval?.low)],
    [{ ...labels, bound: "upper" }, scale(interval?.high)],
  ];
}

function noise(level: NoiseLevel | undefined, scale: (value: number | undefined) => number | undefined): Sample[] {
  return [
    [{ level: "median" }, scale(level?.median)],
    [{ level: "p95" }, scale(level?.high)],
  ];
}

const EVIDENCE_GAUGES: ScoreGauge[] = [
  positionSeries(
    "framegauge_bias_verdict_info",
    "Names the verdict: biased, not-detected, uninformative or insufficient-data.",
    ["verdict"],
    ({ evidence }) => [[{ verdict: evidence.verdict }, 1]],
  ),
  positionFigure(
    "framegauge_bias_p_value",
    "The p-value of the test that position matters.",
    ({ evidence }) => evidence.pValue,
  ),
  positionSeries(
    "framegauge_relative_score_bound_ratio",
    "The 95% interval of RS.",
    ["position", "bound"],
    ({ evidence }) => evidence.byPosition.flatMap(({ position, interval }) => bounds(interval, { position })),
  ),
  positionSeries("framegauge_position_mean_bound_ratio", "The 95% interval of P_mean.", ["bound"], ({ evidence }) =>
    bounds(evidence.pMean),
  ),
  positionSeries("framegauge_alone_accuracy_bound_ratio", "The 95% interval of S_meta.", ["bound"], ({ evidence }) =>
    bounds(evidence.sMeta),
  ),
  positionSeries("framegauge_position_range_noise_ratio", "P_ran by noise alone.", ["level"], ({ evidence }) =>
    noise(evidence.noiseFloor?.pRan, ratio),
  ),
  positionSeries(
    "framegauge_position_variance_noise_ratio",
    "P_var by noise alone, as the report's figure over 10,000.",
    ["level"],
    ({ evidence }) => noise(evidence.noiseFloor?.pVar, (pVar) => ratio(ratio(pVar))),
  ),
  positionFigure(
    "framegauge_detectable_dip_ratio",
    "Where no bias was detected: the smallest dip of RS in the middle that would have been found 4 times in 5.",
    ({ evidence }) => ratio(evidence.detectableDip?.middle),
  ),
];

/** A dataset names its own tasks, so only the largest are exported, and none by position. */
const MOST_TASKS = 20;

export function largestTasks<Task extends { items: number }>(tasks: Task[]): Task[] {
  return tasks.toSorted((a, b) => b.items - a.items).slice(0, MOST_TASKS);
}

function taskFigure(
  name: string,
  help: string,
  value: (position: PositionReport, index: number) => number | undefined,
): ScoreGauge {
  return positionSeries(name, help, ["task"], (position) =>
    largestTasks(position.byTask).map((own) => [{ task: own.task }, value(position, position.byTask.indexOf(own))]),
  );
}

const TASK_GAUGES: ScoreGauge[] = [
  taskFigure("framegauge_task_alone_accuracy_ratio", "S_meta of one task.", ({ byTask }, index) =>
    ratio(byTask[index]?.sMeta),
  ),
  taskFigure("framegauge_task_position_mean_ratio", "P_mean of one task.", ({ byTask }, index) =>
    ratio(byTask[index]?.pMean),
  ),
  taskFigure("framegauge_task_position_range_ratio", "P_ran of one task.", ({ byTask }, index) =>
    ratio(byTask[index]?.pRan),
  ),
  taskFigure(
    "framegauge_task_bias_p_value",
    "The p-value of one task's test, corrected for the number of tasks.",
    ({ evidence }, index) => evidence.byTask[index]?.adjustedPValue,
  ),
  {
    name: "framegauge_tasks_omitted",
    help: "Tasks that are over the export limit.",
    samples: ({ report: { position, budget } }) => {
      const tasks = position?.byTask ?? budget?.byStratum.filter(({ stratum }) => stratum === "task");
      return [[{}, tasks && Math.max(0, tasks.length - MOST_TASKS)]];
    },
  },
];

export const SCORE_GAUGES: ScoreGauge[] = [
  {
    name: "framegauge_checkpoint_info",
    help: "Names the checkpoint and the evaluation that the scores come from.",
    labels: ["checkpoint", "evaluation", "calibration"],
    samples: ({ report: { provenance } }) => {
      const { checkpoint = "", evaluation = "", calibration } = provenance;
      return [[{ checkpoint, evaluation, calibration: String(calibration) }, 1]];
    },
  },
  {
    name: "framegauge_scoring_info",
    help: "Names what scored the replies: options, a metric or a judge. Scores of two of them are not comparable.",
    labels: ["scoring"],
    samples: ({ report }) => [[{ scoring: scoringOf(report.provenance) ?? "options" }, 1]],
  },
  {
    name: "framegauge_checkpoint_step",
    help: "The training step of the checkpoint.",
    samples: ({ step }) => [[{}, step ?? undefined]],
  },
  {
    name: "framegauge_report_timestamp_seconds",
    help: "When the report was written.",
    samples: ({ createTime }) => [[{}, createTime.getTime() / 1000]],
  },
  {
    name: "framegauge_outcome_ratio",
    help: "The share of trials with each outcome.",
    labels: ["outcome"],
    samples: ({ report }) => {
      const total = totalOutcomes(report.outcomes);
      return Object.entries(report.outcomes).map(([outcome, count]) => [
        { outcome },
        total ? count / total : undefined,
      ]);
    },
  },
  {
    name: "framegauge_relative_score_ratio",
    help: "RS: accuracy at a position over accuracy with the probe alone.",
    labels: ["position"],
    samples: ({ report }) =>
      report.position?.positions.map((position, index) => [
        { position },
        ratio(report.position?.relativeScores[index]),
      ]) ?? [],
  },
  positionFigure("framegauge_alone_accuracy_ratio", "S_meta: accuracy with the probe alone.", ({ sMeta }) =>
    ratio(sMeta),
  ),
  positionFigure("framegauge_position_mean_ratio", "P_mean: the mean of RS.", ({ pMean }) => ratio(pMean)),
  positionFigure("framegauge_position_range_ratio", "P_ran: the range of RS.", ({ pRan }) => ratio(pRan)),
  positionFigure(
    "framegauge_position_variance_ratio",
    "P_var: the variance of RS as a ratio, which is the report's figure over 10,000.",
    ({ pVar }) => ratio(ratio(pVar)),
  ),
  positionFigure("framegauge_composite_ratio", "CM over 100; higher is more biased.", ({ composite }) =>
    ratio(composite),
  ),
  {
    name: "framegauge_pattern_info",
    help: "Names the shape of the curve.",
    labels: ["pattern"],
    samples: ({ report }) => (report.position?.pattern ? [[{ pattern: report.position.pattern }, 1]] : []),
  },
  {
    name: "framegauge_blind_accuracy_ratio",
    help: "The accuracy of a blind evaluation, which shows no video.",
    samples: ({ report }) => [[{}, ratio(report.blind?.overall.accuracy)]],
  },
  ...EVIDENCE_GAUGES,
  ...TASK_GAUGES,
];
