import { Command } from "commander";
import { buildCommands } from "./build-commands.ts";
import { generateCommand } from "./generate-command.ts";
import { validateCommand } from "./validate-command.ts";

export function probesCommand(): Command {
  const probes = new Command("probes")
    .description("make videos and questions to evaluate with, and check them")
    .addCommand(generateCommand())
    .addCommand(validateCommand());
  for (const command of buildCommands()) probes.addCommand(command);
  return probes;
}
