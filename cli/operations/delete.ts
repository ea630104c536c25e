import { Command } from "commander";
import type { Api } from "../../client/methods.ts";
import { counted } from "../../core/base/wording.ts";
import type { DeleteCheckpointRequest, Deletion } from "../../protos/types.ts";
import { addPlaceFlags, type PlaceOptions } from "../flags/flags.ts";
import { printJson, say } from "../terminal/messages.ts";

type Options = PlaceOptions & { json?: boolean; cascade?: boolean };

export function deleteCommand(): Command {
  const command = new Command("delete").description(
    "delete an evaluation, sweep, checkpoint, model, dataset or probe build",
  );
  command
    .command("evaluation <id>")
    .description("with its reports, trials and comparisons; its replies stay with the checkpoint")
    .action((id: string, options: Options) => run(options, (api) => api.deleteEvaluation({ id })));
  command
    .command("sweep <id>")
    .description("its evaluations stay, unless you give --cascade")
    .option("--cascade", "delete its evaluations too")
    .action((id: string, options: Options) => run(options, (api, cascade) => api.deleteSweep({ id, cascade })));
  command
    .command("checkpoint")
    .description("with its stored replies; its weights are not touched")
    .requiredOption("--model <name>")
    .requiredOption("--checkpoint <name>")
    .option("--cascade", "delete its evaluations and its verdict too")
    .action(({ model, checkpoint, ...options }: Options & DeleteCheckpointRequest) =>
      run(options, (api, cascade) => api.deleteCheckpoint({ model, checkpoint, cascade })),
    );
  command
    .command("model <name>")
    .description("with its suite")
    .option("--cascade", "delete its checkpoints too, with all that they have")
    .action((model: string, options: Options) => run(options, (api, cascade) => api.deleteModel({ model, cascade })));
  command
    .command("dataset <id-or-name>")
    .description("your own files are not touched")
    .option("--cascade", "delete its evaluations and sweeps too")
    .action((id: string, options: Options) => run(options, (api, cascade) => api.deleteDataset({ id, cascade })));
  command
    .command("probe-build <id>")
    .description("with its candidates and their review; datasets made of it stay")
    .action((id: string, options: Options) => run(options, (api) => api.deleteProbeBuild({ id })));
  for (const kind of command.commands) addPlaceFlags(kind.option("--json", "print what was deleted as JSON"));
  return command;
}

async function run(options: Options, request: (api: Api, cascade?: boolean) => Promise<Deletion>): Promise<void> {
  const { withConnection } = await import("../connection/connection.ts");
  await withConnection(options, async ({ api, flags }) => {
    const deletion = await request(api, options.cascade);
    if (options.json) return printJson(deletion);
    const { models, checkpoints, datasets, sweeps, evaluations, probeBuilds } = deletion;
    const kinds = {
      model: models,
      checkpoint: checkpoints,
      dataset: datasets,
      sweep: sweeps,
      evaluation: evaluations,
      "probe build": probeBuilds,
    };
    const counts = Object.entries(kinds).flatMap(([noun, { length }]) => (length > 0 ? [counted(length, noun)] : []));
    say(`Deleted ${counts.join(", ")}. \`framegauge collect${flags}\` frees the files that nothing uses any more.`);
  });
}
