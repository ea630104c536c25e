// What every command does once it has an evaluation: follow it to its end, and present it.

import { join } from "node:path";
import { FramegaugeError, messageOf } from "../../core/base/errors.ts";
import { counted } from "../../core/base/wording.ts";
import { GATE_FAILED, GATE_PASSED } from "../../core/comparison/gate/interim.ts";
import { type TableFormat, tableFormatOf } from "../../core/formats/results-writer.ts";
import { invitesExplanation } from "../../core/protocols/explain/source.ts";
import { retryOutages } from "../../platform/base/outages.ts";
import type { Comparison, Evaluation, FileChunk } from "../../protos/types.ts";
import { describePrefill } from "../../views/reports/prefill.ts";
import { renderReport } from "../../views/reports/report-terminal.ts";
import { viewOptionsOf } from "../../views/terminal/style.ts";
import type { Connection } from "../connection/connection.ts";
import { EXIT } from "../exit-codes.ts";
import { checkWritable, writeOutput } from "../files/output-files.ts";
import type { OutputOptions } from "../flags/flags.ts";
import { printJson, printWarnings, say } from "../terminal/messages.ts";
import { ProgressBar } from "../terminal/progress.ts";
import { describeUsage } from "../terminal/usage.ts";

const REPORTS_FOLDER = "framegauge-reports";

export function pagePath({ html }: OutputOptions, id: string): string {
  return html ?? join(REPORTS_FOLDER, `${id}.html`);
}

function outputPaths(options: OutputOptions, id: string): { page: string; table: string; format: TableFormat } {
  const page = pagePath(options, id);
  const table = options.export ?? `${page.replace(/\.html?$/i, "")}.csv`;
  const format = tableFormatOf(table);
  if (format) return { page, table, format };
  throw new FramegaugeError("invalid", "USAGE", "--export takes a .csv, .tsv, .jsonl, .xlsx or .parquet file.");
}

/** Checks that the results can be written before any GPU time is spent. */
export async function checkOutputs(options: OutputOptions, inputs: string[]): Promise<void> {
  const { page, table } = outputPaths(options, "report");
  await Promise.all(
    [page, table, options.exportLabels ?? [], options.exportSubset ?? []]
      .flat()
      .map((path) => checkWritable(path, inputs)),
  );
}

export async function follow(
  { api, signal, workOn, flags, isRemote }: Connection,
  started: Evaluation,
): Promise<Evaluation> {
  const { id } = started;
  const bar = new ProgressBar(process.stderr);
  let latest = started;
  const watch = async (): Promise<void> => {
    for await (latest of api.watchEvaluation({ id })) {
      bar.update(latest);
      if (latest.paused) throw pausedAtCap(latest);
    }
  };
  const showOutage = (error: unknown): void => bar.update({ ...latest, waitingFor: `the server: ${messageOf(error)}` });
  workOn(id);
  try {
    while (!latest.reportReady) await retryOutages(watch, signal, showOutage);
    return latest;
  } finally {
    bar.end();
    const goOn = isRemote
      ? `It goes on at the server. Follow it with \`framegauge report ${id}${flags}\``
      : "Nothing is lost. Repeat the command to go on";
    if (signal.aborted) say(`${goOn}, or end it: framegauge cancel ${id}${flags}`);
  }
}

export function pausedAtCap({ id, spendingCap }: Evaluation): Error {
  return new Error(
    `${id} has paused at its spending cap of ${spendingCap}. To go on, run it with a higher --spending-cap.`,
  );
}

export async function conclude(
  { api, flags }: Connection,
  evaluation: Evaluation,
  options: OutputOptions,
  comparison?: Comparison,
): Promise<void> {
  const { id, state } = evaluation;
  const { maxLoss } = options;
  const report = await api.getReport({ id, maxLoss });
  if (options.json) printJson({ ...report, comparison });
  else process.stdout.write(`\n${renderReport(report, viewOptionsOf(process.stdout))}\n`);
  printWarnings(report.warnings);
  if (report.provenance.prefill) say(`The server prefilled ${describePrefill(report.provenance.prefill)}.`);
  // The report does not depend on the gateway, so neither does its presentation.
  say(await api.getUsage({ id }).then(describeUsage, (error) => `The usage cannot be read: ${messageOf(error)}`));

  const { page, table, format } = outputPaths(options, id);
  await writeOutput(page, await collect(api.renderReport({ id, maxLoss })));
  await writeOutput(table, await collect(api.exportResults({ id, format })));
  const { exportLabels: labels } = options;
  if (labels) await writeOutput(labels, await collect(api.exportLabels({ id, format: tableFormatOf(labels) })));
  if (options.exportSubset) await writeOutput(options.exportSubset, await collect(api.exportSubset({ id })));

  const retry = `framegauge retry ${id}${flags}`;
  if (evaluation.failure?.reason === GATE_FAILED) {
    say(`The gate stopped the evaluation early. To run the rest all the same: ${retry}`);
    // If there is a comparison, the comparison sets the exit code.
    if (!comparison) process.exitCode = EXIT.gateFailed;
  } else if (evaluation.failure?.reason === GATE_PASSED) {
    say(`The gate passed early, so this report is partial, and cannot be a baseline. To complete it: ${retry}`);
    if (report.outcomes.failed > 0) process.exitCode = EXIT.failedTrials;
  } else if (state !== "completed") {
    say(`The evaluation ${state === "failed" ? "failed" : "was cancelled"}. To go on from where it stopped: ${retry}`);
    process.exitCode = EXIT.error;
  } else if (report.outcomes.failed > 0) {
    say(`${counted(report.outcomes.failed, "trial")} failed. To run those alone: ${retry}`);
    process.exitCode = EXIT.failedTrials;
  } else if (invitesExplanation(report)) {
    say(`To find the cause, and what helps: framegauge explain ${id}${flags}`);
  }
}

export async function collect(chunks: AsyncIterable<FileChunk>): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  for await (const { data } of chunks) pieces.push(data);
  return Buffer.concat(pieces);
}
