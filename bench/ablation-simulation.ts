// A simulated ablation of two conditions. bench/ablation.ts and the tests differ only in the number of runs.
import { at } from "../core/base/collections.ts";
import type { TrialResult } from "../core/evaluation/results.ts";
import { tallyTrials } from "../core/evaluation/tally.ts";
import { analyseAblation } from "../core/protocols/ablation/analysis.ts";
import { EXAMPLE, simulate } from "../core/protocols/position/evidence/simulation.ts";
import type { AblationReport } from "../protos/types.ts";

const CONDITIONS = ["full", "shuffled"];
const ACCURACY = 70;

/** `effect` is in points. */
export function simulatedAblation(items: number, effect: number, seed: number): AblationReport {
  const tasks = [{ task: "all", size: 1, accuracy: ACCURACY }];
  const curve = [ACCURACY, ACCURACY - effect].map((accuracy) => (100 * accuracy) / ACCURACY);
  // The first column is the probe alone, which has less luck in common with the others.
  const results = simulate({ ...EXAMPLE, items, tasks, curve }, seed, 0).flatMap(({ scores, ...names }) =>
    CONDITIONS.map(
      (condition, column): TrialResult => ({
        ...names,
        condition,
        outcome: at(scores, column + 1) ? "correct" : "wrong",
      }),
    ),
  );
  return analyseAblation(tallyTrials(results, CONDITIONS), CONDITIONS, false);
}
