import type { RowChoice } from "../../core/formats/dataset.ts";
import type { DatasetCheck } from "../../protos/types.ts";
import type { DatasetPaths } from "../../services/context-builder/datasets/server-files.ts";
import type { Connection } from "../connection/connection.ts";
import type { PlaceOptions } from "../flags/flags.ts";

export async function registerDataset(
  { api, signal }: Connection,
  { server }: PlaceOptions,
  files: DatasetPaths & RowChoice,
): Promise<DatasetCheck> {
  return server
    ? (await import("./upload.ts")).uploadDataset(api, files, signal)
    : api.checkDataset({ ...files, where: files.where ?? {} });
}
