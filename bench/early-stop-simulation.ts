// Pairs of simulated evaluations, put through both looks of a gate that may stop early.
import { range } from "../core/collections.ts";
import type { PairedTable } from "../core/comparison/table.ts";
import { earlyItems, LOOKS } from "../core/gate/early-look.ts";
import { judge } from "../core/gate/judge.ts";
import { checkRules } from "../core/gate/rules.ts";
import { EXAMPLE, simulate } from "../core/position/evidence/simulation.ts";
import type { GateRule, GateVerdict } from "../protos/types.ts";
import { COLUMNS, DEFAULT_RULES } from "./gate-simulation.ts";

export const TOLERANCE = 3;

export const GATES = {
  meanAccuracy: checkRules({ rules: [{ metric: "meanAccuracy", tolerance: TOLERANCE }] }),
  sMeta: checkRules({ rules: [{ metric: "sMeta", tolerance: TOLERANCE }] }),
  "the default rules": DEFAULT_RULES.map((rule) => (rule.tolerance === 5 ? { ...rule, tolerance: TOLERANCE } : rule)),
};

export interface StoppedRun {
  verdict: GateVerdict;
  stoppedEarly: boolean;
  /** Of the planned trials. No call is in flight at a look, since the later ones are held back. */
  shareSpent: number;
}

/** The candidate loses `drop` points of accuracy in every task and under every condition. */
export function droppedPairs(drop: number, runs: number): Required<Pick<PairedTable, "baseline" | "candidate">>[] {
  const tasks = EXAMPLE.tasks.map((task) => ({ ...task, accuracy: task.accuracy - drop }));
  return range(runs).map((seed) => ({
    baseline: simulate(EXAMPLE, seed, 0),
    candidate: simulate({ ...EXAMPLE, tasks }, seed, 1),
  }));
}

export function runWithLooks(pair: ReturnType<typeof droppedPairs>[number], rules: GateRule[]): StoppedRun {
  const early = { ...COLUMNS, baseline: earlyItems(pair.baseline), candidate: earlyItems(pair.candidate) };
  if (judge(early, rules, [], LOOKS).verdict === "fail") {
    return { verdict: "fail", stoppedEarly: true, shareSpent: early.candidate.length / pair.candidate.length };
  }
  return { verdict: judge({ ...COLUMNS, ...pair }, rules, [], LOOKS).verdict, stoppedEarly: false, shareSpent: 1 };
}
