import { describeProblem, FramegaugeError, messageOf } from "../../core/base/errors.ts";
import type { Warning } from "../../protos/types.ts";
import { printableLines } from "../../views/terminal/text.ts";

/** Everything but a command's result goes to stderr, so that stdout can be piped. */
export function say(message: string): void {
  process.stderr.write(`${printableLines(message)}\n`);
}

export function printWarnings(warnings: Warning[]): void {
  for (const { message } of warnings) say(`Warning: ${message}`);
}

export function printError(error: unknown): void {
  say(`Error: ${messageOf(error)}`);
  if (error instanceof FramegaugeError) for (const problem of error.problems) say(`  ${describeProblem(problem)}`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

const waitedFor = new Set<string>();

/** Prints once for each limit, however many calls hit it. */
export function sayWaiting({ reason, message }: FramegaugeError): void {
  if (!waitedFor.has(reason)) say(`Waiting for the server. ${message}`);
  waitedFor.add(reason);
}
