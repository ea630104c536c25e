// Budget results as a table of items by conditions, in the order of their cost.

import type { CellRole } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { POLICIES } from "../../evaluation/budget-sampling.ts";
import { isContinuous, type TrialResult } from "../../evaluation/results.ts";
import { scoreOf, type Tally, tallyTrials } from "../../evaluation/tally.ts";
import { type Validity, validityOf } from "../../scoring/validity.ts";
import type { ItemScores } from "../../statistics/scores.ts";
import { mean } from "../../statistics/summary.ts";
import { type Budget, budgetOf, DEFAULT_PIXELS } from "./conditions.ts";

export interface GridCondition {
  name: string;
  /** Absent for `text`. */
  budget: Budget | undefined;
}

/** An item that has a reply under every condition. Its lists follow the grid's conditions. */
export interface GridRow extends ItemScores {
  trials: TrialResult[];
  frames: number[];
  costs: number[];
}

export interface Grid {
  /** From the lowest mean cost to the highest. */
  conditions: GridCondition[];
  /** The columns of each cost level. The first in a level is the plainest, and represents that level on the ladder. */
  levels: number[][];
  /** By item id. */
  rows: GridRow[];
  continuous: boolean;
}

export interface GridInput {
  results: TrialResult[];
  /** What was planned. Default: what the rows name. */
  conditions?: string[];
  items?: string[];
  /** What measured open-ended scores, in a file's own words. They are continuous even where all are 0 or 1. */
  metric?: string;
  provenance?: { settings?: { metric?: string } };
}

export interface Arranged {
  grid: Grid;
  /** Covers only the grid's conditions. */
  tally: Tally;
  roles: Map<string, CellRole>;
  /** Set when rates are costed for a video of NOTIONAL_SECONDS. */
  notional: boolean;
}

/** Frame rates keep their order at any video length, so a grid of only rates does not need the true length. */
export const NOTIONAL_SECONDS = 60;
const EQUAL_COSTS = 1.01;

export function costsMore(cost: number, than: number): boolean {
  return cost > than * EQUAL_COSTS;
}

export function ladderOf({ levels }: Pick<Grid, "levels">): number[] {
  return levels.map((level) => at(level, 0));
}

export function visualColumns({ conditions }: Pick<Grid, "conditions">): number[] {
  return conditions.flatMap(({ budget }, column) => (budget ? [column] : []));
}

export function metricOf({ metric, provenance }: GridInput): string | undefined {
  return provenance?.settings?.metric ?? metric;
}

export function arrangeGrid(input: GridInput): Arranged {
  const { results, conditions: planned, items } = input;
  const named = [...new Set(planned ?? results.map(({ condition }) => condition))].sort();
  const all = named.map((name): GridCondition => ({ name, budget: budgetOf(name) }));
  const lengthless = lengthlessRates(all, results);
  const roles = rolesOf(all, lengthless);
  const chosen = all.filter(({ name }) => roles.get(name) === "grid");
  const names = chosen.map(({ name }) => name);
  // A row under an unplanned condition is kept, so that the tally refuses it.
  const own = results.filter(({ condition }) => (roles.get(condition) ?? "grid") === "grid");
  const tally = tallyTrials(own, names, items);
  const notional = names.some((name) => lengthless.has(name));

  const framesOf = (budget: Budget | undefined, trial?: TrialResult): number => {
    if (!budget) return 0;
    const { frames, seconds = NOTIONAL_SECONDS } = (notional ? undefined : trial) ?? {};
    return budget.frames ?? frames ?? Math.max(1, seconds * (budget.fps ?? 0));
  };
  const measured = chosen.map((condition, column) => {
    const frames = tally.items.map((trials) => framesOf(condition.budget, at(trials, column)));
    const pixels = condition.budget?.pixels ?? 0;
    const cost = pixels * (frames.length > 0 ? mean(frames) : framesOf(condition.budget));
    return { condition, column, frames, pixels, cost };
  });
  const ordered = inLevels(measured).map((level) => level.toSorted((a, b) => a.cost / a.pixels - b.cost / b.pixels));
  const columns = ordered.flat();
  const levels = ordered.map((level) =>
    level.toSorted((a, b) => byPlainness(a.condition, b.condition)).map((entry) => columns.indexOf(entry)),
  );
  const rows = tally.items.map((unordered, index): GridRow => {
    const trials = columns.map(({ column }) => at(unordered, column));
    const { item, clip, task } = at(trials, 0);
    const frames = columns.map((entry) => at(entry.frames, index));
    const costs = columns.map(({ pixels }, column) => pixels * at(frames, column));
    return { item, clip, task, scores: trials.map(scoreOf), trials, frames, costs };
  });
  const conditions = columns.map(({ condition }) => condition);
  return { grid: { conditions, levels, rows, continuous: isContinuous(input) }, tally, roles, notional };
}

function lengthlessRates(conditions: GridCondition[], results: TrialResult[]): Set<string> {
  const unknown = groupBy(
    results.filter(({ outcome, frames, seconds }) => outcome !== "failed" && (frames ?? seconds) === undefined),
    ({ condition }) => condition,
  );
  return new Set(conditions.filter(({ name, budget }) => budget?.fps && unknown.has(name)).map(({ name }) => name));
}

function rolesOf(conditions: GridCondition[], lengthless: Set<string>): Map<string, CellRole> {
  const hasCounts = conditions.some(({ budget }) => budget?.frames && !budget.tag && !budget.shift);
  return new Map(
    conditions.map(({ name, budget }): [string, CellRole] => {
      if (budget?.tag) return [name, "fallback"];
      if (budget?.shift) return [name, "repeat"];
      return [name, hasCounts && lengthless.has(name) ? "uncosted" : "grid"];
    }),
  );
}

function inLevels<Entry extends { cost: number }>(entries: Entry[]): Entry[][] {
  const levels: Entry[][] = [];
  for (const entry of entries.toSorted((a, b) => a.cost - b.cost)) {
    const level = levels.at(-1);
    if (level && !costsMore(entry.cost, at(level, 0).cost)) level.push(entry);
    else levels.push([entry]);
  }
  return levels;
}

/** Uniform sampling first, and then the pixel cap nearest to the default. */
function byPlainness(a: GridCondition, b: GridCondition): number {
  const policy = ({ budget }: GridCondition): number => (budget ? POLICIES.indexOf(budget.policy) : 0);
  const distance = ({ budget }: GridCondition): number => Math.abs(Math.log((budget?.pixels ?? 1) / DEFAULT_PIXELS));
  return policy(a) - policy(b) || distance(a) - distance(b);
}

/** Judged by the budgets with frames, since a blind guesser has more headroom than any real model. */
export function gridValidity(grid: Grid): Validity {
  const visual = visualColumns(grid);
  return validityOf(grid.rows, visual.length > 0 ? visual : [0], grid.continuous);
}
