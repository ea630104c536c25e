import type { OutcomeCounts, Protocol, Provenance, Report, Warning } from "../../protos/types.ts";
import { groupBy } from "../base/collections.ts";
import { counted } from "../base/wording.ts";
import { countOutcomes, type TaskTotal, type TrialResult, totalOutcomes } from "../evaluation/results.ts";
import { failuresOf, type Tally, tallyTotals, tallyTrials } from "../evaluation/tally.ts";
import { sum } from "../statistics/summary.ts";
import { analyseBudget, type BudgetInput } from "./budget/analysis/analysis.ts";
import { budgetFinding } from "./budget/analysis/summary.ts";
import { budgetConditionName } from "./budget/conditions.ts";
import { analyseBlind, blindFinding } from "./position/blind.ts";
import { ALONE, BLIND, positionsOf } from "./position/conditions.ts";
import { EVIDENCE_OF_TOTALS, positionEvidence } from "./position/evidence/evidence.ts";
import { positionFinding } from "./position/evidence/summary.ts";
import { positionFigures } from "./position/figures.ts";
import { positionWarnings } from "./position/warnings.ts";

export type ReportInput = {
  provenance: Provenance;
  warnings: Warning[];
  /** What was planned, so that trials that never came count as missing. Default: what the rows name. */
  conditions?: string[];
  /** The ids of the planned items. Default: what the rows name. */
  items?: string[];
  stoppedEarly?: boolean;
} & (
  | ({ kind: "trials"; results: TrialResult[] } & Pick<BudgetInput, "duplicates" | "maxLoss" | "metric" | "source">)
  | { kind: "totals"; totals: TaskTotal[] }
);

/** From this share on, replies without an answer can move the figures as much as a real bias does. */
const NOTABLE_UNANSWERED_SHARE = 0.05;
const FAILURES_SHOWN = 3;
const FAILURE_LENGTH = 300;

/** The same rows give the same report to the last bit, in whatever order they come. */
export function buildReport(input: ReportInput): Report {
  return input.kind === "trials" && protocolOf(input) === "budget" ? budgetReport(input) : positionReport(input);
}

/** As the settings say, or else as the conditions do. */
export function protocolOf(input: Pick<BudgetInput, "provenance" | "results" | "conditions">): Protocol {
  const named = [...new Set(input.conditions ?? input.results.map(({ condition }) => condition))];
  const budgets = named.filter((condition) => budgetConditionName(condition) !== undefined);
  return input.provenance.settings?.protocol ?? (2 * budgets.length > named.length ? "budget" : "position");
}

function positionReport(input: ReportInput): Report {
  const rows = input.kind === "trials" ? input.results : input.totals;
  const named = new Set(input.conditions ?? rows.map(({ condition }) => condition));
  if (input.kind === "trials" && named.size === 1 && named.has(BLIND)) return blindReport(input);
  const positions = positionsOf(named);
  const conditions = [...(named.has(ALONE) ? [ALONE] : []), ...positions.map(String)];
  const tally =
    input.kind === "trials"
      ? tallyTrials(input.results, conditions, input.items)
      : tallyTotals(input.totals, conditions);
  const figures = positionFigures(positions, tally.tasks);
  const evidence = input.kind === "trials" ? positionEvidence(tally.items, figures) : EVIDENCE_OF_TOTALS;
  const position = { ...figures, evidence };
  const warnings = [
    ...positionWarnings(position, conditions),
    ...(evidence.pValue === undefined ? [] : clipWarnings(tally)),
  ];
  const report = { ...commonPart("position", input, tally, warnings), position };
  return { ...report, summary: summarise(report, positionFinding(position, input.provenance.settings?.positions)) };
}

function blindReport(input: ReportInput & { results: TrialResult[] }): Report {
  const tally = tallyTrials(input.results, [BLIND], input.items);
  const report = { ...commonPart("position", input, tally, []), blind: analyseBlind(tally) };
  return { ...report, summary: summarise(report, blindFinding(report.blind)) };
}

function budgetReport(input: ReportInput & BudgetInput): Report {
  const { budget, tally: ofGrid, warnings } = analyseBudget(input);
  // A gap beside the grid leaves no item out of it, but still counts.
  const tally: Tally = {
    ...ofGrid,
    outcomes: countOutcomes(input.results),
    missingTrials: sum(budget.cells.map(({ role, missing }) => (role === "fallback" ? 0 : missing.count))),
    failures: failuresOf(input.results),
  };
  const own = [...warnings, ...(budget.intervals.oracle ? clipWarnings(tally) : [])];
  const report = { ...commonPart("budget", input, tally, own), budget };
  return { ...report, summary: summarise(report, budgetFinding(budget)) };
}

function commonPart(protocol: Protocol, input: ReportInput, tally: Tally, own: Warning[]): Omit<Report, "summary"> {
  const gaps = tally.itemsLeftOut + tally.missingTrials + tally.failures.length;
  // The export of a stopped evaluation holds no trace of the items that were never asked.
  const stoppedEarly = input.stoppedEarly ?? input.provenance.stopped ?? false;
  return {
    schemaVersion: 1,
    protocol,
    complete: gaps === 0 && tally.tasks.length > 0 && !stoppedEarly,
    stoppedEarly,
    outcomes: tally.outcomes,
    items: sum(tally.tasks.map(({ items }) => items)),
    itemsLeftOut: tally.itemsLeftOut,
    warnings: [...input.warnings, ...gapWarnings(tally), ...answerWarnings(tally.outcomes), ...own],
    provenance: input.provenance,
  };
}

/** One sentence: what was found, and what to do about it. */
function summarise({ provenance, complete, items }: Omit<Report, "summary">, finding: string): string {
  const caveats = [
    ...(provenance.calibration ? ["in this calibration, which is not a real model"] : []),
    ...(complete || items === 0 ? [] : ["on incomplete results"]),
  ];
  const sentence = [...caveats, finding].join(", ");
  return `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}.`;
}

/** A table without clips names each clip after its item. */
function clipWarnings({ items }: Tally): Warning[] {
  if (!items.every(([first]) => first?.clip === first?.item)) return [];
  const message =
    "The results name no clips, so each item is taken to have its own. If some share one, the p-values are too small " +
    "and the intervals too narrow: add a clip column.";
  return [{ reason: "CLIPS_UNKNOWN", message }];
}

function gapWarnings({ tasks, failures, missingTrials, itemsLeftOut }: Tally): Warning[] {
  const warnings: Warning[] = [];
  const consequence =
    itemsLeftOut === 0 ? "" : ` In all, ${counted(itemsLeftOut, "item is", "items are")} left out of every condition.`;
  if (failures.length > 0) {
    const message = `${counted(failures.length, "trial")} failed: ${commonest(failures)}.${consequence}`;
    warnings.push({ reason: "TRIALS_FAILED", message });
  }
  if (missingTrials > 0) {
    const message = `${counted(missingTrials, "trial has", "trials have")} no result.${consequence}`;
    warnings.push({ reason: "TRIALS_MISSING", message });
  }
  if (tasks.length === 0) {
    const message = "No item has a result under every condition, so there are no figures.";
    warnings.push({ reason: "NO_USABLE_ITEMS", message });
  }
  return warnings;
}

function commonest(failures: string[]): string {
  const shortened = failures.map((text) => (text.length > FAILURE_LENGTH ? `${text.slice(0, FAILURE_LENGTH)}…` : text));
  const shown = [...groupBy(shortened.sort(), (message) => message)]
    .map(([message, group]) => ({ message, count: group.length }))
    .sort((a, b) => b.count - a.count)
    .slice(0, FAILURES_SHOWN);
  const others = failures.length - sum(shown.map(({ count }) => count));
  const parts = shown.map(({ message, count }) => `${count} × "${message}"`);
  return [...parts, ...(others > 0 ? [`${others} for other reasons`] : [])].join(", ");
}

function answerWarnings(outcomes: OutcomeCounts): Warning[] {
  const { unparsed, truncated, refused, failed } = outcomes;
  const replies = totalOutcomes(outcomes) - failed;
  const unanswered = unparsed + truncated + refused;
  if (unanswered === 0 || unanswered / replies < NOTABLE_UNANSWERED_SHARE) return [];
  const kinds = Object.entries({ unparsed, truncated, refused }).filter(([, count]) => count > 0);
  const message =
    `No answer in ${unanswered} of ${counted(replies, "reply", "replies")} ` +
    `(${kinds.map(([kind, count]) => `${count} ${kind}`).join(", ")}); these count as not correct.` +
    (truncated > 0 ? " Raise --max-tokens so that the model can finish." : "");
  return [{ reason: "REPLIES_WITHOUT_ANSWER", message }];
}
