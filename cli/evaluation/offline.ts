import { open } from "node:fs/promises";
import { describeProblem, FramegaugeError, messageOf, refuseProblems } from "../../core/base/errors.ts";
import { MEBIBYTE } from "../../core/base/limits.ts";
import { counted, someOf } from "../../core/base/wording.ts";
import { poll } from "../../platform/base/poll.ts";
import type { Evaluation, ImportedReplies, Problem } from "../../protos/types.ts";
import { type Connection, withConnection } from "../connection/connection.ts";
import { EXIT } from "../exit-codes.ts";
import { checkWritable, writeOutput } from "../files/output-files.ts";
import type { OutputOptions, PlaceOptions } from "../flags/flags.ts";
import { printJson, say } from "../terminal/messages.ts";
import { shellWord } from "../terminal/shell-word.ts";
import { checkOutputs, conclude, follow } from "./results.ts";

const POLL_MS = 250;
/** Escaping can double a line, and a request may have 16 MiB. */
const PAGE_CHARACTERS = 2 * MEBIBYTE;
const PROBLEMS_KEPT = 20;
const NEWLINE = 10;

export function announceOffline(connection: Connection, evaluation: Evaluation, { json }: OutputOptions): void {
  if (json) printJson(evaluation);
  sayHowToExport(connection, evaluation.id);
}

export function sayHowToExport({ flags }: Connection, id: string): void {
  say(`${id} waits for its replies. Write its calls: framegauge export-requests ${id} requests.jsonl${flags}`);
}

export async function exportRequests(id: string, file: string, options: PlaceOptions): Promise<void> {
  await checkWritable(file);
  await withConnection(options, async (connection) => {
    const { api, flags } = connection;
    await untilBuilt(connection, id);
    let lines = 0;
    await writeOutput(file, async function* () {
      lines = 0;
      for await (const { data } of api.exportRequests({ id })) {
        for (let at = data.indexOf(NEWLINE); at >= 0; at = data.indexOf(NEWLINE, at + 1)) lines += 1;
        yield data;
      }
    });
    const evaluation = await api.getEvaluation({ id });
    if (lines === 0) {
      await follow(connection, evaluation);
      return say(`No call is pending. To see the report: framegauge report ${id}${flags}`);
    }
    const { serving } = await api.getCheckpoint({ model: evaluation.model, checkpoint: evaluation.checkpoint });
    const served = shellWord(serving.servedModel ?? evaluation.model);
    say(
      `It holds ${counted(lines, "call")}. Where the weights of "${evaluation.checkpoint}" are, add your launch line's flags to:`,
    );
    say(`  vllm run-batch -i ${shellWord(file)} -o replies.jsonl --model WEIGHTS --served-model-name ${served}`);
    say(`Then, here: framegauge import-replies ${id} replies.jsonl${flags}`);
  });
}

/** An import of no lines changes nothing, and is refused until every call is in the queue. */
async function untilBuilt({ api, signal, workOn }: Connection, id: string): Promise<void> {
  workOn(id);
  for await (const elapsed of poll(POLL_MS, signal)) {
    try {
      return void (await api.importReplies({ id, lines: [] }));
    } catch (error) {
      if (!(error instanceof FramegaugeError) || error.reason !== "REQUESTS_NOT_READY") throw error;
      if (elapsed < POLL_MS) say("Extracting the frames…");
    }
  }
  throw signal.reason;
}

export async function importReplies(id: string, file: string, options: PlaceOptions & OutputOptions): Promise<void> {
  await checkOutputs(options, [file]);
  await withConnection(options, async (connection) => {
    const { api, flags } = connection;
    const before = await api.getEvaluation({ id });
    if (before.state === "completed") {
      say("No call is pending, so the file is not read.");
      return conclude(connection, await follow(connection, before), options);
    }
    await untilBuilt(connection, id);
    const total = { imported: 0, repeated: 0, failed: 0, refused: 0, pending: Infinity };
    const shown: Record<"failed" | "refused", Problem[]> = { failed: [], refused: [] };
    for await (const page of pagesOf(file)) {
      const result: ImportedReplies = await api.importReplies({ id, ...page });
      for (const kind of ["failed", "refused"] as const) {
        total[kind] += result[kind].length;
        shown[kind] = [...shown[kind], ...result[kind].map((problem) => ({ file, ...problem }))].slice(
          0,
          PROBLEMS_KEPT,
        );
      }
      Object.assign(total, {
        imported: total.imported + result.imported,
        repeated: total.repeated + result.repeated,
        pending: result.pending,
      });
      // The evaluation may end with this page, and then takes no more.
      if (result.imported > 0 && result.pending === 0) break;
    }
    const repeated = total.repeated > 0 ? ` ${counted(total.repeated, "line was", "lines were")} imported before.` : "";
    say(`Imported ${counted(total.imported, "reply", "replies")}.${repeated}`);
    if (total.failed > 0)
      say(
        `${counted(total.failed, "line holds", "lines hold")} an error: ${someOf(shown.failed.map(describeProblem))}`,
      );
    if (total.pending > 0 || total.imported + total.repeated === 0) {
      say(
        `${counted(total.pending, "call is", "calls are")} pending. To write them: framegauge export-requests ${id} requests.jsonl${flags}`,
      );
      process.exitCode = EXIT.failedTrials;
    } else await conclude(connection, await follow(connection, await api.getEvaluation({ id })), options);
    refuseProblems("LINES_REFUSED", `the ${counted(total.refused, "refused line")}`, shown.refused);
  });
}

/** There is always one page, so that an empty file is answered too. */
async function* pagesOf(file: string): AsyncIterable<{ lines: string[]; firstLine: number }> {
  const handle = await open(file).catch((error: unknown) => {
    throw new FramegaugeError("invalid", "FILE_UNREADABLE", `Cannot read "${file}": ${messageOf(error)}`);
  });
  let page = { lines: [] as string[], firstLine: 1 };
  let size = 0;
  for await (const line of handle.readLines()) {
    if (size > PAGE_CHARACTERS) {
      yield page;
      [page, size] = [{ lines: [], firstLine: page.firstLine + page.lines.length }, 0];
    }
    page.lines.push(line.trim());
    size += line.length + 1;
  }
  yield page;
}
