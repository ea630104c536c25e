import * as Plot from "@observablehq/plot";
import { formatScore } from "../../core/base/wording.ts";
import type { HistoryPoint } from "../../protos/types.ts";
import type { DriftFigure } from "../model/protocol-view.ts";
import { type Chart, HALO, type LegendEntry } from "./chart.ts";

interface Point {
  index: number;
  name: string;
  value: number;
  low?: number;
  high?: number;
  noise?: number;
  failed: boolean;
}

const CHARACTER_WIDTH = 8;
const NAME_CHARACTERS = 14;
/** Small wobbles must not look like cliffs. */
const LEAST_SPAN = 10;

/** Undefined if no checkpoint has the metric. */
export function driftChart(history: HistoryPoint[], entry: string, figure: DriftFigure): Chart | undefined {
  const hasSteps = history.every(({ step }) => step !== undefined);
  const points = history
    .flatMap(({ checkpoint, step, metrics }) => {
      const [value, low, high, noise] = ["", "_low", "_high", "_noise"].map(
        (end) => metrics[`${entry}/${figure.metric}${end}`],
      );
      const name = hasSteps ? String(step) : checkpoint;
      return value === undefined ? [] : [{ name, value, low, high, noise, failed: metrics[`${entry}/verdict`] === -1 }];
    })
    .map((point, index): Point => ({ ...point, index }));
  if (points.length === 0) return undefined;
  const legend: (LegendEntry | false)[] = [
    points.some(({ low }) => low !== undefined) && { mark: "interval", colour: "var(--accent)", label: "95% interval" },
    points.some(({ noise }) => noise !== undefined) && {
      mark: "band",
      colour: "currentColor",
      label: figure.noise ?? "Noise",
    },
    points.some(({ failed }) => failed) && { mark: "diamond", colour: "var(--alert)", label: "Failed its gate" },
  ];
  return {
    title: figure.title,
    description: `${figure.title}, by checkpoint: ${points.map(({ value }) => formatScore(value, 1)).join(", ")}`,
    legend: legend.filter((one) => one !== false),
    plot: (width) => plot(points, figure, hasSteps ? "Training step" : "Checkpoint", width),
  };
}

function plot(points: Point[], { unit, change, noise }: DriftFigure, axis: string, width: number): Plot.PlotOptions {
  const names = points.map(({ name }) =>
    name.length > NAME_CHARACTERS ? `…${name.slice(1 - NAME_CHARACTERS)}` : name,
  );
  const room = (width - 80) / points.length;
  const everyTick = Math.ceil((CHARACTER_WIDTH * (2 + Math.max(...names.map(({ length }) => length)))) / room);
  const levels = points.flatMap(({ value, low, high, noise }) => [value, low ?? value, high ?? value, noise ?? value]);
  if (change || noise) levels.push(0);
  const top = Math.max(...levels);
  const bottom = Math.min(...levels);
  const place = { x: "index", y: "value" };
  const radius = Math.max(1.5, Math.min(4.5, room / 2));
  return {
    height: Math.round(170 + width / 10),
    x: {
      label: axis,
      labelAnchor: "center",
      labelArrow: "none",
      domain: [-0.5, points.length - 0.5],
      ticks: points.map(({ index }) => index).filter((index) => (points.length - 1 - index) % everyTick === 0),
      tickFormat: (index: number) => names[index],
      tickSize: 0,
    },
    y: {
      label: unit,
      labelArrow: "none",
      domain: noise ? [bottom, Math.max(top, LEAST_SPAN)] : [Math.min(bottom, top - LEAST_SPAN), top],
      nice: true,
      ticks: 4,
      tickSize: 0,
      grid: true,
      insetTop: 8,
    },
    marks: [
      Plot.rect(points, {
        x1: ({ index }: Point) => index - 0.5,
        x2: ({ index }: Point) => index + 0.5,
        y1: 0,
        y2: "noise",
        fill: "currentColor",
        fillOpacity: 0.1,
        shapeRendering: "crispEdges",
        filter: ({ noise }: Point) => noise !== undefined,
      }),
      change ? Plot.ruleY([0], { strokeDasharray: "5 4", strokeOpacity: 0.6 }) : [],
      Plot.ruleX(
        points.filter(({ low }) => low !== undefined),
        {
          x: "index",
          y1: "low",
          y2: "high",
          stroke: "var(--accent)",
          strokeOpacity: 0.3,
          strokeWidth: Math.min(8, room / 2),
        },
      ),
      Plot.line(points, { ...place, stroke: "var(--accent)", strokeWidth: 2.5 }),
      Plot.dot(points, {
        ...place,
        fill: "var(--accent)",
        r: radius,
        title: ({ name, value }: Point) => `${name}: ${formatScore(value)}`,
      }),
      Plot.dot(
        points.filter(({ failed }) => failed),
        { ...place, symbol: "square", rotate: 45, fill: "var(--alert)", r: radius + 1.5 },
      ),
      Plot.text(points.slice(-1), {
        ...place,
        ...HALO,
        text: ({ value }: Point) => formatScore(value, 1),
        dx: 11,
        textAnchor: "start",
      }),
    ],
  };
}
