// Gauges for the evidence and the pattern, which are not declared as metrics.
import type { NoiseLevel, Report } from "../../../protos/types.ts";
import { type GaugeDefinition, largestTasks, ratio, type Sample } from "../common/gauges.ts";

function noise(level: NoiseLevel | undefined, divisor?: number): Sample[] {
  return [
    [{ level: "median" }, ratio(level?.median, divisor)],
    [{ level: "p95" }, ratio(level?.high, divisor)],
  ];
}

export const POSITION_GAUGES: GaugeDefinition<Report>[] = [
  {
    name: "framegauge_pattern_info",
    help: "Names the shape of the curve.",
    labels: ["pattern"],
    samples: ({ position }) => position?.pattern && [[{ pattern: position.pattern }, 1]],
  },
  {
    name: "framegauge_bias_verdict_info",
    help: "Names the verdict: biased, not-detected, uninformative or insufficient-data.",
    labels: ["verdict"],
    samples: ({ position }) => position && [[{ verdict: position.evidence.verdict }, 1]],
  },
  {
    name: "framegauge_bias_p_value",
    help: "The p-value of the test that position matters.",
    samples: ({ position }) => [[{}, position?.evidence.pValue]],
  },
  {
    name: "framegauge_task_bias_p_value",
    help: "The p-value of one task's test, corrected for the number of tasks.",
    labels: ["task"],
    samples: ({ position }) =>
      largestTasks(position?.byTask).map(({ task }) => [
        { task },
        position?.evidence.byTask.find((finding) => finding.task === task)?.adjustedPValue,
      ]),
  },
  {
    name: "framegauge_position_range_noise_ratio",
    help: "P_ran by noise alone.",
    labels: ["level"],
    samples: ({ position }) => noise(position?.evidence.noiseFloor?.pRan),
  },
  {
    name: "framegauge_position_variance_noise_ratio",
    help: "P_var by noise alone, divided by 10,000.",
    labels: ["level"],
    samples: ({ position }) => noise(position?.evidence.noiseFloor?.pVar, 10_000),
  },
  {
    name: "framegauge_detectable_dip_ratio",
    help: "Where no bias was detected: the smallest dip of RS in the middle that would have been found 4 times in 5.",
    samples: ({ position }) => [[{}, ratio(position?.evidence.detectableDip?.middle)]],
  },
];
