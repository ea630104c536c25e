import { Command } from "commander";
import { generateCommand } from "../probes/generate-command.ts";
import { validateCommand } from "../probes/validate-command.ts";

export function probesCommand(): Command {
  return new Command("probes")
    .description("make videos and questions to evaluate with, and check them")
    .addCommand(generateCommand())
    .addCommand(validateCommand());
}
