// The numbers on the letter test and on position audits in docs/methods.md:
// nice npx tsx bench/position-diagnostics.ts
import { range } from "../core/base/collections.ts";
import type { LossFactorKind } from "../protos/types.ts";
import { blamedIn, letterFallbackIn, PLANTED, withGroups, withLetters } from "./diagnostics-simulation.ts";
import { percentOf } from "./gate-simulation.ts";

const ITEMS = 300;

function show(name: string, runs: number, holds: (seed: number) => boolean): void {
  console.log(`${name}: ${percentOf(range(runs), holds).toFixed(1)}% of ${runs} runs`);
}

show("Letters, false alarms", 1000, (seed) => letterFallbackIn(withLetters(ITEMS, 0, seed)) !== undefined);
for (const share of [0.25, 0.5]) {
  show(
    `Letters, ${share} of the mistakes`,
    200,
    (seed) => letterFallbackIn(withLetters(ITEMS, share, seed))?.letter === "C",
  );
}
show("Audit, false alarms", 400, (seed) => blamedIn(withGroups(ITEMS, "task", 0, seed)).length > 0);
for (const [kind, share] of [
  ["task", 0.3],
  ["background", 0.8],
] as [LossFactorKind, number][]) {
  show(`Audit, a ${kind} that loses ${share}`, 100, (seed) =>
    blamedIn(withGroups(ITEMS, kind, share, seed)).includes(PLANTED[kind]),
  );
}
