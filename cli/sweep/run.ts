import { at } from "../../core/base/collections.ts";
import { FramegaugeError, messageOf, refuseProblems } from "../../core/base/errors.ts";
import { allPages } from "../../core/base/pages.ts";
import { counted } from "../../core/base/wording.ts";
import { sum } from "../../core/statistics/summary.ts";
import { retryOutages } from "../../platform/base/outages.ts";
import { poll } from "../../platform/base/poll.ts";
import type { CreateSweepRequest, Evaluation, Sweep } from "../../protos/types.ts";
import { withHeader } from "../../views/model/text-table.ts";
import { describeSweepCost, renderSweepEstimate, renderSweepReport } from "../../views/studies/sweep/terminal.ts";
import { viewOptionsOf } from "../../views/terminal/style.ts";
import { type Connection, withConnection } from "../connection/connection.ts";
import { registerDataset } from "../datasets/register-dataset.ts";
import { collect, pagePath, pausedAtCap } from "../evaluation/results.ts";
import { EXIT } from "../exit-codes.ts";
import { checkWritable, writeOutput } from "../files/output-files.ts";
import type { PlaceOptions } from "../flags/flags.ts";
import { printJson, printWarnings, say } from "../terminal/messages.ts";
import { printTable } from "../terminal/print-table.ts";
import { ProgressBar } from "../terminal/progress.ts";
import { readSweepFile } from "./file.ts";

export interface SweepOptions extends PlaceOptions {
  dryRun?: boolean;
  spendingCap?: number;
  json?: boolean;
  html?: string;
}

const POLL_MS = 500;

export async function runSweep(file: string, options: SweepOptions): Promise<void> {
  const { request, paths, posts } = await readSweepFile(file);
  request.spendingCap = options.spendingCap ?? request.spendingCap;
  if (!options.dryRun)
    await checkWritable(pagePath(options, "sweep"), [file, paths?.path ?? [], paths?.passages ?? []].flat());
  await withConnection(options, async (connection) => {
    const { api } = connection;
    if (paths) {
      say("Checking the dataset and its videos…");
      const { dataset, problems } = await registerDataset(connection, options, paths);
      refuseProblems("INPUT_INVALID", "the input", problems);
      request.dataset = dataset?.id ?? request.dataset;
    }
    const estimate = await api.estimateSweep(request);
    if (options.dryRun) {
      printWarnings(estimate.warnings);
      if (options.json) return printJson(estimate);
      return void process.stdout.write(renderSweepEstimate(estimate, viewOptionsOf(process.stdout)));
    }
    say(describeSweepCost(estimate));
    for (const post of posts) await api.createCheckpoint(post);
    const started = await startOrResume(connection, request, estimate.digest);
    await conclude(connection, await follow(connection, started), options);
  });
}

export async function reportSweep(id: string, options: SweepOptions): Promise<void> {
  await checkWritable(pagePath(options, "sweep"));
  await withConnection(options, async (connection) =>
    conclude(connection, await follow(connection, await connection.api.getSweep({ id })), options),
  );
}

export async function listSweeps(options: SweepOptions): Promise<void> {
  const pages = await withConnection(options, ({ api }) => allPages((pageToken) => api.listSweeps({ pageToken })));
  const sweeps = pages.flatMap((page) => page.sweeps);
  if (options.json) return printJson({ sweeps });
  if (sweeps.length === 0) return say("There are no sweeps yet.");
  const rows = sweeps.map(({ id, name, state, runs, trials, trialsDone }) => [
    id,
    name,
    state,
    `${runs.length}`,
    `${trialsDone}/${trials}`,
  ]);
  printTable(withHeader([["Sweep", "Name", "State", "Runs", "Trials"], ...rows], 3));
}

export async function cancelSweep(id: string, options: SweepOptions): Promise<void> {
  const { state } = await withConnection(options, ({ api }) => api.cancelSweep({ id }));
  say(`${id} is ${state}. Its replies stay stored.`);
}

function isUnfinished({ state, outcomes }: Evaluation): boolean {
  return state !== "completed" || outcomes.failed > 0;
}

/** Starting a new sweep instead of resuming loses nothing, because it reuses the response cache. */
async function startOrResume({ api }: Connection, request: CreateSweepRequest, digest: string): Promise<Sweep> {
  const [latest] = (await api.listSweeps({ digest, pageSize: 1 })).sweeps;
  const open = latest?.runs.map(({ evaluation }) => evaluation).filter(isUnfinished) ?? [];
  const isOver = ({ state, failure }: Evaluation): boolean =>
    state === "cancelled" || failure?.reason === "WEIGHTS_DIFFER";
  if (!latest || (latest.reportReady && open.length === 0) || open.some(isOver)) return api.createSweep(request);
  try {
    for (const { id } of open) await api.setSpendingCap({ id, spendingCap: request.spendingCap });
    for (const { id, reportReady } of open) {
      if (reportReady) await api.retryEvaluation({ id, skipPreflight: request.skipPreflight });
    }
  } catch (error) {
    if (error instanceof FramegaugeError && error.reason === "REPLIES_DISCARDED") return api.createSweep(request);
    throw error;
  }
  say(`Resuming ${latest.id}.`);
  return api.getSweep({ id: latest.id });
}

async function follow({ api, signal, workOn, flags, isRemote }: Connection, started: Sweep): Promise<Sweep> {
  const { id } = started;
  const bar = new ProgressBar(process.stderr);
  let sweep = started;
  for (const { evaluation } of sweep.runs) workOn(evaluation.id);
  try {
    for await (const _ of poll(POLL_MS, signal)) {
      const showOutage = (error: unknown): void =>
        bar.update({ ...progressOf(sweep), waitingFor: `the server: ${messageOf(error)}` });
      sweep = await retryOutages(() => api.getSweep({ id }), signal, showOutage);
      bar.update(progressOf(sweep));
      if (sweep.reportReady) return sweep;
      const running = sweep.runs.map(({ evaluation }) => evaluation).filter(({ reportReady }) => !reportReady);
      if (running.every(({ paused }) => paused)) throw pausedAtCap({ ...at(running, 0), id });
    }
    throw signal.reason;
  } finally {
    bar.end();
    const state = isRemote ? "It goes on at the server" : "Nothing is lost";
    if (signal.aborted) say(`${state}. Repeat the command to go on, or end it: framegauge sweep cancel ${id}${flags}`);
  }
}

/** The whole sweep, as the evaluation that a progress bar shows. */
function progressOf({ runs, trials, trialsDone, reportReady }: Sweep): Evaluation {
  const all = runs.map(({ evaluation }) => evaluation);
  const current = all.find((evaluation) => !evaluation.reportReady) ?? at(all, 0);
  const failed = sum(all.map(({ outcomes }) => outcomes.failed));
  return { ...current, trials, trialsDone, reportReady, outcomes: { ...current.outcomes, failed } };
}

async function conclude({ api }: Connection, { id, state, runs }: Sweep, options: SweepOptions): Promise<void> {
  const report = await api.getSweepReport({ id });
  if (options.json) printJson(report);
  else process.stdout.write(`\n${renderSweepReport(report, viewOptionsOf(process.stdout))}\n`);
  printWarnings(report.warnings);
  await writeOutput(pagePath(options, id), await collect(api.renderSweepReport({ id })));

  const unfinished = runs.filter(({ evaluation }) => isUnfinished(evaluation)).length;
  if (unfinished === 0) return;
  say(
    `${counted(unfinished, "run is", "runs are")} not whole. Run the sweep's file again to ask only what is missing.`,
  );
  process.exitCode = state === "completed" ? EXIT.failedTrials : EXIT.error;
}
