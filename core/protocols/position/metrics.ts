import type { Changes, PositionChange, PositionReport, Protocol as ProtocolName } from "../../../protos/types.ts";
import { formatPValue } from "../../base/wording.ts";
import { type CommonMetricKey, defineMetrics, type MetricDefinition, type Reading } from "../common/metrics.ts";
import { accuracyAt } from "../common/score-table.ts";
import * as statistics from "./statistics.ts";

/** The position protocol's changes are at the top level of a comparison's changes, not in a section. */
type Compared = Exclude<keyof Changes | keyof PositionChange, ProtocolName | CommonMetricKey | "byPosition">;

const TWO_POSITIONS = "the probe alone and 2 positions";

function one(read: (position: PositionReport) => Reading): MetricDefinition["read"] {
  return ({ position }) => (position ? [read(position)] : []);
}

function ofTasks(key: "sMeta" | "pMean" | "pRan"): MetricDefinition["readTasks"] {
  return ({ position }) => position?.byTask.map(({ task, items, [key]: value }) => ({ task, items, value }));
}

export const POSITION_METRICS: MetricDefinition[] = defineMetrics<Compared, "pValue" | "blindAccuracy">(undefined, {
  sMeta: {
    label: "S_meta",
    meaning: "Accuracy with the probe alone",
    better: "higher",
    flat: "s_meta",
    gauge: { name: "alone_accuracy" },
    read: one(({ sMeta, evidence }) => ({ value: sMeta, interval: evidence.sMeta })),
    readTasks: ofTasks("sMeta"),
    statistic: statistics.sMeta,
    gate: { tolerance: 5, needs: "the probe alone" },
    history: {},
    leaderboard: "shown",
  },
  pMean: {
    label: "P_mean",
    meaning: "The mean of RS",
    better: "higher",
    flat: "p_mean",
    gauge: { name: "position_mean" },
    read: one(({ pMean, evidence }) => ({ value: pMean, interval: evidence.pMean })),
    readTasks: ofTasks("pMean"),
    statistic: statistics.pMean,
    gate: { tolerance: 5, needs: "the probe alone and a position", kind: "bias" },
    history: { change: "p_mean" },
    leaderboard: "shown",
  },
  middleDip: {
    label: "Middle dip",
    meaning: "Mean RS at the two ends, minus that of the middle four positions",
    better: "lower",
    flat: "middle_dip",
    gauge: { name: "middle_dip" },
    statistic: statistics.middleDip,
    gate: { tolerance: 5, needs: "the probe alone and 3 positions", kind: "bias" },
  },
  tilt: {
    label: "Tilt",
    meaning: "Mean RS of the first three positions, minus that of the last three",
    better: "lower",
    flat: "tilt",
    gauge: { name: "tilt" },
    statistic: statistics.tilt,
    gate: { tolerance: 5, needs: TWO_POSITIONS, kind: "bias", directions: ["to the start", "to the end"] },
  },
  correctedPVar: {
    label: "Corrected P_var",
    meaning: "P_var without the part that noise adds. It catches a dip at one position",
    better: "lower",
    flat: "corrected_p_var",
    gauge: { name: "corrected_variance", divisor: 10_000 },
    statistic: statistics.pVar,
    isCorrected: true,
    gate: { tolerance: 10, needs: TWO_POSITIONS, kind: "bias" },
  },
  pRan: {
    label: "P_ran",
    meaning: "The best RS minus the worst",
    better: "lower",
    flat: "p_ran",
    gauge: { name: "position_range" },
    read: one(({ pRan, evidence }) => ({ value: pRan, noise: evidence.noiseFloor?.pRan.high })),
    isPlain: true,
    readTasks: ofTasks("pRan"),
    statistic: statistics.pRan,
    refusal: { advice: "Use middleDip, tilt or correctedPVar." },
    history: {},
    leaderboard: "shown",
  },
  pVar: {
    label: "P_var",
    meaning: "The variance of RS",
    better: "lower",
    flat: "p_var",
    gauge: { name: "position_variance", divisor: 10_000 },
    read: one(({ pVar, evidence }) => ({ value: pVar, noise: evidence.noiseFloor?.pVar.high })),
    isPlain: true,
    statistic: statistics.pVar,
    refusal: { advice: "It would fail a model that is merely noisier. Use correctedPVar." },
    history: {},
    leaderboard: "shown",
  },
  composite: {
    label: "CM",
    meaning: "P_mean, P_ran and P_var in one number",
    better: "lower",
    flat: "cm",
    gauge: { name: "composite" },
    read: one(({ composite }) => ({ value: composite })),
    isPlain: true,
    statistic: statistics.composite,
    refusal: { advice: "Use pMean with correctedPVar.", aliases: ["cm"] },
    leaderboard: "ranks",
  },
  worstPosition: {
    label: "Worst RS",
    meaning: "The lowest RS of any position",
    better: "higher",
    statistic: statistics.worstPosition,
    refusal: { advice: "Use correctedPVar, or accuracy at one position.", aliases: ["worst", "worstRs"] },
  },
  relativeScore: {
    label: "RS",
    meaning: "The relative score: accuracy at a position, as a share of accuracy with the probe alone",
    better: "higher",
    by: "position",
    flat: "rs",
    gauge: { name: "relative_score" },
    read: ({ position }) =>
      position?.positions.map((at, index) => ({
        at,
        value: position.relativeScores[index],
        interval: position.evidence.byPosition.find((finding) => finding.position === at)?.interval,
      })) ?? [],
    statistic: statistics.relativeScoreAt,
  },
  accuracy: {
    label: "Accuracy",
    meaning: "Accuracy with the probe at a position",
    better: "higher",
    by: "position",
    flat: "accuracy",
    read: ({ position }) => position?.positions.map((at, index) => ({ at, value: position.accuracies[index] })) ?? [],
    isPlain: true,
    statistic: accuracyAt,
    gate: { tolerance: 5, needs: "its position or condition" },
  },
  pValue: {
    label: "p-value",
    meaning: "The p-value of the test that position matters",
    better: "higher",
    flat: "p_value",
    read: one(({ evidence }) => ({ value: evidence.pValue })),
    isPlain: true,
    history: { format: formatPValue },
  },
  blindAccuracy: {
    label: "Blind",
    meaning: "The accuracy of a blind evaluation, which shows no video",
    better: "higher",
    flat: "accuracy_blind",
    gauge: { name: "blind_accuracy" },
    read: ({ blind }) => (blind ? [{ value: blind.overall.accuracy, interval: blind.overall.interval }] : []),
    history: { change: "mean_accuracy" },
  },
});
