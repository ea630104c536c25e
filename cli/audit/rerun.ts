import { digestOf } from "../../core/base/digest.ts";
import { counted } from "../../core/base/wording.ts";
import { rerunSettings } from "../../core/studies/audit/rerun.ts";
import type { Evaluation } from "../../protos/types.ts";
import type { Connection } from "../connection/connection.ts";
import { follow } from "../evaluation/results.ts";
import { EXIT } from "../exit-codes.ts";
import { say } from "../terminal/messages.ts";
import type { AuditOptions } from "./audit.ts";

/** Starts a rerun, or resumes an interrupted one, and returns its id once it has completed. */
export async function rerun(connection: Connection, id: string, options: AuditOptions): Promise<string> {
  const { api, flags } = connection;
  const { rerun: sampleItems = 0, spendingCap, skipPreflight } = options;
  const unfinished = await findUnfinished(connection, id, sampleItems);
  const started = unfinished
    ? await api.setSpendingCap({ id: unfinished.id, spendingCap })
    : await api.rerunEvaluation({ id, sampleItems, spendingCap, skipPreflight });
  say(unfinished ? `Resuming ${started.id}.` : `Asking afresh, as ${started.id}: ${counted(started.trials, "trial")}.`);
  const { state, failure, outcomes } = await follow(connection, started);
  const goOn = `framegauge retry ${started.id}${flags}, then framegauge audit ${id} --against ${started.id}${flags}`;
  if (state !== "completed") throw new Error(`The rerun did not finish. ${failure?.message ?? ""} To go on: ${goOn}`);
  if (outcomes.failed > 0) {
    say(`${counted(outcomes.failed, "trial")} of the rerun failed, and their items are left out. To fix it: ${goOn}`);
    process.exitCode = EXIT.failedTrials;
  }
  return started.id;
}

async function findUnfinished({ api }: Connection, id: string, items: number): Promise<Evaluation | undefined> {
  const { model, checkpoint, dataset, settings } = await api.getEvaluation({ id });
  const wanted = digestOf(rerunSettings(settings, await api.estimateEvaluation({ dataset, settings }), items));
  const { evaluations } = await api.listEvaluations({ model, checkpoint, dataset, pageSize: 1000 });
  return evaluations.find(({ reportReady, settings: { replicate, ...rest } }) => {
    return !reportReady && replicate !== undefined && replicate !== settings.replicate && digestOf(rest) === wanted;
  });
}
