// Narrows results to the budgets that a user names.
import type { Provenance, Settings } from "../../../protos/types.ts";
import { FramegaugeError, refuseProblems } from "../../base/errors.ts";
import { someOf } from "../../base/wording.ts";
import type { BudgetInput } from "./analysis/analysis.ts";
import { budgetConditionName, budgetName, parseBudget } from "./conditions.ts";

/**
 * Returns the budgets' canonical names. A budget that is in none of the results is probably misspelt, and is refused.
 */
export function checkBudgets(budgets: string[], inputs: Pick<BudgetInput, "results">[]): string[] {
  const present = [...new Set(inputs.flatMap(({ results }) => results.map(({ condition }) => condition)))].sort();
  const faultOf = (given: string): string | undefined => {
    const name = budgetConditionName(given);
    const { shift, tag } = parseBudget(name ?? "") ?? {};
    if (name === undefined) return "is not a budget. Write text, 16f, 64f@302k, 64f/dense-start or 2fps@235k.";
    if (shift || tag) return `is a ${tag ? "tagged run" : "repeat"}, which is never part of a grid.`;
    return present.includes(name) ? undefined : `is in none of the results. They have ${someOf(present)}.`;
  };
  const problems = budgets.flatMap((given) => {
    const fault = faultOf(given);
    return fault ? [{ field: "budgets", message: `${JSON.stringify(given)} ${fault}` }] : [];
  });
  refuseProblems("BUDGETS_INVALID", "the budgets", problems);
  return [...new Set(budgets.flatMap((given) => budgetConditionName(given) ?? []))];
}

/** Keeps the rows of these budgets and of their repeats. */
export function onBudgets<Input extends BudgetInput>(input: Input, budgets: string[]): Input {
  const isKept = (condition: string): boolean => {
    const budget = parseBudget(condition);
    return budgets.includes(budget?.shift ? budgetName({ ...budget, shift: undefined }) : condition);
  };
  return {
    ...input,
    results: input.results.filter(({ condition }) => isKept(condition)),
    conditions: input.conditions?.filter(isKept),
    duplicates: input.duplicates?.filter(({ condition }) => isKept(condition)),
  };
}

export function isBudgetRun(settings: Pick<Settings, "protocol"> | undefined): boolean {
  return settings?.protocol === "budget";
}

/** Guards the features that only the budget protocol has: labels and matched grids. */
export function requireBudgets({ evaluation = "This evaluation", settings }: Provenance): void {
  if (isBudgetRun(settings)) return;
  throw new FramegaugeError(
    "precondition",
    "NOT_A_BUDGET_EVALUATION",
    `${evaluation} did not run the budget protocol.`,
  );
}
