import { Command, type Option } from "commander";
import { addRunFlags, type RunOptions } from "./run-flags.ts";

const COMMON_FLAGS = [
  "dataset",
  "videos",
  "endpoint",
  "model",
  "checkpoint",
  "protocol",
  "limit-clips",
  "dry-run",
  "baseline",
];

const EXAMPLE = `
Example:
  framegauge run --dataset probes/probes.jsonl --videos probes/videos \\
    --endpoint http://localhost:8000/v1 --model my-model --checkpoint step-200`;

export function runCommand(): Command {
  const command = new Command("run").description("evaluate a model; the same command again resumes");
  addRunFlags(command).addHelpText("after", EXAMPLE);
  return listFirst(command, COMMON_FLAGS).action(async (options: RunOptions) =>
    (await import("./run.ts")).run(options),
  );
}

/** The help orders its groups by their first flag. */
function listFirst(command: Command, names: string[]): Command {
  const rank = (option: Option): number =>
    names.includes(option.name()) ? names.indexOf(option.name()) : names.length;
  for (const option of command.options) if (rank(option) < names.length) option.helpGroup("Most runs need only these:");
  (command.options as Option[]).sort((a, b) => rank(a) - rank(b));
  return command;
}
