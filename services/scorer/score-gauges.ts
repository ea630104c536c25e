import { totalOutcomes } from "../../core/results.ts";
import type { PositionReport, Report } from "../../protos/types.ts";

export type Labels = Record<string, string | number>;

export interface Scored {
  report: Report;
  step: number | null;
  createTime: Date;
}

export interface ScoreGauge {
  name: string;
  help: string;
  /** Beside team, model and suite_entry. */
  labels?: string[];
  /** An undefined value is left out, never exported as 0. */
  samples(scored: Scored): [labels: Labels, value: number | undefined][];
}

/** Reports are in percent, and Prometheus wants ratios. */
function ratio(percent: number | undefined): number | undefined {
  return percent === undefined ? undefined : percent / 100;
}

function positionFigure(
  name: string,
  help: string,
  value: (position: PositionReport) => number | undefined,
): ScoreGauge {
  return { name, help, samples: ({ report }) => (report.position ? [[{}, value(report.position)]] : []) };
}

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
];
