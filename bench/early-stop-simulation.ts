// Pairs of simulated evaluations, put through every look of a gate that may end early.
import { range } from "../core/base/collections.ts";
import { itemsByLook, looksInAll } from "../core/comparison/gate/interim.ts";
import { judge } from "../core/comparison/gate/judge.ts";
import { checkRules, type Rule } from "../core/comparison/gate/rules.ts";
import { seededRandom } from "../core/statistics/random.ts";
import type { GateVerdict } from "../protos/types.ts";
import { COLUMNS, changed, defaultRules, type Pair, pairOf } from "./gate-simulation.ts";

export const GATES: Record<string, Rule[]> = {
  meanAccuracy: checkRules({ rules: [{ metric: "meanAccuracy" }] }),
  "the default gate": defaultRules(),
};

export interface EarlyRun {
  verdict: GateVerdict;
  /** The share of planned trials that ran. No call is in flight at an early look, since later calls are held back. */
  shareSpent: number;
}

/** The candidate loses `drop` points of accuracy in every task and under every condition. */
export function droppedPair(drop: number, seed: number): Pair {
  return pairOf([{}, changed((own) => own - drop)], 1177, seed);
}

/** 600 one-item clips, each right or wrong under all conditions. `lost` and `gained` are percentages of the clips. */
export function flippedPair(lost: number, gained: number, seed: number): Pair {
  const random = seededRandom(seed, "flips");
  const draws = range(600).map(() => 100 * random.next());
  const side = (isRight: (draw: number) => boolean): Pair["candidate"] =>
    draws.map((draw, index) => ({
      item: `${index}`,
      clip: `${index}`,
      task: "any",
      scores: range(11).map(() => Number(isRight(draw))),
    }));
  return {
    ...COLUMNS,
    baseline: side((draw) => draw < 70),
    candidate: side((draw) => draw >= lost && draw < 70 + gained),
  };
}

/** With --pass-early, or else with --stop-early. */
export function runWithLooks(pair: Pair, rules: Rule[], passEarly: boolean): EarlyRun {
  const looks = { [passEarly ? "passLooks" : "gateLooks"]: looksInAll(passEarly) };
  for (const { length } of itemsByLook(pair.candidate, passEarly)) {
    const seen = { ...pair, baseline: pair.baseline.slice(0, length), candidate: pair.candidate.slice(0, length) };
    const { verdict } = judge(seen, rules, { ...looks, passedEarly: passEarly });
    if (verdict === (passEarly ? "pass" : "fail")) return { verdict, shareSpent: length / pair.candidate.length };
  }
  return { verdict: judge(pair, rules, looks).verdict, shareSpent: 1 };
}
