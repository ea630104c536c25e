import { resolve } from "node:path";
import { FramegaugeError, messageOf } from "../../core/base/errors.ts";
import { describeJudgement } from "../../core/comparison/verdict.ts";
import { retryOutages } from "../../platform/base/outages.ts";
import type { GetCheckpointRequest, Verdict } from "../../protos/types.ts";
import { printableLines } from "../../views/terminal/text.ts";
import { type Connection, withConnection } from "../connection/connection.ts";
import { sayHowToExport } from "../evaluation/offline.ts";
import type { ServingOptions } from "../evaluation/run-flags.ts";
import { servingOf } from "../evaluation/target.ts";
import { GATE_EXITS } from "../exit-codes.ts";
import { type PlaceOptions, placeFlags } from "../flags/flags.ts";
import { printJson, say } from "../terminal/messages.ts";
import { StatusLine } from "../terminal/status-line.ts";

export type VerdictOptions = GetCheckpointRequest & PlaceOptions & { wait?: boolean; json?: boolean };

export interface PostOptions extends VerdictOptions, Omit<ServingOptions, "model"> {
  step?: number;
  label?: Record<string, string>;
  fingerprint?: string;
  parent?: string;
  weights?: string;
  launcher?: string;
  marker?: string;
}

export async function post(options: PostOptions): Promise<void> {
  const {
    model,
    checkpoint: name,
    step,
    label: labels = {},
    fingerprint,
    parent,
    weights: path,
    launcher,
    marker,
  } = options;
  if (!model || !(options.endpoint || options.offline) === !path || (path && !launcher) || (marker && !path)) {
    const message = "Give --model NAME, and either --endpoint URL or --weights PATH with --launcher NAME.";
    throw new FramegaugeError("invalid", "USAGE", message);
  }
  const weights = path && launcher ? { path: options.server ? path : resolve(path), launcher, marker } : undefined;
  await withConnection(options, async (connection) => {
    const { api, flags } = connection;
    const suite = await api.getSuite({ model }).catch(noSuchModel);
    if (!suite?.entries.length) {
      const message = `${model} has no suite. Give it one: framegauge suite set FILE --model NAME${flags}`;
      throw new FramegaugeError("precondition", "SUITE_MISSING", message);
    }
    await api.createCheckpoint({
      model,
      name,
      step,
      labels,
      fingerprint,
      parent,
      weights,
      serving: servingOf(options),
    });
    if (options.offline) return announceEntries(connection, await api.getVerdict({ model, checkpoint: name }), options);
    const verdict = await readVerdict(connection, options);
    present(verdict, options);
    if (waits(options)) exitBy(verdict);
  });
}

function announceEntries(connection: Connection, verdict: Verdict, options: VerdictOptions): void {
  present(verdict, options);
  for (const { evaluation } of verdict.state === "pending" ? verdict.entries : [])
    if (evaluation) sayHowToExport(connection, evaluation);
}

export function showVerdict(options: VerdictOptions): Promise<void> {
  return withConnection(options, async (connection) => {
    const verdict = await readVerdict(connection, options);
    present(verdict, options);
    exitBy(verdict);
  });
}

function noSuchModel(error: unknown): undefined {
  if (error instanceof FramegaugeError && error.reason === "MODEL_NOT_FOUND") return undefined;
  throw error;
}

/** Without a server the command always waits, because the work would stop when it exits. */
function waits({ wait, server }: VerdictOptions): boolean {
  return Boolean(wait) || !server;
}

async function readVerdict({ api, signal, workOn }: Connection, options: VerdictOptions): Promise<Verdict> {
  const name = { model: options.model, checkpoint: options.checkpoint };
  let verdict = await api.getVerdict(name);
  const status = new StatusLine(process.stderr);
  const watch = async (): Promise<void> => {
    for await (verdict of api.watchVerdict(name)) {
      verdict.awaitedEvaluations.forEach(workOn);
      if (verdict.state === "pending") status.show(verdict.summary);
    }
  };
  try {
    while (waits(options) && verdict.state === "pending") {
      await retryOutages(watch, signal, (error) => status.show(messageOf(error)));
    }
    return verdict;
  } finally {
    status.end();
  }
}

function present(verdict: Verdict, options: VerdictOptions): void {
  const { model, checkpoint, state, result, summary, entries } = verdict;
  const headline = `${model} @ ${checkpoint}: ${result ?? state}`;
  if (options.json) {
    printJson(verdict);
    say(`${headline}. ${summary}`);
    return;
  }
  const lines = entries.flatMap((entry) => [
    `  ${[entry.entry, entry.result, entry.evaluation].filter(Boolean).join("  ")}`,
    ...(entry.judgements.length > 0 ? entry.judgements.map(describeJudgement) : [entry.summary]).map(
      (line) => `    ${line}`,
    ),
    ...(entry.explanation
      ? [`    For its explanation: framegauge explain ${entry.evaluation}${placeFlags(options)}`]
      : []),
    ...(entry.whyNotExplained ? [`    It is not explained. ${entry.whyNotExplained}`] : []),
  ]);
  process.stdout.write([headline, ...lines].map((line) => `${printableLines(line, "      ")}\n`).join(""));
}

/** Only a pass exits 0, so that a pipeline never ships a checkpoint that was skipped or is still pending. */
function exitBy({ result = "inconclusive" }: Verdict): void {
  process.exitCode = GATE_EXITS[result];
}
