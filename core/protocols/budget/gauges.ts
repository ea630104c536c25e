import type { Report } from "../../../protos/types.ts";
import { type GaugeDefinition, ratio } from "../common/gauges.ts";
import { headroomNoise } from "./metrics.ts";

export const BUDGET_GAUGES: GaugeDefinition<Report>[] = [
  {
    name: "framegauge_budget_info",
    help: "Names the best fixed condition and the source of the frames, and marks an uninformative model.",
    labels: ["best_fixed", "source", "uninformative"],
    samples({ budget }) {
      if (!budget) return undefined;
      const { bestFixedCondition = "", source = "", uninformative } = budget;
      return [[{ best_fixed: bestFixedCondition, source, uninformative: String(uninformative) }, 1]];
    },
  },
  {
    name: "framegauge_headroom_noise_ratio",
    help: "The headroom of the repeat control, which is noise alone.",
    samples: ({ budget }) => [[{}, ratio(budget && headroomNoise(budget))]],
  },
];
