// Pairs of simulated budget grids, for the intervals of their changes and for the gate.

import { at, range } from "../core/base/collections.ts";
import type { TrialResult } from "../core/evaluation/results.ts";
import { budget } from "../core/protocols/budget/index.ts";
import { budgetScores } from "../core/protocols/budget/statistics.ts";
import type { Columns, PairedTable } from "../core/protocols/common/score-table.ts";
import { EXAMPLE, simulate } from "../core/protocols/position/evidence/simulation.ts";
import { mean } from "../core/statistics/summary.ts";

export const BUDGETS = ["text", "16f", "32f", "64f"];

/** Qwen2.5-VL-7B's accuracies on the matched grid of Stable Curves, Unstable Items (arXiv 2608.07014). */
export const RISING = [37.53, 65.9, 68.96, 72.65];
/** The same model, once it gains nothing from more frames: three budgets tie for the best. */
export const LEVEL = [37.53, 65.9, 65.9, 65.9];

export interface GridShift {
  items: number;
  from: number[];
  to: number[];
  continuous?: boolean;
}

/** A continuous score is the mean of this many right or wrong draws. */
const DRAWS = 4;

/** Each item's trials. Grids with the same seed share their items, and `run` seeds the outcomes. */
export function simulateGrid(
  { items, continuous }: Pick<GridShift, "items" | "continuous">,
  accuracies: number[],
  seed: number,
  run: number,
): TrialResult[][] {
  const [text = 0, ...visual] = accuracies;
  const tasks = [{ task: "all", size: 1, accuracy: text }];
  const scenario = { ...EXAMPLE, items, tasks, curve: visual.map((accuracy) => (100 * accuracy) / text) };
  const draws = range(continuous ? DRAWS : 1).map((draw) => {
    const luck = DRAWS * run + draw;
    // Being easy to guess differs from being easy to see, so `text` draws item difficulty independently.
    const guesses = simulate({ ...scenario, curve: [] }, -1 - seed, luck);
    return simulate(scenario, seed, luck).map((row, index) => ({
      ...row,
      scores: row.scores.with(0, at(at(guesses, index).scores, 0)),
    }));
  });
  return at(draws, 0)
    .map(({ item, clip, task }, index) =>
      BUDGETS.map((condition, column): TrialResult => {
        const score = mean(draws.map((draw) => at(at(draw, index).scores, column)));
        return { item, clip, task, condition, score, outcome: continuous ? "scored" : score ? "correct" : "wrong" };
      }),
    )
    .sort((a, b) => (at(a, 0).item < at(b, 0).item ? -1 : 1));
}

export function gridColumns({ continuous }: GridShift): Columns {
  return { protocol: "budget", ...budget.columns(BUDGETS, []), continuous };
}

export function gridPair(shift: GridShift, seed: number): PairedTable & Required<Pick<PairedTable, "baseline">> {
  return {
    ...gridColumns(shift),
    baseline: budgetScores(simulateGrid(shift, shift.from, seed, 0)),
    candidate: budgetScores(simulateGrid(shift, shift.to, seed, 1)),
  };
}
