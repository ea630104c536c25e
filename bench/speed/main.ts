// The table of docs/methods.md: npx tsx bench/speed/main.ts [--scale 0.1] [--runs 1] [NAME…]

import { mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Argument, program } from "commander";
import { positiveNumber, wholeNumber } from "../../cli/flags/option-parsers.ts";
import { at, groupBy, range } from "../../core/base/collections.ts";
import { decoding } from "./decoding/measure.ts";
import { growth } from "./growth.ts";
import { lmmsEval } from "./lmms-eval.ts";
import type { Finding } from "./measure.ts";
import { occupancy } from "./occupancy.ts";
import { prefill } from "./prefill.ts";
import { repeat } from "./repeat.ts";
import { startUp } from "./start-up.ts";
import { stopping } from "./stopping.ts";
import { churn, syncs } from "./storage.ts";
import { strain } from "./strain.ts";
import { throughput } from "./throughput.ts";
import { verdictCost } from "./verdict-cost.ts";

const MEASURES = {
  "start-up": startUp,
  decoding,
  prefill,
  "verdict-cost": verdictCost,
  occupancy,
  throughput,
  "lmms-eval": lmmsEval,
  repeat,
  stopping,
  growth,
  strain,
  syncs,
  churn,
};
type Name = keyof typeof MEASURES;

async function takeOnce(name: Name, scale: number): Promise<Finding[]> {
  const folder = await mkdtemp(join(tmpdir(), "framegauge-bench-"));
  return MEASURES[name]({ folder, scale }).finally(() => rm(folder, { recursive: true }));
}

async function printTable(names: Name[], { scale, runs }: { scale: number; runs: number }): Promise<void> {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`;
  console.log(`Scale ${scale}, medians of ${runs}, on ${machine}\n`);
  console.log("| Measure | Target | Measured | Holds |\n| --- | --- | --- | --- |");
  for (const name of names) {
    const findings: Finding[] = [];
    for (const _ of range(runs)) findings.push(...(await takeOnce(name, scale)));
    for (const alike of groupBy(findings, ({ measure }) => measure).values()) {
      const { measure, target, measured, holds } = at(
        alike.toSorted((a, b) => a.value - b.value),
        Math.floor(runs / 2),
      );
      console.log(`| ${measure} | ${target} | ${measured} | ${holds ? "yes" : "no"} |`);
    }
  }
}

const names = Object.keys(MEASURES);
await program
  .addArgument(new Argument("[name...]", "the measures to take").choices(names).default(names, "all"))
  .option("--scale <share>", "of the full workloads", positiveNumber, 1)
  .option("--runs <n>", "to take the median of", wholeNumber(1, 99), 3)
  .action(printTable)
  .parseAsync();
