import * as Plot from "@observablehq/plot";
import { formatScore } from "../../../core/base/wording.ts";
import type { BudgetCondition, BudgetReport } from "../../../protos/types.ts";
import { type Chart, HALO, type LegendEntry } from "../../charts/chart.ts";
import { conditionAxis } from "./axis.ts";
import { measureOf } from "./presentation.ts";

const LABEL_WIDTH = 40;

export function budgetCurve(budget: BudgetReport): Chart {
  const { conditions, ladder, oracle, repeatControl } = budget;
  const title = `${measureOf(budget)} by budget`;
  const points = conditions.map(({ condition, accuracy }) => `${condition} ${formatScore(accuracy, 1)}`);
  const entries: [shown: boolean, LegendEntry][] = [
    [true, { mark: "dashed", colour: "var(--good)", label: "Oracle: the best condition for each item" }],
    [repeatControl !== undefined, { mark: "band", colour: "currentColor", label: "The headroom of noise alone" }],
    [conditions.some(({ interval }) => interval), { mark: "interval", colour: "var(--accent)", label: "95% interval" }],
    [
      ladder.length < conditions.length,
      { mark: "dot", colour: "var(--muted)", label: "Costs the same as its neighbour on the line" },
    ],
  ];
  return {
    title,
    description: `${title}: ${points.join(", ")}; oracle ${formatScore(oracle, 1)}`,
    legend: entries.filter(([shown]) => shown).map(([, entry]) => entry),
    plot: (width) => plot(budget, width),
  };
}

function plot(budget: BudgetReport, width: number): Plot.PlotOptions {
  const { conditions, ladder, oracle = 0, bestFixed = 0, headroom, bestFixedCondition, repeatControl } = budget;
  const room = (width - 80) / conditions.length;
  const isOnLadder = ({ condition }: BudgetCondition): boolean => ladder.includes(condition);
  const place = { x: "condition", y: "accuracy" };
  const noise = (repeatControl?.withText ?? repeatControl?.withoutText)?.noise;
  const { marginBottom, x } = conditionAxis(
    conditions.map(({ condition }) => condition),
    width,
  );
  return {
    marginBottom,
    marginRight: 16,
    x: { ...x, type: "point", padding: 0.5 },
    y: {
      label: `${measureOf(budget)}, %`,
      labelArrow: "none",
      ticks: 5,
      tickSize: 0,
      grid: true,
      nice: true,
      insetBottom: 20,
      insetTop: 12,
    },
    marks: [
      noise === undefined
        ? []
        : Plot.rect([0], { y1: bestFixed, y2: bestFixed + noise, fill: "currentColor", fillOpacity: 0.1 }),
      Plot.ruleY([oracle], { stroke: "var(--good)", strokeWidth: 2, strokeDasharray: "6 4" }),
      Plot.text([oracle], {
        ...HALO,
        y: (level) => level,
        text: () => `oracle ${formatScore(oracle, 1)}, ${formatScore(headroom, 1)} above ${bestFixedCondition}`,
        fill: "var(--good)",
        frameAnchor: "left",
        dx: 4,
        dy: -11,
      }),
      Plot.ruleX(
        conditions.flatMap(({ condition, interval }) => (interval ? [{ condition, ...interval }] : [])),
        {
          x: "condition",
          y1: "low",
          y2: "high",
          stroke: "var(--accent)",
          strokeOpacity: 0.3,
          strokeWidth: Math.min(8, room / 2),
        },
      ),
      Plot.line(conditions.filter(isOnLadder), { ...place, stroke: "var(--accent)", strokeWidth: 2.5 }),
      Plot.dot(conditions, {
        ...place,
        fill: (condition: BudgetCondition) => (isOnLadder(condition) ? "var(--accent)" : "var(--muted)"),
        stroke: "var(--surface)",
        r: Math.min(5, room / 2),
      }),
      Plot.text(
        conditions.filter(({ condition }) => room >= LABEL_WIDTH || condition === bestFixedCondition),
        { ...place, ...HALO, text: ({ accuracy }: BudgetCondition) => formatScore(accuracy, 1), dy: 17 },
      ),
    ],
  };
}
