import * as Plot from "@observablehq/plot";
import { formatScore } from "../../../core/base/wording.ts";
import type { AblationCondition, AblationReport } from "../../../protos/types.ts";
import { type Chart, HALO, type LegendEntry } from "../../charts/chart.ts";
import { measureOf } from "./text-tables.ts";

export function ablationChart(ablation: AblationReport): Chart {
  const { conditions, chanceAccuracy } = ablation;
  const title = `${measureOf(ablation)} by condition`;
  const full = conditions.slice(0, 1).map(({ accuracy }) => accuracy);
  const chance = chanceAccuracy === undefined ? [] : [chanceAccuracy];
  const intervals = conditions.flatMap(({ condition, interval }) => (interval ? [{ condition, ...interval }] : []));
  const entries: [shown: unknown[], LegendEntry][] = [
    [full, { mark: "dashed", colour: "var(--good)", label: "All the frames, in their true order" }],
    [chance, { mark: "dashed", colour: "var(--muted)", label: "Chance" }],
    [intervals, { mark: "interval", colour: "var(--accent)", label: "95% interval" }],
  ];
  const place = { x: "condition", y: "accuracy" };
  const dashed = { strokeWidth: 2, strokeDasharray: "6 4" };
  return {
    title,
    description: `${title}: ${conditions.map((one) => `${one.condition} ${formatScore(one.accuracy, 1)}`).join(", ")}`,
    legend: entries.filter(([shown]) => shown.length > 0).map(([, entry]) => entry),
    plot: () => ({
      marginBottom: 30,
      marginRight: 16,
      x: {
        domain: conditions.map(({ condition }) => condition),
        type: "point",
        padding: 0.5,
        label: null,
        tickSize: 0,
      },
      y: {
        domain: [0, 100],
        label: `${measureOf(ablation)}, %`,
        labelArrow: "none",
        ticks: 5,
        tickSize: 0,
        grid: true,
      },
      marks: [
        Plot.ruleY(full, { ...dashed, stroke: "var(--good)" }),
        Plot.ruleY(chance, { ...dashed, stroke: "var(--muted)" }),
        Plot.ruleX(intervals, {
          x: "condition",
          y1: "low",
          y2: "high",
          stroke: "var(--accent)",
          strokeOpacity: 0.3,
          strokeWidth: 8,
        }),
        Plot.dot(conditions, { ...place, fill: "var(--accent)", stroke: "var(--surface)", r: 5 }),
        Plot.text(conditions, {
          ...place,
          ...HALO,
          text: ({ accuracy }: AblationCondition) => formatScore(accuracy, 1),
          textAnchor: "start",
          dx: 9,
        }),
      ],
    }),
  };
}
