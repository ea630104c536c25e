import * as Plot from "@observablehq/plot";
import { formatScore } from "../../../core/base/wording.ts";
import { type Chart, HALO, type LegendEntry } from "../../charts/chart.ts";
import type { Curve } from "./presentation.ts";

type Point = Curve["points"][number];

const LABEL_WIDTH = 44;
const TICK_WIDTH = 24;

const LEGEND: Record<"interval" | "band" | "differs", LegendEntry> = {
  interval: { mark: "interval", colour: "var(--accent)", label: "95% interval" },
  band: { mark: "band", colour: "currentColor", label: "Where noise alone keeps the whole curve, 19 times in 20" },
  differs: { mark: "diamond", colour: "var(--alert)", label: "Differs from the mean" },
};

export function positionCurve(curve: Curve): Chart {
  const { label, points, band } = curve;
  return {
    title: `${label} by position`,
    description: `${label} by position: ${points.map(({ value }) => formatScore(value, 1)).join(", ")}`,
    legend: [
      ...(points.some(({ interval }) => interval) ? [LEGEND.interval] : []),
      ...(band ? [LEGEND.band] : []),
      ...(points.some(({ differs }) => differs) ? [LEGEND.differs] : []),
    ],
    plot: (width) => plot(curve, width),
  };
}

function plot({ label, points, band, alone, domain }: Curve, width: number): Plot.PlotOptions {
  const roomPerPoint = (width - 80) / points.length;
  const everyTick = Math.ceil(TICK_WIDTH / roomPerPoint);
  const values = points.map(({ value }) => value);
  const extremes = new Set([values.indexOf(Math.min(...values)), values.indexOf(Math.max(...values))]);
  const labelled = points.filter((_, index) => roomPerPoint >= LABEL_WIDTH || extremes.has(index));
  // A label goes on the outside of a bend, where the line is not.
  const inDip = (point: Point): boolean => {
    const index = points.indexOf(point);
    const neighbours = (values[index - 1] ?? point.value) + (values[index + 1] ?? point.value);
    return 2 * point.value < neighbours;
  };
  const place = { x: "position", y: "value" };
  const valueLabel = { ...place, ...HALO, text: ({ value }: Point) => formatScore(value, 1) };
  return {
    x: {
      label: "Position of the probe in the context",
      labelAnchor: "center",
      labelArrow: "none",
      ticks: points.filter((_, index) => index % everyTick === 0).map(({ position }) => position),
      tickFormat: "d",
      tickSize: 0,
      inset: 20,
    },
    y: {
      label: `${label}, %`,
      labelArrow: "none",
      domain,
      ticks: 5,
      tickSize: 0,
      grid: true,
      insetBottom: 24,
      insetTop: 10,
    },
    marks: [
      band
        ? Plot.rect([band], {
            y1: "low",
            y2: "high",
            fill: "currentColor",
            fillOpacity: 0.1,
            ariaDescription: "Noise band",
          })
        : [],
      alone === undefined
        ? []
        : [
            Plot.ruleY([alone], { strokeDasharray: "5 4", strokeOpacity: 0.6 }),
            Plot.text([alone], {
              y: (level) => level,
              text: () => "alone",
              frameAnchor: "right",
              textAnchor: "start",
              dx: 6,
            }),
          ],
      Plot.ruleX(
        points.flatMap(({ position, interval }) => (interval ? [{ position, ...interval }] : [])),
        {
          x: "position",
          y1: "low",
          y2: "high",
          stroke: "var(--accent)",
          strokeOpacity: 0.3,
          strokeWidth: Math.min(8, roomPerPoint / 2),
          ariaDescription: "95% intervals",
        },
      ),
      Plot.line(points, { ...place, stroke: "var(--accent)", strokeWidth: 2.5 }),
      Plot.dot(points, {
        ...place,
        fill: ({ differs }: Point) => (differs ? "var(--alert)" : "var(--accent)"),
        stroke: "var(--surface)",
        r: Math.min(5, roomPerPoint / 2),
      }),
      Plot.dot(
        points.filter(({ differs }) => differs),
        { ...place, symbol: "square", rotate: 45, fill: "var(--alert)", r: Math.min(6, roomPerPoint / 2) },
      ),
      Plot.text(labelled.filter(inDip), { ...valueLabel, dy: 17 }),
      Plot.text(
        labelled.filter((point) => !inDip(point)),
        { ...valueLabel, dy: -15 },
      ),
    ],
  };
}
