// The figures of docs/gates.md: nice npx tsx bench/early-stop.ts
import { mean } from "../core/statistics/summary.ts";
import { droppedPairs, GATES, runWithLooks, TOLERANCE } from "./early-stop-simulation.ts";
import { percentOf } from "./gate-simulation.ts";

const RUNS = 1000;

for (const drop of [10, TOLERANCE, 0]) {
  console.log(`A drop of ${drop} points, tolerance ${TOLERANCE}, ${RUNS} runs`);
  const pairs = droppedPairs(drop, RUNS);
  for (const [name, rules] of Object.entries(GATES)) {
    const runs = pairs.map((pair) => runWithLooks(pair, rules));
    const shares = {
      "fails within a third of the trials": percentOf(runs, ({ shareSpent }) => 3 * shareSpent <= 1),
      "fails in all": percentOf(runs, ({ verdict }) => verdict === "fail"),
      passes: percentOf(runs, ({ verdict }) => verdict === "pass"),
      "trials spent": 100 * mean(runs.map(({ shareSpent }) => shareSpent)),
    };
    const figures = Object.entries(shares).map(([label, share]) => `${label} ${share.toFixed(1)}%`);
    console.log(`  ${name}: ${figures.join(", ")}`);
  }
}
