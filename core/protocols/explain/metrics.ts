import type { ContextSize, ExplainChanges } from "../../../protos/types.ts";
import { conditionAccuracy, defineMetrics, type GateTerms, type MetricDefinition } from "../common/metrics.ts";
import { boundLengths, KEPT, lengthsIn } from "./length-bounds.ts";

type Compared = Exclude<keyof ExplainChanges, "byCondition"> | "accuracy";
type Reported = "effectiveContext" | "effectiveFrames" | "effectiveTokens" | "loss";

function size(unit: keyof ContextSize, label: string) {
  return {
    label,
    meaning: `The longest context that is shown to keep ${KEPT}% of the accuracy alone, in ${unit}`,
    better: "higher",
    flat: `effective_context_${unit}`,
    gauge: { name: "effective_context", unit },
    read: ({ explain }) => (explain ? [{ value: explain.effectiveContext?.atLeast[unit] }] : []),
    isPlain: true,
    history: { format: (value) => value?.toLocaleString("en-US") ?? "n/a" },
    leaderboard: "shown",
  } satisfies Omit<MetricDefinition, "key">;
}

/** Every length up to the wanted one must hold. Without a bound, the wanted one is the baseline's effective context. */
const lengthChecks: GateTerms["checks"] = ({ conditions, continuous, baseline = [] }, min) => {
  const lengths = lengthsIn(conditions);
  const wanted = min ?? boundLengths(baseline, lengths, !continuous).atLeast;
  const last = lengths.findIndex(({ segments }) => segments >= wanted);
  if (last < 0) return undefined;
  return lengths.slice(0, wanted > 1 ? last + 1 : 0).map(({ segments, surplus }) => ({
    label: `Effective context: accuracy at ${segments} segments against ${KEPT}% of that alone`,
    surplus,
  }));
};

export const EXPLAIN_METRICS: MetricDefinition[] = defineMetrics<Compared, Reported>("explain", {
  effectiveContext: {
    ...size("segments", "Effective context"),
    gate: {
      tolerance: 0,
      needs: "the explain protocol, with lengths up to its bound",
      kind: "relative",
      checks: lengthChecks,
    },
    leaderboard: "ranks",
  },
  effectiveFrames: size("frames", "Frames"),
  effectiveTokens: size("tokens", "Tokens"),
  loss: {
    label: "Loss",
    meaning: "Accuracy alone, minus that at the weak positions",
    better: "lower",
    flat: "loss",
    gauge: { name: "context_loss" },
    read: ({ explain }) => (explain?.loss ? [{ value: explain.loss.points, interval: explain.loss.interval }] : []),
    history: {},
    leaderboard: "shown",
  },
  accuracy: conditionAccuracy(({ explain }) => explain?.curve),
});
