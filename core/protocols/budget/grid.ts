// The conditions that settings produce: the grid without the budgets over the ceiling, plus the repeat control.

import type { Warning } from "../../../protos/types.ts";
import { range } from "../../base/collections.ts";
import { refuseProblems } from "../../base/errors.ts";
import { MAX_BUDGET_FRAMES } from "../../base/limits.ts";
import { counted } from "../../base/wording.ts";
import type { ClipRequest } from "../../evaluation/plan.ts";
import { type Budget, budgetName, budgetOf, TEXT } from "./conditions.ts";
import type { BudgetSettings } from "./settings.ts";

export interface Grid {
  conditions: string[];
  /** How often the repeat control asks its budget, the plain one included. */
  repeats: number;
  warnings: Warning[];
}

export function gridOf(settings: BudgetSettings, requestsOf: (budget: Budget) => ClipRequest[]): Grid {
  const { budgets, frameCeiling = Infinity, repeatControl } = settings;
  const visual = budgets.flatMap((name) => {
    const budget = budgetOf(name);
    if (!budget) return [];
    const sent = requestsOf(budget).reduce((most, { frames }) => Math.max(most, frames), 0);
    const label = budget.fps ? `${name} (up to ${counted(sent, "frame")})` : name;
    return [{ name, budget, label, sent, isOver: (budget.frames ?? sent) > frameCeiling }];
  });
  const kept = visual.filter(({ isOver }) => !isOver);
  const over = visual.filter(({ isOver }) => isOver);
  const repeated = kept.find(({ name }) => name === repeatControl);

  const refuse = (field: string, message: string): void =>
    refuseProblems("PLAN_IMPOSSIBLE", "the grid", [{ field, message }]);
  if (over.length > 0 && kept.length === 0) refuse("frameCeiling", "leaves out every budget that has frames");
  const huge = kept.filter(({ sent }) => sent > MAX_BUDGET_FRAMES).map(({ label }) => label);
  if (huge.length > 0) {
    refuse("budgets", `a trial may have ${counted(MAX_BUDGET_FRAMES, "frame")}, which rules out ${huge.join(", ")}`);
  }
  if (repeatControl && !repeated) {
    const among = `the grid's budgets that have frames${over.length > 0 ? " and are within the ceiling" : ""}`;
    refuse("repeatControl", `must be one of ${among}: ${kept.map(({ name }) => name).join(", ") || "there is none"}`);
  }
  if (repeated && kept.length === 1) refuse("repeatControl", "needs a grid with two budgets or more that have frames");

  const leftOut = `Over the ceiling of ${counted(frameCeiling, "frame")}, and so left out: ${over.map(({ label }) => label).join(", ")}.`;
  return {
    conditions: [
      ...budgets.filter((name) => name === TEXT || kept.some((budget) => budget.name === name)),
      ...(repeated ? range(kept.length - 1).map((index) => budgetName({ ...repeated.budget, shift: index + 1 })) : []),
    ],
    repeats: kept.length,
    warnings: over.length > 0 ? [{ reason: "OVER_FRAME_CEILING", message: leftOut }] : [],
  };
}
