// The numbers in docs/methods.md: nice npx tsx bench/explain.ts [ITEMS RUNS]
import { range } from "../core/base/collections.ts";
import type { ExplainReport } from "../protos/types.ts";
import { judgeCauses, type Planted, simulatedExplanation } from "./explain-simulation.ts";
import { percentOf } from "./gate-simulation.ts";

const SIZES = process.argv[2]
  ? [process.argv.slice(2).map(Number)]
  : [
      [300, 1000],
      [1177, 200],
    ];

const ROWS: Record<string, Planted> = {
  "No loss": { loss: 0, causes: ["finding"] },
  "finding, and a remedy that halves the loss": {
    loss: 8,
    causes: ["finding"],
    remedy: "numbered",
    lengths: { 10: 85, 20: 85 },
  },
  mixing: { loss: 8, causes: ["mixing"], lengths: { 10: 75, 20: 60 } },
  reading: { loss: 8, causes: ["reading"] },
  "reading, and a pointer that adds 1 point": { loss: 8, causes: ["reading"], pointerGain: 1 },
  "Two causes, half each": { loss: 8, causes: ["finding", "mixing"] },
  "One cause, 4 points": { loss: 4, causes: ["finding"] },
};

for (const [items = 0, runs = 0] of SIZES) {
  for (const [name, planted] of Object.entries(ROWS)) {
    const reports = range(runs).map((seed) => simulatedExplanation(items, planted, seed));
    const share = (holds: (report: ExplainReport) => unknown): string =>
      `${percentOf(reports, (one) => Boolean(holds(one))).toFixed(1)}%`;
    const reach = (least: number): string => share((one) => (one.effectiveContext?.atLeast.segments ?? 0) >= least);
    console.log(
      `${items} items, ${runs} runs. ${name}: right ${share((one) => judgeCauses(one, planted).right)}, ` +
        `wrong ${share((one) => judgeCauses(one, planted).wrong)}; a remedy is recommended in ${share((one) => one.remedy?.recommended)}; ` +
        `holds 5 segments in ${reach(5)} and 10 in ${reach(10)}, and fails at 10 in ${share((one) => one.effectiveContext?.under?.segments === 10)}`,
    );
  }
}
