// Training runs of simulated checkpoints, put through the gate. bench/drift.ts and the tests differ only in their runs.
import { judge } from "../core/gate/judge.ts";
import { EXAMPLE, EXAMPLE_CURVE, simulate } from "../core/position/evidence/simulation.ts";
import type { ItemScores } from "../core/statistics/scores.ts";
import { COLUMNS, DEFAULT_RULES } from "./gate-simulation.ts";

export const CHECKPOINTS = 50;

export interface Training {
  items: number;
  /** The points of RS that each checkpoint loses at every position, and so of P_mean. */
  drift: number;
}

/** The first checkpoint to fail against the baseline, which is checkpoint 0, or its parent. That raises the alert. */
export function firstAlert({ items, drift }: Training, seed: number): number | undefined {
  const evaluate = (checkpoint: number): ItemScores[] =>
    simulate({ ...EXAMPLE, items, curve: EXAMPLE_CURVE.map((score) => score - drift * checkpoint) }, seed, checkpoint);
  const pinned = evaluate(0);
  let parent = pinned;
  for (let checkpoint = 1; checkpoint <= CHECKPOINTS; checkpoint++) {
    const candidate = evaluate(checkpoint);
    const fails = (baseline: ItemScores[]): boolean =>
      judge({ ...COLUMNS, baseline, candidate }, DEFAULT_RULES).verdict === "fail";
    if (fails(pinned) || fails(parent)) return checkpoint;
    parent = candidate;
  }
  return undefined;
}
