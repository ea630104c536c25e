import type { BudgetReport, Obstacle } from "../../../../protos/types.ts";
import { counted, formatPercent, formatScore } from "../../../base/wording.ts";
import { MIN_CLIPS } from "../../../statistics/jackknife.ts";
import { TEXT } from "../conditions.ts";

const MEANINGLESS: Partial<Record<Obstacle, (budget: BudgetReport) => string>> = {
  unanswered: ({ unanswered }) =>
    `${formatPercent(unanswered)} of the replies hold no answer, so read some of them and fix the prompt or the token limit`,
  "at-chance": ({ chanceAccuracy }) =>
    `no budget can be told from guessing or repeating one letter (${formatPercent(chanceAccuracy)}), ` +
    "so check the model, its prompt and that it gets the frames",
  "near-zero": () => "the replies to frames score next to nothing, so read some of them beside their references",
  unchanging: () =>
    "no item's score depends on what the model is shown, so check that it gets the frames and gives no stock reply",
};

/** What was found and what to do about it, as the body of a sentence. */
export function budgetFinding(budget: BudgetReport): string {
  const { items, clips, obstacle, bestFixed, bestFixedCondition, continuous } = budget;
  if (budget.conditions.length === 0) return "there is no grid, since every condition is a repeat or a tagged run";
  if (items === 0) return "no item has a result under every condition, so fix the faults and retry";
  const meaningless = obstacle && MEANINGLESS[obstacle];
  // No model can be told from guessing on a few clips, so that is not the model's fault.
  const isTooSmall = obstacle === "at-chance" && clips < MIN_CLIPS;
  if (meaningless && !isTooSmall) return `the grid means nothing, because ${meaningless(budget)}`;
  const best = `${bestFixedCondition} ${continuous ? "scores" : "gets"} ${continuous ? formatScore(bestFixed, 1) : formatPercent(bestFixed)}`;
  if (budget.conditions.length === 1)
    return `${best} on ${counted(items, "item")}; to see what the budget changes, run two budgets or more`;
  const advice = obstacle
    ? `${counted(clips, "clip")} cannot tell this from noise, so run at least ${MIN_CLIPS}`
    : noiseAdvice(budget);
  return `${worsening(budget)}${best}, and the best condition for each item would add ${formatScore(budget.headroom, 1)} points; ${advice}`;
}

function worsening({ confusion, regressions }: BudgetReport): string {
  const largest = regressions.at(-1);
  if (largest)
    return `${formatPercent(largest.rate)} of the items lose ${largest.drop} points or more at a higher budget; `;
  return confusion === undefined
    ? ""
    : `${formatPercent(confusion)} of the items turn from correct to wrong at a higher budget; `;
}

function noiseAdvice({ repeatControl, headroom, conditions }: BudgetReport): string {
  if (headroom === 0) return "so there is no accuracy to gain by choosing for each item";
  if (!repeatControl) return "part of that is noise, which --repeat-control measures";
  const { noise } = repeatControl.withText ?? repeatControl.withoutText;
  // Lucky guesses with `text` raise both headrooms, and would only blur the test.
  const { excessInterval } = repeatControl.withoutText;
  const repeats = `repeats of ${repeatControl.budget} add ${formatScore(noise, 1)} by noise alone`;
  if (!excessInterval || excessInterval.low <= 0) return `${repeats}, so do not count on that headroom`;
  const isFair = repeatControl.conditions.length === conditions.filter(({ condition }) => condition !== TEXT).length;
  return `${repeats}, ${isFair ? "but beyond that the budget does matter item by item" : "but are too few to show all of it"}`;
}
