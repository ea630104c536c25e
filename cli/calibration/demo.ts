import { join } from "node:path";
import { Command, Option } from "commander";
import { PATTERN_NAMES } from "../../calibration/curves.ts";
import { DEMO_LABEL, DEMOS } from "../../calibration/demos.ts";
import { resolveSettings } from "../../core/protocols/settings.ts";
import type { Context, Pattern, Protocol } from "../../protos/types.ts";
import { words } from "../evaluation/settings-flags.ts";
import { addOutputFlags, dataDirFlag, type OutputOptions } from "../flags/flags.ts";
import { say } from "../terminal/messages.ts";

interface DemoOptions extends OutputOptions {
  protocol: Protocol;
  curve: Pattern;
  context?: Context;
  openEnded?: boolean;
  dataDir: string;
}

export function demoCommand(): Command {
  const command = new Command("demo")
    .description("evaluate the calibration model, whose faults are planted, on generated videos")
    .addOption(new Option("--protocol <name>", "what to vary").choices(words("Protocol")).default("position"))
    .addOption(
      new Option("--curve <name>", "the position bias to plant").choices(PATTERN_NAMES).default("lost-in-the-middle"),
    )
    .addOption(
      new Option("--context <name>", "what surrounds the probe (default: multi-video)").choices(words("Context")),
    )
    .option("--open-ended", "ask for descriptions instead of choices")
    .addOption(dataDirFlag());
  return addOutputFlags(command).action(demo);
}

async function demo({ curve, openEnded, ...options }: DemoOptions): Promise<void> {
  const { protocol, context } = options;
  resolveSettings({ protocol, context });
  const [{ generateProbes }, { startCalibrationServer }, { run }] = await Promise.all([
    import("../../calibration/probes/generate.ts"),
    import("../../calibration/server.ts"),
    import("../evaluation/run.ts"),
  ]);
  const { planted, settings, server: plant } = DEMOS[protocol](curve);
  say(`This is a calibration: the model is a program with ${planted} planted in it. Drawing its videos…`);
  // Only the other contexts need background videos and passages, so their suite has its own folder.
  const isSurrounded = context !== undefined && context !== "multi-video" && context !== "template";
  const {
    dataset,
    descriptions,
    items: _items,
    ...files
  } = await generateProbes({
    folder: join(options.dataDir, isSurrounded ? "demo-probes-surrounded" : "demo-probes"),
    backgrounds: isSurrounded ? 1 : 0,
  });
  const server = await startCalibrationServer({ curve, ...plant });
  try {
    await run({
      ...options,
      ...files,
      ...settings,
      dataset: openEnded ? descriptions : dataset,
      endpoint: [server.url],
      model: server.model,
      labels: { [DEMO_LABEL]: curve },
    });
  } finally {
    await server.close();
  }
}
