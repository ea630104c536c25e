import * as Plot from "@observablehq/plot";
import { formatScore } from "../../../core/base/wording.ts";
import { type Chart, HALO, seriesColour } from "../../charts/chart.ts";
import type { Series } from "./presentation.ts";

const MIN_SPAN = 20;
const BAR_HEIGHT = 42;
const COLOURS_BEFORE_DASHES = 6;

/** RS of several runs, as figures 6, 7, 8 and 10 of Video-LevelGauge draw it. Different lengths are laid over each other. */
export function sweepCurves(title: string, series: Series[]): Chart | undefined {
  const drawn = series
    .map(({ label, segments, position }, index) => ({
      label,
      segments,
      colour: seriesColour(index),
      dashed: index >= COLOURS_BEFORE_DASHES,
      points: (position?.relativeScores ?? []).map((score, place) => ({
        score,
        position: position?.positions[place] ?? 0,
        interval: position?.evidence.byPosition[place]?.interval,
      })),
    }))
    .filter(({ points }) => points.length > 0);
  if (drawn.length === 0) return undefined;
  const byDepth = new Set(drawn.map(({ segments }) => segments)).size > 1;
  const levels = drawn.flatMap(({ points }) =>
    points.flatMap(({ score, interval }) => [score, interval?.low ?? score, interval?.high ?? score]),
  );
  const top = 10 * Math.ceil(Math.max(100, ...levels) / 10);
  const bottom = Math.min(top - MIN_SPAN, 10 * Math.floor(Math.min(...levels) / 10));
  const last = drawn[0]?.segments ?? 0;

  const marks = (): Plot.Markish[] =>
    drawn.flatMap(({ segments, colour, dashed, points }) => {
      const x = ({ position }: { position: number }): number =>
        byDepth ? (100 * (position - 1)) / (segments - 1) : position;
      const spans = points.flatMap(({ position, interval }) => (interval ? [{ position, ...interval }] : []));
      return [
        Plot.areaY(spans, { x, y1: "low", y2: "high", fill: colour, fillOpacity: 0.18 / drawn.length }),
        Plot.line(points, {
          x,
          y: "score",
          stroke: colour,
          strokeWidth: 2.2,
          strokeDasharray: dashed ? "5 3" : undefined,
        }),
        Plot.dot(points, { x, y: "score", fill: colour, r: points.length > 30 ? 1.5 : 3.2 }),
      ];
    });
  return {
    title: `${title}: RS by position`,
    description: drawn
      .map(({ label, points }) => `RS for ${label}: ${points.map(({ score }) => formatScore(score, 1)).join(", ")}.`)
      .join(" "),
    legend: [
      ...drawn.map(({ label, colour, dashed }) => ({
        label,
        colour,
        mark: dashed ? ("dashed" as const) : ("line" as const),
      })),
      { label: "95% intervals", colour: "currentColor", mark: "band" },
    ],
    plot: (width) => ({
      x: {
        label: byDepth ? "Depth of the probe in the context, %" : "Position of the probe in the context",
        labelAnchor: "center",
        labelArrow: "none",
        domain: byDepth ? [0, 100] : [1, last],
        ticks: byDepth ? [0, 25, 50, 75, 100] : Math.min(last - 1, Math.floor(width / 60)),
        tickFormat: "d",
        tickSize: 0,
        inset: 12,
      },
      y: {
        label: "Relative score (RS), %",
        labelArrow: "none",
        domain: [bottom, top],
        ticks: 5,
        tickSize: 0,
        grid: true,
        insetBottom: 10,
      },
      marks: [
        Plot.ruleY([100], { strokeDasharray: "5 4", strokeOpacity: 0.6 }),
        Plot.text(["alone"], { y: () => 100, frameAnchor: "right", textAnchor: "start", dx: 6 }),
        marks(),
      ],
    }),
  };
}

/** CM of several runs, as on the right of figure 7. An uninformative run has no bar, since its CM looks too good. */
export function sweepComposites(title: string, series: Series[]): Chart | undefined {
  const bars = series.flatMap(({ label, position }, index) =>
    position?.composite === undefined || position.evidence.verdict === "uninformative"
      ? []
      : [{ label, composite: position.composite, colour: seriesColour(index) }],
  );
  if (bars.length === 0) return undefined;
  const text = ({ label, composite }: (typeof bars)[number]): string => `${label}: ${formatScore(composite, 1)}`;
  return {
    title: `${title}: CM`,
    description: `CM, where lower is better. ${bars.map(text).join("; ")}`,
    legend: [],
    plot: () => ({
      height: BAR_HEIGHT * bars.length + 60,
      marginTop: 16,
      x: {
        label: "CM: a longer bar is more bias",
        labelAnchor: "center",
        labelArrow: "none",
        ticks: 5,
        tickSize: 0,
        grid: true,
        zero: true,
      },
      y: { axis: null, domain: bars.map(({ label }) => label), padding: 0 },
      marks: [
        bars.map((bar) =>
          Plot.barX([bar], { x: "composite", y: "label", fill: bar.colour, insetTop: 22, insetBottom: 6 }),
        ),
        Plot.text(bars, { ...HALO, y: "label", text, frameAnchor: "left", dy: -9, fontWeight: 500 }),
      ],
    }),
  };
}
