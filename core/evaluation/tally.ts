import type { OutcomeCounts } from "../../protos/types.ts";
import { at, groupBy } from "../base/collections.ts";
import { FramegaugeError } from "../base/errors.ts";
import type { ItemScores } from "../statistics/scores.ts";
import { mean, sum } from "../statistics/summary.ts";
import { countOutcomes, noOutcomes, type TaskTotal, type TrialResult } from "./results.ts";

/** The items of one task that have a score under every condition. */
export interface TaskTally {
  task: string;
  items: number;
  /** From 0 to 1, by condition. */
  accuracy: Map<string, number>;
}

/** Results reduced to what the metrics need. Sums run in sorted order, so the order of the rows has no effect. */
export interface Tally {
  tasks: TaskTally[];
  /** The trials that the metrics use, by item and in the order of the conditions. Empty for a tally of totals. */
  items: TrialResult[][];
  outcomes: OutcomeCounts;
  itemsLeftOut: number;
  missingTrials: number;
  /** The message of each failed trial. */
  failures: string[];
}

export function tallyTrials(results: TrialResult[], conditions: string[], plannedItems?: string[]): Tally {
  const byItem = sortedGroups(results, ({ item }) => item);
  const items = new Set(plannedItems ?? byItem.keys());
  for (const [item, trials] of byItem) {
    if (!items.has(item)) throw inconsistent(`Item "${item}" has results, but was not planned.`);
    if (trials.some(({ task }) => task !== at(trials, 0).task))
      throw inconsistent(`Item "${item}" is in several tasks.`);
    checkConditions(`Item "${item}"`, trials, conditions);
  }

  const whole = [...byItem.values()].filter(
    (trials) => trials.length === conditions.length && trials.every(({ outcome }) => outcome !== "failed"),
  );
  const tasks = [...sortedGroups(whole.flat(), ({ task }) => task)].map(([task, trials]): TaskTally => {
    const byCondition = [...groupBy(trials, ({ condition }) => condition)];
    const accuracy = new Map(byCondition.map(([condition, group]) => [condition, mean(group.map(scoreOf))]));
    return { task, items: trials.length / conditions.length, accuracy };
  });
  return {
    tasks,
    items: whole.map((trials) =>
      trials.toSorted((a, b) => conditions.indexOf(a.condition) - conditions.indexOf(b.condition)),
    ),
    outcomes: countOutcomes(results),
    itemsLeftOut: items.size - whole.length,
    missingTrials: items.size * conditions.length - results.length,
    failures: failuresOf(results),
  };
}

export function failuresOf(results: TrialResult[]): string[] {
  return results.filter(({ outcome }) => outcome === "failed").map(({ failure }) => failure || "no reason given");
}

/** Totals do not name their items, so no single item can be left out. A task that lacks a condition is left out. */
export function tallyTotals(totals: TaskTotal[], conditions: string[]): Tally {
  const tally: Tally = {
    tasks: [],
    items: [],
    outcomes: noOutcomes(),
    itemsLeftOut: 0,
    missingTrials: 0,
    failures: [],
  };
  for (const [task, rows] of sortedGroups(totals, (total) => total.task)) {
    checkConditions(`Task "${task}"`, rows, conditions);
    const items = Math.max(...rows.map((row) => row.items));
    const trials = sum(rows.map((row) => row.items));
    const correct = sum(rows.map((row) => row.correct));
    tally.outcomes.correct += correct;
    tally.outcomes.wrong += trials - correct;
    tally.missingTrials += items * conditions.length - trials;
    const counted = rows.filter((row) => row.items > 0);
    const accuracy = new Map(counted.map((row) => [row.condition, row.correct / row.items]));
    if (accuracy.size === conditions.length) tally.tasks.push({ task, items, accuracy });
    else tally.itemsLeftOut += items;
  }
  return tally;
}

/** The table that statistics work on: a row for each item, and a score for each of the tally's conditions. */
export function scoresOf({ items }: Pick<Tally, "items">): ItemScores[] {
  return items.map((trials) => {
    const { item, clip, task } = at(trials, 0);
    return { item, clip, task, scores: trials.map(scoreOf) };
  });
}

export function scoreOf({ score, outcome }: TrialResult): number {
  return score ?? (outcome === "correct" ? 1 : 0);
}

function checkConditions(subject: string, rows: { condition: string }[], conditions: string[]): void {
  const unseen = new Set(conditions);
  for (const { condition } of rows) {
    if (unseen.delete(condition)) continue;
    const fault = conditions.includes(condition) ? "more than one result" : "a result that was not planned";
    throw inconsistent(`${subject} has ${fault} under condition "${condition}".`);
  }
}

function sortedGroups<T>(values: T[], keyOf: (value: T) => string): Map<string, T[]> {
  return new Map([...groupBy(values, keyOf)].sort(([a], [b]) => (a < b ? -1 : 1)));
}

function inconsistent(message: string): FramegaugeError {
  return new FramegaugeError("invalid", "RESULTS_INCONSISTENT", message);
}

/** How far a score must move to count as a flip. Right against wrong is 1. */
const FLIP = 0.25 - 1e-9;

export function isClearlyBetter(trial: TrialResult, than: TrialResult): boolean {
  return scoreOf(trial) - scoreOf(than) > FLIP;
}
