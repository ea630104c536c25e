// The numbers in docs/methods.md: nice npx tsx bench/gates.ts
import { biasRules } from "../core/comparison/gate/rules.ts";
import { quantile } from "../core/statistics/summary.ts";
import type { GateResult } from "../protos/types.ts";
import { COLUMNS, defaultRules, followAdvice, gatesOf, percentOf, SHIFTS } from "./gate-simulation.ts";

const RUNS = 1000;
const SIZES = [300, 1177];

function shares(results: GateResult[]): string {
  const share = (wanted: string): string => percentOf(results, ({ verdict }) => verdict === wanted).toFixed(1);
  return `pass ${share("pass")}%, fail ${share("fail")}%`;
}

for (const [name, shift] of Object.entries(SHIFTS)) {
  console.log(name);
  for (const items of SIZES) console.log(`  ${items} items: ${shares(gatesOf(shift, items, RUNS))}`);
  console.log(`  1177 items, the rules of BIAS_GREW: ${shares(gatesOf(shift, 1177, RUNS, biasRules(COLUMNS)))}`);
}

const strict = defaultRules().map((rule) => ({ ...rule, tolerance: 0 }));
console.log(`Unchanged, 1177 items, every tolerance 0: ${shares(gatesOf(SHIFTS.Unchanged, 1177, RUNS, strict))}`);

for (const name of ["Unchanged", "From flat to the example's curve"] as const) {
  const undecided = followAdvice(SHIFTS[name], 300, RUNS);
  const asked = undecided.flatMap((run) => run.asked ?? []);
  console.log(`${name}, 300 items: ${undecided.length} inconclusive, ${asked.length} asked for more`);
  console.log(
    `  median ${quantile(asked, 0.5)} items; with them: ${shares(undecided.flatMap(({ after }) => after ?? []))}`,
  );
}
