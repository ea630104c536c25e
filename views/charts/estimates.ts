import * as Plot from "@observablehq/plot";
import { formatScore } from "../../core/base/wording.ts";
import type { Interval } from "../../protos/types.ts";
import { type Chart, HALO, type LegendEntry } from "./chart.ts";

export interface NamedEstimate {
  name: string;
  value: number;
  interval?: Interval | undefined;
  /** It is drawn in the colour of an alert. */
  marked?: boolean;
}

export interface Estimates {
  title: string;
  /** The names of the axes. */
  across?: string;
  up: string;
  estimates: NamedEstimate[];
  /** Dashed lines to compare with. */
  levels: { value: number; label: string; colour: string }[];
  /** What a marked estimate is. */
  markedAs?: string;
  domain?: [number, number];
}

/** A few named values side by side, each with its interval. */
export function estimatesChart({ title, across, up, estimates, levels, markedAs, domain }: Estimates): Chart {
  const intervals = estimates.flatMap(({ name, interval }) => (interval ? [{ name, ...interval }] : []));
  const legend: (LegendEntry | false)[] = [
    ...levels.map(({ label, colour }): LegendEntry => ({ mark: "dashed", colour, label })),
    intervals.length > 0 && { mark: "interval", colour: "var(--accent)", label: "95% interval" },
    estimates.some(({ marked }) => marked) && { mark: "dot", colour: "var(--alert)", label: markedAs ?? "" },
  ];
  const place = { x: "name", y: "value" };
  return {
    title,
    description: `${title}: ${estimates.map(({ name, value }) => `${name} ${formatScore(value, 1)}`).join(", ")}`,
    legend: legend.filter((entry) => entry !== false),
    plot: () => ({
      marginBottom: across ? 44 : 30,
      marginRight: 16,
      x: {
        domain: estimates.map(({ name }) => name),
        type: "point",
        padding: 0.5,
        label: across ?? null,
        labelAnchor: "center",
        tickSize: 0,
      },
      y: { domain, nice: true, label: up, labelArrow: "none", ticks: 5, tickSize: 0, grid: true },
      marks: [
        ...levels.map(({ value, colour }) =>
          Plot.ruleY([value], { strokeWidth: 2, strokeDasharray: "6 4", stroke: colour }),
        ),
        Plot.ruleX(intervals, {
          x: "name",
          y1: "low",
          y2: "high",
          stroke: "var(--accent)",
          strokeOpacity: 0.3,
          strokeWidth: 8,
        }),
        Plot.dot(estimates, {
          ...place,
          fill: ({ marked }: NamedEstimate) => (marked ? "var(--alert)" : "var(--accent)"),
          stroke: "var(--surface)",
          r: 5,
        }),
        Plot.text(estimates, {
          ...place,
          ...HALO,
          text: ({ value }: NamedEstimate) => formatScore(value, 1),
          textAnchor: "start",
          dx: 9,
        }),
      ],
    }),
  };
}
