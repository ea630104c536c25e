// Stable Curves, Unstable Items (arXiv 2608.07014): what do more frames do to each item?

import { at } from "../../base/collections.ts";
import { FramegaugeError } from "../../base/errors.ts";
import { countOutcomes } from "../../evaluation/results.ts";
import { failuresOf, isClearlyBetter } from "../../evaluation/tally.ts";
import { sum } from "../../statistics/summary.ts";
import type { Protocol } from "../common/protocol.ts";
import { analyseBudget } from "./analysis/analysis.ts";
import { budgetFinding } from "./analysis/summary.ts";
import { budgetConditionName, TEXT } from "./conditions.ts";
import { BUDGET_GAUGES } from "./gauges.ts";
import { planBudget } from "./plan.ts";
import { BUDGET_DEFAULTS, BUDGET_FIELDS, type BudgetSettings } from "./settings.ts";
import { gridShapeOf } from "./shapes.ts";
import { budgetScores } from "./statistics.ts";
import { arrangeGrid } from "./table.ts";

export const budget: Protocol<BudgetSettings> = {
  name: "budget",
  // The repeat control only adds conditions that no comparison reads.
  settings: { fields: BUDGET_FIELDS, defaults: BUDGET_DEFAULTS, uncompared: ["repeatControl"] },
  conditions: {
    plural: "budgets",
    examples: "a budget such as text, 16f or 64f@302k",
    spell: budgetConditionName,
    // Which budgets a ceiling leaves out depends on the videos, so only the results show it.
    planned: ({ budgets = [], frameCeiling }) => (frameCeiling === undefined ? budgets : []),
    allowsRepeats: true,
  },
  plan: planBudget,
  estimate({ groups }, _settings, shapes) {
    const trials = groups.flatMap((group) => group.trials);
    const sized = shapes.map(({ frames, frameWidth, frameHeight }, index) => ({
      condition: at(trials, index).condition,
      frames,
      frameWidth,
      frameHeight,
    }));
    return { grid: gridShapeOf(sized) };
  },
  analyse(input) {
    const { budget, tally, warnings } = analyseBudget(input);
    return {
      sections: { budget },
      // A missing trial outside the grid removes no item from the grid, but still counts as missing.
      tally: {
        ...tally,
        outcomes: countOutcomes(input.results),
        missingTrials: sum(budget.cells.map(({ role, missing }) => (role === "fallback" ? 0 : missing.count))),
        failures: failuresOf(input.results),
      },
      finding: budgetFinding(budget),
      warnings,
      usesClips: budget.intervals.oracle !== undefined,
    };
  },
  validity(reportOn, task) {
    const { budget } = reportOn(task);
    return budget?.uninformative ? budget.obstacle : undefined;
  },
  // The repeat control's shifted budgets, and tagged fallbacks, get no column.
  columns(named, results) {
    const conditions = arrangeGrid({ results, conditions: named }).grid.conditions.map(({ name }) => name);
    return { conditions, averaged: conditions.filter((condition) => condition !== TEXT), isPooled: true };
  },
  scores: budgetScores,
  defaultGate: ({ conditions }) => ({
    main: gated(conditions).map((condition) => ({ metric: "accuracy", condition })),
  }),
  mainAccuracies({ budget: { conditions = [] } = {} }) {
    const main = gated(conditions.map(({ condition }) => condition));
    return conditions.flatMap(({ condition, accuracy = Number.NaN }) => (main.includes(condition) ? accuracy : []));
  },
  gauges: BUDGET_GAUGES,
  subset(input) {
    const { conditions, rows } = arrangeGrid(input).grid;
    const text = conditions.findIndex(({ name }) => name === TEXT);
    if (text < 0)
      throw new FramegaugeError(
        "precondition",
        "NO_SUBSET",
        "The budget `text` is needed to tell which items need frames.",
      );
    return rows.flatMap(({ trials }) => trials.find((trial) => isClearlyBetter(trial, at(trials, text))) ?? []);
  },
};

/** `text` is left out if it can be, since a model that guesses less well is no worse at seeing. */
function gated(conditions: string[]): string[] {
  return conditions.filter((condition) => condition !== TEXT || conditions.length === 1);
}
