import { resolve } from "node:path";
import type { Comparison } from "../../protos/types.ts";
import { renderJunit } from "../../views/reports/comparison-junit.ts";
import { renderMarkdown } from "../../views/reports/comparison-markdown.ts";
import { renderComparison } from "../../views/reports/comparison-terminal.ts";
import { viewOptionsOf } from "../../views/terminal/style.ts";
import { EXIT, GATE_EXITS } from "../exit-codes.ts";
import { checkWritable, writeOutput } from "../files/output-files.ts";
import { printWarnings, say } from "../terminal/messages.ts";
import type { GateOptions } from "./flags.ts";

export async function checkGateOutputs(
  { junit, markdown, gate }: GateOptions,
  inputs: (string | undefined)[],
): Promise<void> {
  const kept = [gate, ...inputs].flatMap((path) => (path === undefined ? [] : resolve(path)));
  for (const path of [junit, markdown]) if (path !== undefined) await checkWritable(path, kept);
}

/** Writes every output except the JSON document, which the calling command prints. */
export async function presentComparison(
  comparison: Comparison,
  options: GateOptions & { json?: boolean },
): Promise<void> {
  const { verdict, summary } = comparison.gate;
  if (options.json) say(`Gate: ${verdict}. ${summary}`);
  else process.stdout.write(renderComparison(comparison, viewOptionsOf(process.stdout)));
  printWarnings(comparison.warnings);
  if (options.junit !== undefined) await writeOutput(options.junit, renderJunit(comparison));
  if (options.markdown !== undefined) await writeOutput(options.markdown, renderMarkdown(comparison));
  // A verdict outranks failed trials, but not an evaluation that ended in an error.
  if (options.advisory || process.exitCode === EXIT.error) return;
  if (verdict !== "pass") process.exitCode = GATE_EXITS[verdict];
  else if (comparison.warnings.some(({ reason }) => reason === "CANDIDATE_INCOMPLETE"))
    process.exitCode = EXIT.failedTrials;
}
