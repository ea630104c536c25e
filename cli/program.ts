import { Command } from "commander";
import { VERSION } from "../platform/base/version.ts";
import { COMMANDS } from "./commands.ts";

/** Commander exits with 1 on bad usage by default, and commands added with `addCommand` inherit no settings. */
function throwInsteadOfExiting(command: Command): void {
  command.exitOverride().showHelpAfterError("Add --help to see the flags.");
  for (const child of command.commands) throwInsteadOfExiting(child);
}

/** Given a command line, it loads only the commands that this names. */
export async function createProgram(words?: string[]): Promise<Command> {
  const program = new Command("framegauge")
    .description("Finds where a video language model is blind.")
    .version(VERSION);
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    for (const [name, summary, load] of commands) {
      const command = !words || words.includes(name) ? await load() : new Command(name);
      program.addCommand(command.summary(summary).helpGroup(heading));
    }
  }
  throwInsteadOfExiting(
    program.helpCommand(true).addHelpText("after", "\n`framegauge COMMAND --help` shows a command's flags."),
  );
  return program;
}
