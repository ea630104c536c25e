// The table of docs/benchmarks.md: npx tsx bench/speed/main.ts [--scale 0.1] [NAME…]
import { mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Argument, program } from "commander";
import { positiveNumber } from "../../cli/flags/option-parsers.ts";
import { growth } from "./growth.ts";
import { lmmsEval } from "./lmms-eval.ts";
import { occupancy } from "./occupancy.ts";
import { prefill } from "./prefill.ts";
import { repeat } from "./repeat.ts";
import { stopping } from "./stopping.ts";
import { throughput } from "./throughput.ts";

const MEASURES = { prefill, occupancy, throughput, "lmms-eval": lmmsEval, repeat, stopping, growth };
type Name = keyof typeof MEASURES;

async function printTable(names: Name[], { scale }: { scale: number }): Promise<void> {
  console.log(`Scale ${scale}, on ${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}\n`);
  console.log("| Measure | Target | Measured | Holds |\n| --- | --- | --- | --- |");
  for (const name of names) {
    const folder = await mkdtemp(join(tmpdir(), "framegauge-bench-"));
    try {
      for (const { measure, target, measured, holds } of await MEASURES[name]({ folder, scale })) {
        console.log(`| ${measure} | ${target} | ${measured} | ${holds ? "yes" : "no"} |`);
      }
    } finally {
      await rm(folder, { recursive: true });
    }
  }
}

const names = Object.keys(MEASURES);
await program
  .addArgument(new Argument("[name...]", "the measures to take").choices(names).default(names, "all"))
  .option("--scale <share>", "of the full workloads", positiveNumber, 1)
  .action(printTable)
  .parseAsync();
