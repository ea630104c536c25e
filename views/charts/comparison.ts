import * as Plot from "@observablehq/plot";
import { formatScore } from "../../core/base/wording.ts";
import { curveOfChanges } from "../../core/comparison/changes.ts";
import { labelIn } from "../../core/protocols/common/metrics.ts";
import type { Change, Changes } from "../../protos/types.ts";
import type { Chart } from "./chart.ts";

const CHARACTER_WIDTH = 8;
const LEAST_SPAN = 20;

type Point = Change & { name: string };

/** Both sides' curves. Undefined where there is no curve. */
export function comparisonChart(changes: Changes, continuous: boolean): Chart | undefined {
  const curve = curveOfChanges(changes);
  if (!curve) return undefined;
  const points = curve.points.map(({ at, change }): Point => ({ ...change, name: String(at) }));
  const label = labelIn({ continuous }, curve.metric.label);
  const axis = curve.metric.by;
  const listed = (side: "baseline" | "candidate"): string =>
    points.map((point) => formatScore(point[side], 1)).join(", ");
  return {
    title: `${label} by ${axis}`,
    description: `${label} by ${axis}. Baseline: ${listed("baseline")}. Candidate: ${listed("candidate")}.`,
    legend: [
      { mark: "dashed", colour: "var(--muted)", label: "Baseline" },
      { mark: "line", colour: "var(--accent)", label: "Candidate" },
      ...(points.some(differs)
        ? [{ mark: "diamond", colour: "var(--alert)", label: "The change's 95% interval leaves out 0" } as const]
        : []),
    ],
    plot: (width) =>
      plot(points, label, axis === "position" ? "Position of the probe in the context" : "Condition", width),
  };
}

function differs({ interval }: Change): boolean {
  return interval !== undefined && (interval.low > 0 || interval.high < 0);
}

function plot(points: Point[], label: string, axis: string, width: number): Plot.PlotOptions {
  const names = points.map(({ name }) => name);
  const widest = CHARACTER_WIDTH * (1 + Math.max(...names.map(({ length }) => length)));
  const everyTick = Math.ceil((widest * names.length) / (width - 80));
  const levels = points.flatMap(({ baseline, candidate }) => [baseline, candidate]);
  const top = Math.max(LEAST_SPAN, ...levels);
  const [baseline, candidate] = [
    { x: "name", y: "baseline" },
    { x: "name", y: "candidate" },
  ];
  return {
    x: {
      type: "point",
      domain: names,
      label: axis,
      tickSize: 0,
      ticks: names.filter((_, index) => index % everyTick === 0),
    },
    y: {
      label: `${label}, %`,
      labelArrow: "none",
      domain: [Math.min(top - LEAST_SPAN, ...levels), top],
      nice: true,
      ticks: 5,
      tickSize: 0,
      grid: true,
      inset: 8,
    },
    marks: [
      Plot.line(points, { ...baseline, stroke: "var(--muted)", strokeWidth: 2, strokeDasharray: "5 4" }),
      Plot.dot(points, { ...baseline, stroke: "var(--muted)", fill: "var(--surface)", r: 4 }),
      Plot.line(points, { ...candidate, stroke: "var(--accent)", strokeWidth: 2.5 }),
      Plot.dot(points, { ...candidate, fill: "var(--accent)", r: 4.5 }),
      Plot.dot(points.filter(differs), { ...candidate, symbol: "square", rotate: 45, fill: "var(--alert)", r: 6 }),
    ],
  };
}
