import { KEPT } from "../../../core/protocols/explain/length-bounds.ts";
import type { EffectiveContext, ExplainReport, RemedyResult } from "../../../protos/types.ts";
import type { Chart } from "../../charts/chart.ts";
import { estimatesChart } from "../../charts/estimates.ts";
import { positionCurve } from "../position/curve-chart.ts";

const NOTHING = { value: 0, colour: "var(--muted)" };
const AXIS_STEP = 5;

export function lossChart({ curve: [alone, ...placed], loss }: ExplainReport): Chart {
  const points = placed.map(({ condition, accuracy, interval }) => ({
    position: Number(condition),
    value: accuracy,
    interval,
    differs: Boolean(loss?.positional && loss.weakPositions.includes(Number(condition))),
  }));
  const values = [
    alone?.accuracy ?? 0,
    ...points.flatMap(({ value, interval }) => [interval?.low ?? value, interval?.high ?? value]),
  ];
  const chart = positionCurve({
    measure: "accuracies",
    label: "Accuracy",
    points,
    band: undefined,
    alone: alone?.accuracy,
    domain: [
      AXIS_STEP * Math.floor(Math.min(...values) / AXIS_STEP),
      AXIS_STEP * Math.ceil(Math.max(...values) / AXIS_STEP),
    ],
  });
  const legend = chart.legend.map((entry) =>
    entry.mark === "diamond" ? { ...entry, label: "A weak position" } : entry,
  );
  return { ...chart, legend };
}

export function causeChart({ causes, loss }: ExplainReport): Chart {
  return estimatesChart({
    title: "The parts of the loss",
    up: "Points",
    estimates: causes.map(({ cause, points, interval, named }) => ({
      name: cause,
      value: points,
      interval,
      marked: named,
    })),
    levels: [
      { value: loss?.points ?? 0, colour: "var(--alert)", label: "The whole loss" },
      { ...NOTHING, label: "No part of it" },
    ],
    markedAs: "A cause",
  });
}

export function remedyChart({ flags, gain, interval }: RemedyResult): Chart {
  return estimatesChart({
    title: "What the remedy wins back",
    up: "Points",
    estimates: [{ name: flags.join(" "), value: gain, interval }],
    levels: [{ ...NOTHING, label: "No gain" }],
  });
}

export function lengthChart({ lengths, under }: EffectiveContext): Chart {
  return estimatesChart({
    title: "Mean RS by the length of the context",
    across: "Segments in the context",
    up: "Mean RS, %",
    estimates: lengths.map(({ size: { segments }, relativeScore, interval }) => ({
      name: String(segments),
      value: relativeScore,
      interval,
      marked: segments >= (under?.segments ?? Infinity),
    })),
    levels: [{ value: KEPT, colour: "var(--good)", label: `${KEPT}% of the accuracy alone` }],
    markedAs: "Too long",
  });
}
