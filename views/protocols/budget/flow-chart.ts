import * as Plot from "@observablehq/plot";
import { at, range } from "../../../core/base/collections.ts";
import type { BudgetReport, Churn } from "../../../protos/types.ts";
import { type Chart, HALO } from "../../charts/chart.ts";
import { conditionAxis } from "./axis.ts";

/** Items that go one way between two steps. `from` and `to` are its lower edge at each. */
interface Ribbon {
  step: number;
  from: number;
  to: number;
  items: number;
  colour: string;
  /** Only items that change have one. */
  sign?: string;
}

/** The gap between the correct items and the wrong ones, as a share of the items. */
const GAP = 0.12;
/** In steps. */
const HALF_BAR = 0.06;
const LABEL_WIDTH = 80;
const COLOURS = { correct: "var(--accent)", wrong: "var(--muted)", gained: "var(--good)", lost: "var(--alert)" };

export function budgetFlow(budget: BudgetReport): Chart {
  const steps = budget.churn.map(
    ({ from, to, wrongToCorrect, correctToWrong }) =>
      `from ${from} to ${to}, ${wrongToCorrect} turn correct and ${correctToWrong} wrong`,
  );
  return {
    title: "Flow of items between budgets",
    description: `Flow of items: ${steps.join("; ")}`,
    legend: [
      { mark: "square", colour: COLOURS.correct, label: "Correct" },
      { mark: "square", colour: COLOURS.wrong, label: "Wrong" },
      { mark: "square", colour: COLOURS.gained, label: "Turns correct" },
      { mark: "square", colour: COLOURS.lost, label: "Turns wrong" },
    ],
    plot: (width) => plot(budget, width),
  };
}

function plot({ churn, ladder, items, conditions }: BudgetReport, width: number): Plot.PlotOptions {
  const gap = GAP * items;
  const bars = ladder.flatMap((name, step) => {
    const correct = conditions.find(({ condition }) => condition === name)?.correct ?? 0;
    return [
      { step, low: 0, high: correct, colour: COLOURS.correct },
      { step, low: correct + gap, high: items + gap, colour: COLOURS.wrong },
    ];
  });
  const ribbons = churn.flatMap((own, step) => ribbonsOf(own, step, gap)).filter((ribbon) => ribbon.items > 0);
  const changes = ribbons.filter(({ sign }) => sign);
  const hasRoom = width / churn.length >= LABEL_WIDTH;
  // The two ribbons of changed items cross in the middle, so each is labelled at its end.
  const label = { ...HALO, x: ({ step }: Ribbon) => step + 1 - HALF_BAR, y: (own: Ribbon) => own.to + own.items / 2 };
  const { marginBottom, x } = conditionAxis(ladder, width);
  return {
    marginBottom,
    marginTop: 12,
    marginLeft: 24,
    marginRight: 24,
    x: {
      ...x,
      domain: [-HALF_BAR, churn.length + HALF_BAR],
      ticks: range(ladder.length),
      tickFormat: (step) => at(ladder, step),
    },
    y: { axis: null, domain: [0, items + gap] },
    marks: [
      ribbons.map(({ step, from, to, items: size, colour, sign }) =>
        Plot.areaY([from, to], {
          x: [step + HALF_BAR, step + 1 - HALF_BAR],
          y1: [from, to],
          y2: [from + size, to + size],
          curve: "bump-x",
          fill: colour,
          fillOpacity: sign ? 0.7 : 0.16,
        }),
      ),
      Plot.rect(bars, {
        x1: ({ step }) => step - HALF_BAR,
        x2: ({ step }) => step + HALF_BAR,
        y1: "low",
        y2: "high",
        fill: "colour",
      }),
      Plot.text(hasRoom ? changes : [], {
        ...label,
        text: (own: Ribbon) => `${own.sign}${own.items}`,
        textAnchor: "end",
        dx: -5,
      }),
    ],
  };
}

/** The correct items are at the bottom, and those that change lie next to the gap. */
function ribbonsOf(
  { stayedCorrect, correctToWrong, wrongToCorrect, stayedWrong }: Churn,
  step: number,
  gap: number,
): Ribbon[] {
  const settled = stayedCorrect + correctToWrong + wrongToCorrect + gap;
  return [
    { step, from: 0, to: 0, items: stayedCorrect, colour: COLOURS.correct },
    { step, from: settled, to: settled, items: stayedWrong, colour: COLOURS.wrong },
    {
      step,
      from: settled - wrongToCorrect,
      to: stayedCorrect,
      items: wrongToCorrect,
      colour: COLOURS.gained,
      sign: "+",
    },
    { step, from: stayedCorrect, to: settled - correctToWrong, items: correctToWrong, colour: COLOURS.lost, sign: "−" },
  ];
}
