// Whether a model's choices are spread over the letters as the right answers are.
import type { OptionCoverage } from "../../../../protos/types.ts";
import { at } from "../../../base/collections.ts";
import type { TrialResult } from "../../../evaluation/results.ts";
import { sum } from "../../../statistics/summary.ts";
import type { Grid } from "../table.ts";

const COLLAPSED_SKEW = 0.25;
const FALSE_ALARMS = 0.01;

/** For each condition whose rows tell what was chosen. */
export function optionCoverageOf({ conditions, rows, continuous }: Grid): OptionCoverage[] {
  if (continuous) return [];
  return conditions.flatMap(({ name }, column) => {
    const trials = rows.map((row) => at(row.trials, column));
    return trials.some(({ choice }) => choice) ? [coverageOf(name, trials)] : [];
  });
}

/** A reply may choose nothing and a row may lack its truth, so the two sides are compared as shares. */
function coverageOf(condition: string, trials: TrialResult[]): OptionCoverage {
  const choices = trials.flatMap(({ choice }) => choice ?? []);
  const truths = trials.flatMap(({ truth }) => truth ?? []);
  const letters = [...new Set([...choices, ...truths])].sort().map((letter) => ({
    letter,
    chosen: choices.filter((choice) => choice === letter).length,
    right: truths.filter((truth) => truth === letter).length,
    chosenAndRight: trials.filter(({ choice, outcome }) => choice === letter && outcome === "correct").length,
  }));
  if (truths.length === 0) return { condition, letters, favoured: [], collapsed: false };
  const excesses = letters.map(({ chosen, right }) => chosen / choices.length - right / truths.length);
  const skew = sum(excesses.filter((excess) => excess > 0));
  // Hoeffding's bound on the difference of two shares, for each set of letters.
  const byLuck = 2 ** letters.length * Math.exp((-2 * skew ** 2) / (1 / choices.length + 1 / truths.length));
  return {
    condition,
    letters,
    favoured: letters.filter((_, index) => at(excesses, index) > 0).map(({ letter }) => letter),
    skew: 100 * skew,
    collapsed: skew >= COLLAPSED_SKEW && byLuck <= FALSE_ALARMS,
  };
}
