import { join } from "node:path";
import { Command, Option } from "commander";
import { PATTERN_NAMES } from "../../calibration/curves.ts";
import type { Pattern } from "../../protos/types.ts";
import { addOutputFlags, dataDirFlag, type OutputOptions } from "../flags.ts";
import { say } from "../terminal/messages.ts";

interface DemoOptions extends OutputOptions {
  curve: Pattern;
  dataDir: string;
}

export function demoCommand(): Command {
  const command = new Command("demo")
    .description("evaluate the calibration model, whose bias is planted, on generated videos")
    .addOption(new Option("--curve <name>", "the bias to plant").choices(PATTERN_NAMES).default("lost-in-the-middle"))
    .addOption(dataDirFlag());
  return addOutputFlags(command).action(demo);
}

async function demo({ curve, ...options }: DemoOptions): Promise<void> {
  const [{ generateProbes }, { startCalibrationServer }, { run }] = await Promise.all([
    import("../../calibration/generate.ts"),
    import("../../calibration/server.ts"),
    import("../evaluation/run.ts"),
  ]);
  say(`This is a calibration: the model is a program with the curve "${curve}" planted in it. Drawing its videos…`);
  const { dataset, videos } = await generateProbes({ folder: join(options.dataDir, "demo-probes") });
  const server = await startCalibrationServer({ curve });
  try {
    await run({ ...options, dataset, videos, endpoint: [server.url], model: server.model });
  } finally {
    await server.close();
  }
}
