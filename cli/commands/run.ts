import { Command } from "commander";
import { addRunFlags, type RunOptions } from "../evaluation/run-flags.ts";

export function runCommand(): Command {
  const command = new Command("run").description("evaluate a model; the same command again resumes");
  return addRunFlags(command).action(async (options: RunOptions) =>
    (await import("../evaluation/run.ts")).run(options),
  );
}
