// A budget report in words and cells, which the terminal and the pages each lay out.

import { counted, formatInterval, formatScore } from "../../../core/base/wording.ts";
import { TEXT } from "../../../core/protocols/budget/conditions.ts";
import type { BudgetReport, BudgetStratum, Cascade, Recommendation, TrajectoryClass } from "../../../protos/types.ts";

export interface BudgetFigure {
  name: string;
  value: string;
  beside: string | undefined;
  meaning: string;
}

export const CLASS_NAMES: Record<TrajectoryClass, string> = {
  "always-correct": "Always correct",
  "always-wrong": "Always wrong",
  increasing: "Increasing",
  decreasing: "Decreasing",
  "inverted-u": "Inverted U",
  u: "U",
  "text-dominant": "Text-dominant",
  other: "Other",
};

export function formatCount(count: number | undefined): string {
  return count?.toLocaleString("en-US") ?? "n/a";
}

/** In millions of pixels. */
export function formatCost(cost: number): string {
  return formatScore(cost / 1e6);
}

export function measureOf({ continuous }: Pick<BudgetReport, "continuous">): string {
  return continuous ? "Score" : "Accuracy";
}

export function budgetFigures(budget: BudgetReport): BudgetFigure[] {
  const { intervals, counts, continuous, headroomWithoutText } = budget;
  const figure = (
    name: string,
    key: keyof BudgetStratum["intervals"],
    meaning: string,
    items?: number,
  ): BudgetFigure[] => {
    if (budget[key] === undefined) return [];
    const behind = items === undefined ? "" : ` (${counted(items, "item")})`;
    return [
      { name, value: formatScore(budget[key]), beside: formatInterval(intervals[key]), meaning: meaning + behind },
    ];
  };
  const withoutText = headroomWithoutText === undefined ? "" : `; ${formatScore(headroomWithoutText)} without text`;
  return [
    ...figure("Best fixed", "bestFixed", `The best single condition, ${budget.bestFixedCondition}`),
    ...figure("Oracle", "oracle", continuous ? "Each item at its best" : "Correct under any condition", counts?.oracle),
    ...figure(continuous ? "Oracle gap" : "Headroom", "headroom", `Oracle minus best fixed${withoutText}`),
    ...figure("Confusion", "confusion", "Correct, then wrong at a higher cost", counts?.confused),
    ...figure("Text overwrite", "textOverwrite", "Correct with text, wrong with frames", counts?.overwritten),
    ...figure(
      "Terminal regression",
      "terminalRegression",
      "Correct, but not at the top cost",
      counts?.terminalRegressions,
    ),
    ...budget.regressions.map(({ drop, rate, items, interval }) => ({
      name: `Regression ≥ ${drop}`,
      value: formatScore(rate),
      beside: formatInterval(interval),
      meaning: `Lose ${counted(drop, "point")} or more at a higher cost (${counted(items, "item")})`,
    })),
  ];
}

/** How the noise is measured, or how to have it measured. */
export function describeControl({ repeatControl, conditions, ladder }: BudgetReport): string | undefined {
  if (repeatControl) {
    const { budget, conditions: repeats, items } = repeatControl;
    return `${budget} was asked ${repeats.length} times with shifted frame times, on ${counted(items, "item")}. Its headroom is noise alone.`;
  }
  const visual = conditions.map(({ condition }) => condition).filter((name) => name !== TEXT);
  if (visual.length < 2) return undefined;
  const budget = ladder[ladder.length >> 1];
  return (
    "Headroom is partly noise: four blind guesses among four options have an oracle of 68%. To see how much, run with " +
    `--repeat-control ${budget}, or add results with shifted frame times as the conditions ${budget}/shift-1 and on.`
  );
}

export function describeRecommendations({ cascades, uninformative }: BudgetReport): string[] {
  if (!cascades) return [];
  const { recommendation: paid, sharedRecommendation: shared, maxLoss } = cascades;
  if (!paid)
    return [`No policy is recommended: ${uninformative ? "the model is uninformative" : "that takes 20 clips"}.`];
  const sentences = [
    `Cheapest within ${counted(maxLoss, "point")} of the best fixed condition: ${describe(paid, "paid")}`,
  ];
  if (shared && shared.policy.name !== paid.policy.name) {
    sentences.push(`If the server keeps the frames of earlier stages: ${describe(shared, "shared")}`);
  }
  return sentences;
}

function lossOrGain({ loss, lossInterval }: Recommendation): string {
  const isGain = loss < 0;
  const interval = lossInterval && isGain ? { low: -lossInterval.high, high: -lossInterval.low } : lossInterval;
  const range = interval ? ` (${formatInterval(interval)})` : "";
  return `a ${isGain ? "gain" : "loss"} of ${formatScore(Math.abs(loss))}${range}`;
}

function describe(recommendation: Recommendation, basis: "paid" | "shared"): string {
  const { policy, reference, saving, holds, chosenOnClips, scoredOnClips } = recommendation;
  const halves = `chosen on ${counted(chosenOnClips, "clip")}. On the other ${formatCount(scoredOnClips)} it gets ${formatScore(policy.accuracy)}`;
  if (policy.name === reference.name) return `${policy.name} itself, ${halves}.`;
  return (
    `${policy.name}, ${halves} against ${formatScore(reference.accuracy)} for ${reference.name}, ` +
    `${lossOrGain(recommendation)}, at ${formatScore(saving, 0)}% less ${basis} cost.` +
    (holds ? "" : ` That is over the limit, so stay with ${reference.name}.`)
  );
}

/** Why a kind of cascade is absent. */
export function cascadeNote({ cascades, continuous }: BudgetReport): string | undefined {
  const has = (wanted: Cascade["rule"]): boolean => cascades?.policies.some(({ rule }) => rule === wanted) ?? false;
  if (continuous || !has("oracle-gated") || has("margin")) return undefined;
  return "Margin cascades need option probabilities: run with --option-probabilities.";
}
