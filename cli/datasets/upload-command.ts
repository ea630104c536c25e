import { Command } from "commander";
import { refuseProblems } from "../../core/base/errors.ts";
import { counted } from "../../core/base/wording.ts";
import type { Dataset } from "../../protos/types.ts";
import { addPlaceFlags, type PlaceOptions } from "../flags/flags.ts";
import { printJson, printWarnings, say } from "../terminal/messages.ts";
import { addDatasetFlags, type DatasetOptions, datasetOf } from "./dataset-flags.ts";

type Options = PlaceOptions & DatasetOptions & { json?: boolean };

export function uploadCommand(): Command {
  const command = new Command("upload")
    .description("register a dataset and its videos, so that a suite or a program can name it")
    .argument("<dataset>", "its file, or a folder of tables")
    .option("--json", "print the dataset as JSON");
  return addPlaceFlags(addDatasetFlags(command)).action(upload);
}

async function upload(path: string, options: Options): Promise<void> {
  const [{ withConnection }, { registerDataset }] = await Promise.all([
    import("../connection/connection.ts"),
    import("./register-dataset.ts"),
  ]);
  const files = datasetOf(path, options);
  const checked = await withConnection(options, (connection) => registerDataset(connection, options, files));
  refuseProblems("DATASET_INVALID", "the dataset", checked.problems);
  const dataset = checked.dataset as Dataset;
  printWarnings(dataset.warnings);
  if (options.json) printJson(dataset);
  else say(`${dataset.id} holds ${counted(dataset.items, "item")}, under the name "${dataset.name}".`);
}
