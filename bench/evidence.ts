// The numbers in docs/methods.md. Needs a build, because the analysis runs in a thread.
import { range } from "../core/base/collections.ts";
import type { ReportInput } from "../core/protocols/common/protocol.ts";
import { asResults, EXAMPLE, EXAMPLE_CURVE, simulate } from "../core/protocols/position/evidence/simulation.ts";
import { quantile } from "../core/statistics/summary.ts";
import { callInThread } from "../platform/jobs/threads.ts";
import { calledBiased, coverage, paperRule, statedDip } from "./evidence-rates.ts";

const RUNS = 1000;
const SIZES = [120, 300, 1177];
const TIMINGS = 9;

function print(name: string, figures: Record<string, number>): void {
  const cells = Object.entries(figures).map(([label, value]) => `${label} ${value.toFixed(1)}`);
  process.stdout.write(`${name}: ${cells.join(", ")}\n`);
}

/** As the scorer does it: in a new thread, which has to start, load the code and compile it. */
async function timeAnalysis(): Promise<void> {
  const provenance = { files: [], versions: {}, calibration: false };
  const input: ReportInput = { kind: "trials", results: asResults(simulate(EXAMPLE, 0)), warnings: [], provenance };
  const [elapsed, processor]: [number[], number[]] = [[], []];
  for (const _ of range(TIMINGS)) {
    const [start, usage] = [performance.now(), process.cpuUsage()];
    await callInThread("buildReport", [input], AbortSignal.timeout(60_000));
    const { user, system } = process.cpuUsage(usage);
    elapsed.push(performance.now() - start);
    processor.push((user + system) / 1000);
  }
  print("1177 items × 11 conditions, median ms", {
    elapsed: quantile(elapsed, 0.5),
    processor: quantile(processor, 0.5),
  });
}

await timeAnalysis();
for (const items of SIZES) {
  print(`${items} items, the paper's rule without bias`, paperRule({ items }, RUNS));
  print(`${items} items, % called biased`, {
    "without bias": calledBiased({ items }, RUNS),
    "neighbours share luck": calledBiased({ items, neighbourLuck: 0.5 }, RUNS),
    "example curve": calledBiased({ items, curve: EXAMPLE_CURVE }, RUNS),
  });
  print(`${items} items, % covered`, coverage({ items, curve: EXAMPLE_CURVE }, RUNS));
  for (const shape of ["middle", "onePosition"] as const)
    print(`${items} items, ${shape}`, statedDip({ items }, shape, RUNS));
}
