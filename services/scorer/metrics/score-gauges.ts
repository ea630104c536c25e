import { totalOutcomes } from "../../../core/evaluation/results.ts";
import { type GaugeDefinition, MOST_TASKS } from "../../../core/protocols/common/gauges.ts";
import { ALL_PROTOCOLS } from "../../../core/protocols/index.ts";
import { metricsOf } from "../../../core/protocols/metrics.ts";
import { scoringOf } from "../../../core/scoring/scorer-name.ts";
import type { Report } from "../../../protos/types.ts";
import { VALUE_GAUGES } from "./metric-gauges.ts";

export interface Scored {
  report: Report;
  step: number | null;
  createTime: Date;
}

export const SCORE_GAUGES: GaugeDefinition<Scored>[] = [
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
    name: "framegauge_tasks_omitted",
    help: "Tasks that are over the export limit.",
    samples({ report }) {
      const tasks = metricsOf(report.protocol)
        .find(({ readTasks }) => readTasks)
        ?.readTasks?.(report);
      return [[{}, tasks && Math.max(0, tasks.length - MOST_TASKS)]];
    },
  },
  ...[...VALUE_GAUGES, ...ALL_PROTOCOLS.flatMap(({ gauges = [] }) => gauges)].map(
    (gauge): GaugeDefinition<Scored> => ({ ...gauge, samples: ({ report }) => gauge.samples(report) }),
  ),
];
