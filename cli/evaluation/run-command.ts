import { Command } from "commander";
import { addRunFlags, type RunOptions } from "./run-flags.ts";

export function runCommand(): Command {
  const command = new Command("run").description("evaluate a model; the same command again resumes");
  return addRunFlags(command).action(async (options: RunOptions) => (await import("./run.ts")).run(options));
}
