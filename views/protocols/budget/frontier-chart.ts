import * as Plot from "@observablehq/plot";
import { formatScore } from "../../../core/base/wording.ts";
import type { BudgetReport, Cascade, Cascades } from "../../../protos/types.ts";
import { type Chart, HALO, type LegendEntry, seriesColour } from "../../charts/chart.ts";
import { formatCost, measureOf } from "./presentation.ts";

type Basis = "paidCost" | "sharedCost";

const RULES: Record<Cascade["rule"], LegendEntry> = {
  fixed: { mark: "dot", colour: seriesColour(0), label: "One condition" },
  agreement: { mark: "dot", colour: seriesColour(1), label: "Agreement cascade" },
  margin: { mark: "dot", colour: seriesColour(3), label: "Margin cascade" },
  "oracle-gated": { mark: "diamond", colour: "var(--good)", label: "Oracle-gated: an upper bound" },
};

const WIDTH_FOR_LABELS = 500;

export function budgetFrontier(budget: BudgetReport, cascades: Cascades): Chart {
  const { policies, paidFrontier, sharedFrontier } = cascades;
  const title = `${measureOf(budget)} against cost`;
  const best = named(policies, paidFrontier).map(
    ({ name, accuracy, paidCost }) => `${name} ${formatScore(accuracy, 1)} at ${formatCost(paidCost)} million pixels`,
  );
  const differs = named(policies, sharedFrontier).some(({ rule }) => rule !== "fixed");
  return {
    title,
    description: `${title}. The frontier: ${best.join("; ")}`,
    legend: [
      { mark: "line", colour: "var(--accent)", label: "Frontier" },
      ...(differs
        ? [{ mark: "dashed", colour: "var(--muted)", label: "Frontier if stages share their frames" } as const]
        : []),
      ...[...new Set(policies.map(({ rule }) => rule))].map((rule) => RULES[rule]),
    ],
    plot: (width) => plot(measureOf(budget), cascades, differs, width),
  };
}

function named(policies: Cascade[], names: string[]): Cascade[] {
  return names.flatMap((wanted) => policies.filter(({ name }) => name === wanted));
}

function plot(measure: string, cascades: Cascades, withShared: boolean, width: number): Plot.PlotOptions {
  // `text` does not fit on a log scale, and would squeeze all the other policies into a corner.
  const policies = cascades.policies.filter(({ paidCost }) => paidCost > 0);
  const place = (basis: Basis): Plot.DotOptions => ({ x: (policy: Cascade) => policy[basis] / 1e6, y: "accuracy" });
  const frontier = named(policies, cascades.paidFrontier);
  const withRule = (...rules: Cascade["rule"][]): Cascade[] => policies.filter(({ rule }) => rules.includes(rule));
  const fill = ({ rule }: Cascade): string => RULES[rule].colour;
  const labelled = frontier.filter(
    ({ rule }, index) => rule === "fixed" && (width >= WIDTH_FOR_LABELS || index % 2 === 0),
  );
  return {
    marginRight: 24,
    x: {
      type: "log",
      base: 2,
      label: "Paid cost of an item, in millions of pixels",
      labelAnchor: "center",
      labelArrow: "none",
      tickFormat: "~g",
      tickSize: 0,
      inset: 24,
    },
    y: { label: `${measure}, %`, labelArrow: "none", ticks: 5, tickSize: 0, grid: true, nice: true, inset: 12 },
    marks: [
      Plot.line(withShared ? named(policies, cascades.sharedFrontier) : [], {
        ...place("sharedCost"),
        curve: "step-after",
        stroke: "var(--muted)",
        strokeDasharray: "5 4",
      }),
      Plot.line(frontier, { ...place("paidCost"), curve: "step-after", stroke: "var(--accent)", strokeWidth: 2.5 }),
      Plot.dot(withRule("oracle-gated"), {
        ...place("paidCost"),
        fill,
        symbol: "square",
        rotate: 45,
        r: 3.5,
        fillOpacity: 0.6,
      }),
      Plot.dot(withRule("agreement", "margin"), { ...place("paidCost"), fill, r: 3.5, fillOpacity: 0.75 }),
      Plot.dot(withRule("fixed"), { ...place("paidCost"), fill, stroke: "var(--surface)", r: 5.5 }),
      Plot.text(labelled, { ...place("paidCost"), ...HALO, text: "name", dy: -14 }),
    ],
  };
}
