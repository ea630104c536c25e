// Why some of a budget report's metrics are absent, or should be read with care.
import type { BudgetCell, BudgetReport, OptionCoverage, Warning } from "../../../../protos/types.ts";
import { counted, formatScore, someOf } from "../../../base/wording.ts";
import { sum } from "../../../statistics/summary.ts";
import { TEXT } from "../conditions.ts";
import { NOTIONAL_SECONDS } from "../table.ts";
import { MOST_STRATUM_VALUES } from "./strata.ts";

interface Facts {
  notional: boolean;
  /** Strata with too many values. */
  skipped: string[];
  /** Items that name no right answer. */
  withoutTruth: number;
}

const NAMES_SHOWN = 3;
/** A cell with less than this share of the fullest cell's replies removes more items from the grid than it is worth. */
const FULL_ENOUGH = 0.9;

export function budgetWarnings(budget: BudgetReport, facts: Facts): Warning[] {
  const withRole = (wanted: BudgetCell["role"]): string[] =>
    budget.cells.filter(({ role }) => role === wanted).map(({ condition }) => condition);
  const [fallbacks, uncosted] = [withRole("fallback"), withRole("uncosted")];
  const collapsed = budget.optionCoverage.filter((coverage) => coverage.collapsed);
  const messages = {
    CELLS_NOT_CLEAN: uncleanCells(budget),
    FALLBACKS_APART:
      fallbacks.length > 0 &&
      `Tagged runs are shown apart, and are in none of the grid's figures: ${someOf(fallbacks)}.`,
    RATES_UNCOSTED:
      uncosted.length > 0 &&
      `${someOf(uncosted)} cannot be ordered among counts of frames, and so stay out of the grid. Add a seconds or frames column.`,
    COSTS_NOTIONAL:
      facts.notional &&
      `The results do not say how long the videos are, so costs are for ${NOTIONAL_SECONDS} seconds. Add a seconds or frames column.`,
    ONE_COST:
      budget.ladder.length === 1 &&
      budget.conditions.length > 1 &&
      "Every condition has the same cost, so nothing can get worse with a higher one.",
    REPEATS_TOO_FEW: tooFewRepeats(budget, withRole("repeat")),
    PRIOR_COLLAPSED: collapsed.length > 0 && collapsedPrior(collapsed),
    TRUTH_MISSING:
      facts.withoutTruth > 0 &&
      facts.withoutTruth < budget.items &&
      `${counted(facts.withoutTruth, "item names", "items name")} no right answer, while the others do. Their marks are taken as they stand.`,
    STRATA_SKIPPED:
      facts.skipped.length > 0 &&
      `There is no breakdown by a column with over ${MOST_STRATUM_VALUES} values: ${someOf(facts.skipped)}.`,
  };
  return Object.entries(messages).flatMap(([reason, message]) => (message ? [{ reason, message }] : []));
}

/** Such as `2 missing ("q1", "q7"), 1 failed ("q3")`. */
export function describeFaults({ missing, duplicate, failed }: BudgetCell): string {
  return Object.entries({ missing, duplicate, failed })
    .filter(([, { count }]) => count > 0)
    .map(([fault, { count, items }]) => {
      const names = items.slice(0, NAMES_SHOWN).map((item) => JSON.stringify(item));
      return `${count.toLocaleString("en-US")} ${fault} (${names.join(", ")}${items.length > NAMES_SHOWN ? ", …" : ""})`;
    })
    .join(", ");
}

function uncleanCells({ cells }: BudgetReport): string | undefined {
  const faulty = cells.filter((cell) => describeFaults(cell) !== "");
  if (faulty.length === 0) return undefined;
  const inGrid = cells.filter(({ role }) => role === "grid");
  const most = Math.max(...inGrid.map(({ items }) => items));
  const whole = inGrid.filter(({ items }) => items >= FULL_ENOUGH * most).map(({ condition }) => condition);
  const advice =
    whole.length > 1 && whole.length < inGrid.length
      ? ` To do without the cells that lack many replies, use analyze --budgets ${whole.join(",")}.`
      : "";
  const list = faulty.map((cell) => `${cell.condition} has ${describeFaults(cell)}`).join("; ");
  return `${counted(faulty.length, "cell is", "cells are")} not clean: ${list}.${advice}`;
}

function tooFewRepeats({ conditions, repeatControl, items }: BudgetReport, repeats: string[]): string | undefined {
  const visual = conditions.filter(({ condition }) => condition !== TEXT).length;
  if (repeats.length === 0 || items === 0 || repeatControl?.conditions.length === visual) return undefined;
  if (!repeatControl) return "There is no noise headroom: it needs two visual conditions, and items with two repeats.";
  return (
    `The control has ${repeatControl.conditions.length} repeats and the grid ${visual} visual conditions, ` +
    "so it understates the noise."
  );
}

function collapsedPrior(collapsed: OptionCoverage[]): string {
  const { condition, letters, favoured } = collapsed.reduce((a, b) => ((b.skew ?? 0) > (a.skew ?? 0) ? b : a));
  const share = (key: "chosen" | "right"): string => {
    const own = letters.filter(({ letter }) => favoured.includes(letter));
    return formatScore((100 * sum(own.map((count) => count[key]))) / sum(letters.map((count) => count[key])), 0);
  };
  return (
    `The model's choices have collapsed onto some letters under ${someOf(collapsed.map((own) => own.condition))}. ` +
    `Under ${condition} it chooses ${favoured.join(", ")} in ${share("chosen")}% of its answers, where ${share("right")}% ` +
    "would be right, so its accuracy depends on where the answers stand."
  );
}
