// Simulated training runs, checked by the gate. bench/drift.ts and the tests differ only in the number of runs.
import { at } from "../core/base/collections.ts";
import { bestOf } from "../core/comparison/gate/best.ts";
import { judge } from "../core/comparison/gate/judge.ts";
import { EXAMPLE, simulate } from "../core/protocols/position/evidence/simulation.ts";
import { curveOf, type ItemScores } from "../core/statistics/scores.ts";
import { mean } from "../core/statistics/summary.ts";
import { COLUMNS, changed, defaultRules } from "./gate-simulation.ts";

export const CHECKPOINTS = 30;

export interface Training {
  items: number;
  /** The points of accuracy that each checkpoint loses, under every condition. */
  drift: number;
  /** If true, checkpoint 0 is the baseline. Otherwise the best earlier checkpoint is. */
  isPinned: boolean;
}

/** The first checkpoint to fail against one of its references. That raises the alert. */
export function firstAlert({ items, drift, isPinned }: Training, seed: number): number | undefined {
  const rules = defaultRules();
  const earlier: { scores: ItemScores[]; accuracies: number[] }[] = [];
  for (let checkpoint = 0; checkpoint <= CHECKPOINTS; checkpoint++) {
    const candidate = simulate({ ...EXAMPLE, ...changed((own) => own - drift * checkpoint), items }, seed, checkpoint);
    const fails = (baseline: ItemScores[], chosenAmong = 1): boolean =>
      judge({ ...COLUMNS, baseline, candidate }, rules, { chosenAmong }).verdict === "fail";
    const far = isPinned ? earlier.slice(0, 1) : bestOf(earlier, ({ accuracies }) => accuracies);
    if (far.some(({ scores }) => fails(scores, isPinned ? 1 : earlier.length))) return checkpoint;
    if (checkpoint > 0 && fails(at(earlier, checkpoint - 1).scores)) return checkpoint;
    const [alone = 0, ...inContext] = curveOf(candidate);
    earlier.push({ scores: candidate, accuracies: [mean(inContext), alone] });
  }
  return undefined;
}
