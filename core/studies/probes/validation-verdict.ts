// The verdict that a validation's metrics give, and what they leave open.
import type { Validation, Warning } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { counted, formatPValue, formatScore, someOf } from "../../base/wording.ts";

type Conclusion = Pick<Validation, "verdict" | "summary" | "warnings">;
type Findings = Omit<Validation, keyof Conclusion | "provenance">;

export const LEVEL = 0.05;
const LEAST_ANSWERED = 0.8;
/** The one-sided quantiles of a test at LEVEL and of a power of 4 in 5, added up. */
const DETECTABLE_ERRORS = 1.645 + 0.842;

export function concludeValidation(findings: Findings): Conclusion {
  const { items, overall } = findings;
  const { accuracy, pValue } = at(overall.conditions, 0);
  const warnings = warningsOf(findings);
  const textOnly = `With text only, the model scores ${formatScore(accuracy, 1)}`;
  if (overall.chanceAccuracy === undefined) {
    const summary = `${textOnly}. Open-ended items have no chance level to test that against: compare it with the budgets.`;
    return { verdict: "uninformative", summary, warnings };
  }

  const opening = `${textOnly}% against ${formatScore(overall.chanceAccuracy, 1)}% by chance (${formatPValue(pValue)}).`;
  const signs = signsOfLeaks(findings);
  if (signs.length > 0) return { verdict: "leaky", summary: [opening, ...signs].join(" "), warnings };
  const obstacle = obstacleOf(findings);
  if (obstacle) return { verdict: "uninformative", summary: `${opening} ${obstacle}`, warnings };
  const detectable = DETECTABLE_ERRORS * Math.sqrt((overall.chanceAccuracy * (100 - overall.chanceAccuracy)) / items);
  const limit = `With ${counted(items, "item")}, a lead of under ${Math.ceil(detectable)} points is easily missed`;
  return { verdict: "not-detected", summary: `${opening} ${limit}, and another model may know more.`, warnings };
}

function signsOfLeaks({ overall, byTask, habits, leaks }: Findings): string[] {
  const tasks = byTask.filter(({ leaky }) => leaky).map(({ task = "" }) => task);
  const winning = habits.filter(({ leaky }) => leaky).map(({ habit }) => `the ${habitName(habit)}`);
  const listed = leaks?.items.length ?? 0;
  return [
    overall.leaky && "That is more than luck.",
    tasks.length > 0 && `It beats chance in ${someOf(tasks)}.`,
    winning.length > 0 && `Always taking ${winning.join(" or ")} beats chance.`,
    listed > 0 && `It is sure of ${counted(listed, "right answer")} beyond what luck explains.`,
  ].filter((sign) => sign !== false);
}

function obstacleOf({ items, overall }: Findings): string | undefined {
  const [{ answered }, budgets] = [at(overall.conditions, 0), overall.conditions.slice(1)];
  if (answered < LEAST_ANSWERED * items) {
    return `It chose no option for ${counted(items - answered, "item")} of ${items}, where a leak would not show.`;
  }
  if (budgets.length === 0) return "Without a budget that has frames, nothing shows that the model can answer at all.";
  const sees = budgets.some(({ pValue = 1 }) => pValue <= LEVEL / budgets.length);
  return sees ? undefined : "It cannot be told from chance with frames either: use a stronger model, or more items.";
}

function warningsOf({ itemsLeftOut, overall, leaks }: Findings): Warning[] {
  const warnings: Warning[] = [];
  if (itemsLeftOut > 0) {
    const message = `${counted(itemsLeftOut, "item is", "items are")} left out, for a trial that failed or never ran.`;
    warnings.push({ reason: "ITEMS_LEFT_OUT", message });
  }
  if (!leaks && overall.chanceAccuracy !== undefined) {
    const message =
      "No single item is judged, since one right guess shows nothing and the replies have no option probabilities. " +
      "Those need a server that gives them, such as vLLM, SGLang or llama.cpp.";
    warnings.push({ reason: "NO_OPTION_PROBABILITIES", message });
  }
  return warnings;
}

export function habitName(habit: string): string {
  return habit.replace("-", " ");
}
