#!/usr/bin/env node
import { CommanderError } from "commander";
import { exitCodeOf } from "./exit-codes.ts";
import { createProgram } from "./program.ts";
import { Interrupted } from "./signals.ts";
import { printError } from "./terminal/messages.ts";

// Compose files and CI jobs use an empty value to mean that a variable is unset.
for (const [name, value] of Object.entries(process.env)) {
  if (name.startsWith("FRAMEGAUGE_") && value === "") delete process.env[name];
}
// A reader such as `head` may close the pipe early, and the output files should still be written.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  await (await createProgram(process.argv.slice(2))).parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError || error instanceof Interrupted)) printError(error);
  process.exitCode = exitCodeOf(error);
}
