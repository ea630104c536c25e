// The numbers in docs/methods.md: nice npx tsx bench/ablation.ts
import { range } from "../core/base/collections.ts";
import { simulatedAblation } from "./ablation-simulation.ts";
import { percentOf } from "./gate-simulation.ts";

const RUNS = 1000;

for (const items of [300, 1177]) {
  for (const effect of [0, 5, 10]) {
    const verdicts = range(RUNS).map((seed) => simulatedAblation(items, effect, seed).effects[0]?.verdict);
    const share = (wanted: string): string => `${wanted} ${percentOf(verdicts, (one) => one === wanted).toFixed(1)}%`;
    console.log(`${items} items, an effect of ${effect}: ${["matters", "small", "undecided"].map(share).join(", ")}`);
  }
}
