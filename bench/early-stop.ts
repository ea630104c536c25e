// The numbers in docs/methods.md: nice npx tsx bench/early-stop.ts
import { range } from "../core/base/collections.ts";
import type { Rule } from "../core/comparison/gate/rules.ts";
import { mean } from "../core/statistics/summary.ts";
import { droppedPair, flippedPair, GATES, runWithLooks } from "./early-stop-simulation.ts";
import { type Pair, pairOf, percentOf, SHIFTS } from "./gate-simulation.ts";

const RUNS = 1000;

function print(name: string, pairAt: (seed: number) => Pair, rules: Rule[], passEarly: boolean, count = RUNS): void {
  const runs = range(count).map((seed) => runWithLooks(pairAt(seed), rules, passEarly));
  const shares = {
    passes: percentOf(runs, ({ verdict }) => verdict === "pass"),
    fails: percentOf(runs, ({ verdict }) => verdict === "fail"),
    "ends within 40% of the trials": percentOf(runs, ({ shareSpent }) => shareSpent <= 0.4),
    "trials spent": 100 * mean(runs.map(({ shareSpent }) => shareSpent)),
  };
  console.log(
    `  ${name}: ${Object.entries(shares)
      .map(([label, share]) => `${label} ${share.toFixed(1)}%`)
      .join(", ")}`,
  );
}

const { meanAccuracy = [], "the default gate": usual = [] } = GATES;

console.log("--stop-early, the default gate, 1,177 items");
for (const drop of [10, 5, 0]) print(`a drop of ${drop}`, (seed) => droppedPair(drop, seed), usual, false);

console.log("--pass-early, the default gate, 1,177 items");
for (const drop of [0, 5]) print(`a drop of ${drop}`, (seed) => droppedPair(drop, seed), usual, true);
print("one position loses 10", (seed) => pairOf(SHIFTS["One position loses 10 points"], 1177, seed), usual, true);

console.log("--pass-early, a rule on meanAccuracy");
print("1,177 items, a drop of 5", (seed) => droppedPair(5, seed), meanAccuracy, true, 4 * RUNS);
for (const [lost = 0, gained = 0] of [
  [1, 1],
  [2, 0],
  [5, 0],
  [7, 2],
  [15, 0],
]) {
  print(
    `600 clips, ${lost}% lost and ${gained}% gained`,
    (seed) => flippedPair(lost, gained, seed),
    meanAccuracy,
    true,
    4 * RUNS,
  );
}
