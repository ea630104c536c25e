// Whether a dataset's questions need their videos, after figure 5 of Video-LevelGauge (arXiv 2508.19650).
import type { HabitValidation, Leaks, Provenance, TaskValidation, Validation } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { FramegaugeError } from "../../base/errors.ts";
import { optionLetter } from "../../evaluation/item.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { TEXT } from "../../protocols/budget/conditions.ts";
import { adjustPValues } from "../../statistics/false-discovery.ts";
import { jackknife, marginOf } from "../../statistics/jackknife.ts";
import { mean, sum } from "../../statistics/summary.ts";
import { beyondLuck, type ChoiceItem, type Guess, HABITS, luckOf } from "./validation-guessing.ts";
import { concludeValidation, LEVEL } from "./validation-verdict.ts";

export interface ValidationInput {
  provenance: Provenance;
  /** How many the evaluation planned. */
  items: number;
  results: TrialResult[];
}

/** One item's trials: `text`, then each budget. */
type Row = TrialResult[];

const FALSE_DISCOVERY_RATE = 0.1;

export function validate({ provenance, items, results }: ValidationInput): Validation {
  const conditions = conditionsOf(provenance, results);
  const rows = rowsOf(results, conditions);
  const blind = rows.map((row) => at(row, 0));
  const tasks = [...groupBy(rows, (row) => at(row, 0).task)].sort(([a], [b]) => (a < b ? -1 : 1));
  const overall = validateRows(rows, conditions);
  const byTask = tasks.length > 1 ? tasks.map(([task, own]) => ({ task, ...validateRows(own, conditions) })) : [];
  const habits = overall.chanceAccuracy === undefined ? [] : validateHabits(blind);

  const tests = [
    ...[overall, ...byTask].map((finding) => ({ finding, pValue: at(finding.conditions, 0).pValue ?? 1 })),
    ...habits.map((finding) => ({ finding, pValue: finding.pValue })),
  ];
  for (const [index, corrected] of adjustPValues(tests.map(({ pValue }) => pValue)).entries()) {
    at(tests, index).finding.leaky = corrected <= LEVEL;
  }
  const figures = { items: rows.length, itemsLeftOut: items - rows.length, overall, byTask, habits };
  const findings = { ...figures, leaks: findLeaks(blind) };
  return { ...concludeValidation(findings), ...findings, provenance };
}

function conditionsOf({ settings }: Provenance, results: TrialResult[]): string[] {
  const budgets = settings?.budgets ?? [];
  if (!budgets.includes(TEXT)) {
    const message = "A validation needs an evaluation of the budget protocol that has the condition text.";
    throw new FramegaugeError("precondition", "NO_TEXT_CONDITION", message);
  }
  // A frame ceiling leaves budgets out.
  const asked = new Set(results.map(({ condition }) => condition));
  return [TEXT, ...budgets.filter((budget) => budget !== TEXT && asked.has(budget))];
}

/** Sorted by item, so that the order in which replies arrived has no effect. */
function rowsOf(results: TrialResult[], conditions: string[]): Row[] {
  const scored = results.filter(({ score }) => score !== undefined);
  const rows = [...groupBy(scored, ({ item }) => item)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, own]) => conditions.flatMap((name) => own.find(({ condition }) => condition === name) ?? []))
    .filter(({ length }) => length === conditions.length);
  if (rows.length > 0) return rows;
  throw new FramegaugeError("precondition", "NO_WHOLE_ITEM", "No item has a reply under every condition.");
}

function validateRows(rows: Row[], conditions: string[]): TaskValidation {
  const options = rows.map((row) => at(row, 0).options?.length ?? 0);
  const hasOptions = !options.includes(0);
  return {
    items: rows.length,
    chanceAccuracy: hasOptions ? mean(options.map((count) => 100 / count)) : undefined,
    conditions: conditions.map((condition, column) => {
      const trials = rows.map((row) => at(row, column));
      // A model that declines to guess without the video would otherwise look worse than chance, and hide a leak.
      const guesses = trials.filter(({ choice }) => choice !== undefined).map(guessOf);
      const accuracy = 100 * mean(trials.map(({ score = 0 }) => score));
      return { condition, accuracy, answered: guesses.length, pValue: hasOptions ? luckOf(guesses) : undefined };
    }),
    ...(conditions.length > 2 && gainOf(rows)),
    leaky: false,
  };
}

function gainOf(rows: Row[]): Pick<TaskValidation, "gain" | "gainInterval"> {
  const table = rows.map((row) => {
    const [first, last] = [at(row, 1), at(row, row.length - 1)];
    // As one task, since the items are pooled.
    return { item: first.item, clip: first.clip, task: "", scores: [first.score ?? 0, last.score ?? 0] };
  });
  const gain = 100 * mean(table.map(({ scores }) => at(scores, 1) - at(scores, 0)));
  const estimate = jackknife(table)((curve) => at(curve, 1) - at(curve, 0));
  if (!estimate) return { gain };
  const margin = marginOf(estimate, 0.975);
  return { gain, gainInterval: { low: gain - margin, high: gain + margin } };
}

function validateHabits(blind: TrialResult[]): HabitValidation[] {
  const items = blind.map(choiceItemOf);
  return Object.entries(HABITS).map(([habit, guess]) => {
    const guesses = guess(items);
    const accuracy = 100 * mean(guesses.map(({ isRight }) => Number(isRight)));
    return { habit, accuracy, pValue: luckOf(guesses), leaky: false };
  });
}

function findLeaks(blind: TrialResult[]): Leaks | undefined {
  const judged = blind.flatMap((trial) => {
    const { choice = "", optionProbabilities = {}, options = [] } = trial;
    const total = sum(options.map((_, index) => optionProbabilities[optionLetter(index)] ?? 0));
    const own = optionProbabilities[choice];
    return own ? [{ ...guessOf(trial), trial, confidence: own / total }] : [];
  });
  if (judged.length === 0) return undefined;
  // Among equally confident guesses the wrong ones come first, so that a tie can only shorten the list.
  judged.sort((a, b) => b.confidence - a.confidence || Number(a.isRight) - Number(b.isRight));
  const items = beyondLuck(judged, FALSE_DISCOVERY_RATE).map(({ trial, confidence }) => {
    const { options, right } = choiceItemOf(trial);
    return {
      item: trial.item,
      task: trial.task,
      question: trial.question ?? "",
      answer: at(options, right),
      confidence,
    };
  });
  return { items, falseDiscoveryRate: FALSE_DISCOVERY_RATE, judged: judged.length };
}

function guessOf({ options = [], outcome }: TrialResult): Guess {
  return { options: options.length, isRight: outcome === "correct" };
}

function choiceItemOf({ options = [], truth }: TrialResult): ChoiceItem {
  return { options, right: options.findIndex((_, index) => optionLetter(index) === truth) };
}
