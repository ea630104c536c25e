// Commands about evaluations that exist already.

import { Command } from "commander";
import { FramegaugeError } from "../../core/base/errors.ts";
import { counted } from "../../core/base/wording.ts";
import type { Evaluation, GetCheckpointRequest } from "../../protos/types.ts";
import type { Connection } from "../connection/connection.ts";
import { addOutputFlags, addPlaceFlags, type OutputOptions, type PlaceOptions } from "../flags/flags.ts";
import { printJson, say } from "../terminal/messages.ts";
import { printTable } from "../terminal/print-table.ts";

type Options = PlaceOptions & OutputOptions;

async function connected(options: PlaceOptions, work: (connection: Connection) => Promise<void>): Promise<void> {
  const { withConnection } = await import("../connection/connection.ts");
  await withConnection(options, work);
}

export function listCommand(): Command {
  const command = new Command("list").description("list the latest evaluations").option("--json", "print them as JSON");
  return addPlaceFlags(command).action((options: Options) =>
    connected(options, async ({ api }) => {
      const { evaluations } = await api.listEvaluations({});
      if (options.json) printJson({ evaluations });
      else if (evaluations.length === 0) say("There is no evaluation yet. `framegauge run` starts one.");
      else printTable({ columns: [], rows: evaluations.map(rowOf), textColumns: Infinity });
    }),
  );
}

export function reportCommand(): Command {
  const command = new Command("report")
    .description("show an evaluation's report, and write its files")
    .argument("<id>");
  return addOutputFlags(addPlaceFlags(command)).action((id: string, options: Options) =>
    connected(options, async (connection) => {
      const { conclude, follow } = await import("./results.ts");
      const found = await connection.api.getEvaluation({ id });
      if (!found.reportReady && !connection.isRemote) {
        throw new FramegaugeError("precondition", "REPORT_NOT_READY", `${id} has not ended yet.`);
      }
      await conclude(connection, found.reportReady ? found : await follow(connection, found), options);
    }),
  );
}

export function retryCommand(): Command {
  const command = new Command("retry").description("run the trials that failed or never ran").argument("<id>");
  return addOutputFlags(addPlaceFlags(command)).action((id: string, options: Options) =>
    connected(options, async (connection) => {
      const { checkOutputs, conclude, follow } = await import("./results.ts");
      await checkOutputs(options, []);
      const found = await connection.api.getEvaluation({ id });
      const evaluation = found.state === "running" ? found : await connection.api.retryEvaluation({ id });
      const { serving } = await connection.api.getCheckpoint({ model: found.model, checkpoint: found.checkpoint });
      if (serving.offline && !evaluation.reportReady)
        return (await import("./offline.ts")).announceOffline(connection, evaluation, options);
      await conclude(connection, await follow(connection, evaluation), options);
    }),
  );
}

export function discardCommand(): Command {
  const command = new Command("discard")
    .description("delete a checkpoint's stored replies, so that its calls are made again")
    .requiredOption("--model <name>")
    .requiredOption("--checkpoint <name>");
  return addPlaceFlags(command).action(({ model, checkpoint, ...place }: PlaceOptions & GetCheckpointRequest) =>
    connected(place, async ({ api }) => {
      const { replies } = await api.discardReplies({ model, checkpoint });
      say(`Discarded ${counted(replies, "reply", "replies")}.`);
    }),
  );
}

export function cancelCommand(): Command {
  const command = new Command("cancel").description("stop an evaluation; its replies stay stored").argument("<id>");
  return addPlaceFlags(command).action((id: string, options: Options) =>
    connected(options, async ({ api }) => {
      let evaluation = await api.cancelEvaluation({ id });
      for await (evaluation of api.watchEvaluation({ id }));
      say(`${id} is ${evaluation.state}, with ${evaluation.trialsDone} of ${evaluation.trials} trials done.`);
    }),
  );
}

function rowOf({
  id,
  createTime,
  state,
  trialsDone,
  trials,
  model,
  checkpoint,
  settings,
  dataset,
}: Evaluation): string[] {
  const time = `${createTime.slice(0, 16)}Z`;
  return [id, time, state, `${trialsDone}/${trials}`, `${model} @ ${checkpoint}`, `${settings.protocol} on ${dataset}`];
}
