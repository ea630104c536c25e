import { Command } from "commander";
import { addPlaceFlags } from "../flags/flags.ts";
import { positiveNumber } from "../flags/option-parsers.ts";
import type { SweepOptions } from "./run.ts";

export function sweepCommand(): Command {
  const load = () => import("./run.ts");
  const withOutputs = (command: Command): Command =>
    addPlaceFlags(
      command
        .option("--json", "print the report as JSON")
        .option("--html <file>", "where to write the report page (default: framegauge-reports/ID.html)"),
    );
  const run = withOutputs(new Command("run"))
    .description("run the sweep in a YAML or JSON file, or resume it (the default)")
    .argument("<file>")
    .option("--spending-cap <amount>", "pause once all its runs have cost this much; needs prices", positiveNumber)
    .option("--dry-run", "count the cost and what is shared, and call no model")
    .action(async (file: string, options: SweepOptions) => (await load()).runSweep(file, options));
  const report = withOutputs(new Command("report"))
    .description("wait for a sweep to end, show it and write its page")
    .argument("<id>")
    .action(async (id: string, options: SweepOptions) => (await load()).reportSweep(id, options));
  const list = addPlaceFlags(new Command("list").option("--json", "print the sweeps as JSON"))
    .description("list sweeps, newest first")
    .action(async (options: SweepOptions) => (await load()).listSweeps(options));
  const cancel = addPlaceFlags(new Command("cancel"))
    .description("stop a sweep's runs")
    .argument("<id>")
    .action(async (id: string, options: SweepOptions) => (await load()).cancelSweep(id, options));
  return new Command("sweep")
    .description("vary the context, its length, the probe's frames, thinking or the checkpoint, in one report")
    .addCommand(run, { isDefault: true })
    .addCommand(report)
    .addCommand(list)
    .addCommand(cancel);
}
