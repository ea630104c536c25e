// The figures of docs/gates.md: nice npx tsx bench/gates.ts [CELL...]
import { at } from "../core/collections.ts";
import { EXAMPLE_CURVE } from "../core/position/evidence/simulation.ts";
import { quantile } from "../core/statistics/summary.ts";
import type { GateVerdict } from "../protos/types.ts";
import { FLAT, followAdvice, gatesOf, percentOf, type Shift } from "./gate-simulation.ts";

const RUNS = 1000;
const VERDICTS: GateVerdict[] = ["pass", "inconclusive", "fail"];

function shares(results: { verdict: GateVerdict }[]): string {
  return VERDICTS.map(
    (wanted) => `${wanted} ${percentOf(results, ({ verdict }) => verdict === wanted).toFixed(1)}%`,
  ).join(", ");
}

function printGates(name: string, shift: Shift): void {
  const gates = gatesOf(shift, RUNS);
  console.log(`${name}, ${shift.items} items`);
  console.log(`  default gate: ${shares(gates.map(({ usual }) => usual))}`);
  console.log(`  tolerance 0: ${shares(gates.map(({ strict }) => strict))}`);
  for (const [index, check] of at(gates, 0).usual.checks.entries()) {
    console.log(`  ${check.name}: ${shares(gates.map(({ usual }) => at(usual.checks, index)))}`);
  }
}

function printAdvice(name: string, shift: Shift): void {
  const undecided = followAdvice(shift, RUNS);
  const asked = undecided.flatMap((run) => run.asked ?? []);
  console.log(`${name}, ${shift.items} items: ${undecided.length} inconclusive, ${asked.length} asked for more`);
  if (asked.length === 0) return;
  console.log(
    `  median ${quantile(asked, 0.5)} items; with them: ${shares(undecided.flatMap(({ after }) => after ?? []))}`,
  );
}

const CELLS: Record<string, [print: typeof printGates, shift: Shift]> = {
  flat: [printGates, { items: 1177, from: FLAT, to: FLAT }],
  example: [printGates, { items: 1177, from: EXAMPLE_CURVE, to: EXAMPLE_CURVE }],
  worse: [printGates, { items: 1177, from: FLAT, to: EXAMPLE_CURVE }],
  "more-example": [printAdvice, { items: 1177, from: EXAMPLE_CURVE, to: EXAMPLE_CURVE }],
  "more-worse": [printAdvice, { items: 300, from: FLAT, to: EXAMPLE_CURVE }],
};

const wanted = process.argv.slice(2);
for (const [name, [print, shift]] of Object.entries(CELLS)) {
  if (wanted.length === 0 || wanted.includes(name)) print(name, shift);
}
