// Whether a model's choices are spread over the letters as the right answers are.
import type { OptionCoverage } from "../../protos/types.ts";
import { at } from "../collections.ts";
import type { TrialResult } from "../results.ts";
import { sum } from "../statistics/summary.ts";
import type { Grid } from "./table.ts";

const COLLAPSED_SKEW = 0.25;
const FALSE_ALARMS = 0.01;

/** For each condition whose rows tell the choice and the truth. */
export function optionCoverageOf({ conditions, rows, continuous }: Grid): OptionCoverage[] {
  if (continuous) return [];
  return conditions.flatMap(({ name }, column) => {
    const trials = rows.map((row) => at(row.trials, column)).filter(({ choice, truth }) => choice && truth);
    return trials.length > 0 ? [coverageOf(name, trials)] : [];
  });
}

function coverageOf(condition: string, trials: TrialResult[]): OptionCoverage {
  const alphabet = [...new Set(trials.flatMap(({ choice = "", truth = "" }) => [choice, truth]))].sort();
  const letters = alphabet.map((letter) => {
    const chosen = trials.filter(({ choice }) => choice === letter);
    const isRight = ({ truth }: TrialResult): boolean => truth === letter;
    return {
      letter,
      chosen: chosen.length,
      right: trials.filter(isRight).length,
      chosenAndRight: chosen.filter(isRight).length,
    };
  });
  const favoured = letters.filter(({ chosen, right }) => chosen > right);
  const skew = sum(favoured.map(({ chosen, right }) => chosen - right)) / trials.length;
  // Hoeffding's bound for each set of letters, with the doubt of both the choices and the truths.
  const byLuck = 2 ** alphabet.length * Math.exp(-trials.length * skew ** 2);
  return {
    condition,
    letters,
    favoured: favoured.map(({ letter }) => letter),
    skew: 100 * skew,
    collapsed: skew >= COLLAPSED_SKEW && byLuck <= FALSE_ALARMS,
  };
}
