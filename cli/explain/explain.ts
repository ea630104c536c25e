import { digestOf } from "../../core/base/digest.ts";
import { counted, formatScore } from "../../core/base/wording.ts";
import type { Evaluation, ExplainEvaluationRequest, ExplanationEstimate, Price } from "../../protos/types.ts";
import { type Connection, withConnection } from "../connection/connection.ts";
import { checkOutputs, conclude, follow } from "../evaluation/results.ts";
import { mayGoOn } from "../evaluation/resume.ts";
import type { OutputOptions, PlaceOptions } from "../flags/flags.ts";
import { printJson, printWarnings, say } from "../terminal/messages.ts";
import { whileServed } from "./serving.ts";

export interface ExplainOptions extends Partial<Omit<ExplainEvaluationRequest, "id">>, PlaceOptions, OutputOptions {
  dryRun?: boolean;
  endpoint?: string[];
  price?: Price;
}

export async function explain(id: string, options: ExplainOptions): Promise<void> {
  const { items, lengths = [], spendingCap, skipPreflight, dryRun } = options;
  const request = { id, items, lengths, spendingCap, skipPreflight };
  if (!dryRun) await checkOutputs(options, []);
  await withConnection(options, async (connection) => {
    const { api } = connection;
    const estimate = await api.estimateExplanation(request);
    printWarnings(estimate.warnings);
    if (dryRun) return options.json ? printJson(estimate) : void process.stdout.write(`${describeCost(estimate)}\n`);

    const source = await api.getEvaluation({ id });
    const earlier = await findEarlier(connection, source, estimate);
    const isDone = earlier?.state === "completed" && earlier.outcomes.failed === 0;
    say(isDone ? `${earlier.id} has explained it already.` : describeCost(estimate));
    const ended = isDone
      ? earlier
      : await whileServed(connection, source, options, async () =>
          follow(connection, await (earlier ? resume(connection, earlier, request) : api.explainEvaluation(request))),
        );
    await conclude(connection, ended, options);
    await offerMore(connection, request, ended, estimate);
  });
}

function describeCost({ items, clips, requests, framesSent, sourceTrials }: ExplanationEstimate): string {
  return (
    `Explaining ${counted(items, "item")} on ${counted(clips, "clip")} takes at most ${counted(requests, "new request")} ` +
    `(${formatScore((100 * requests) / sourceTrials, 0)}% of the run's), with ${counted(framesSent, "frame")} in all. ` +
    "The other trials reuse the run's replies."
  );
}

/** An explanation of the same checkpoint with the same settings, such as one that a suite has started. */
async function findEarlier(
  { api }: Connection,
  { model, checkpoint, dataset, createTime }: Evaluation,
  { settings }: ExplanationEstimate,
): Promise<Evaluation | undefined> {
  const { evaluations } = await api.listEvaluations({ model, checkpoint, dataset, pageSize: 1000 });
  const latest = evaluations.find(
    (one) => one.createTime >= createTime && digestOf(one.settings) === digestOf(settings),
  );
  return latest?.state === "completed" || mayGoOn(latest) ? latest : undefined;
}

async function resume(
  { api }: Connection,
  { id, state }: Evaluation,
  { spendingCap, skipPreflight }: ExplainEvaluationRequest,
): Promise<Evaluation> {
  say(`Resuming ${id}.`);
  if (spendingCap !== undefined) await api.setSpendingCap({ id, spendingCap });
  return state === "running" ? api.getEvaluation({ id }) : api.retryEvaluation({ id, skipPreflight });
}

/** Where no cause is named, and the run has items that were not asked. */
async function offerMore(
  { api, flags }: Connection,
  request: ExplainEvaluationRequest,
  { id }: Evaluation,
  { items, sourceItems, requests }: ExplanationEstimate,
): Promise<void> {
  const { verdict } = (await api.getReport({ id })).explain ?? {};
  if (verdict !== "undecided" && verdict !== "no-loss") return;
  if (items >= sourceItems) {
    if (verdict === "undecided") say("The run has no further items. To decide it, run a larger dataset.");
    return;
  }
  const all = await api.estimateExplanation({ ...request, items: sourceItems });
  const cost =
    verdict === "undecided"
      ? `about ${counted(all.requests - requests, "more request")}`
      : `at most ${counted(all.requests, "request")}`;
  say(
    `To ask all ${counted(sourceItems, "item")}, for ${cost}: framegauge explain ${request.id} --items ${sourceItems}${flags}`,
  );
}
