import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import type { Api } from "../../client/methods.ts";
import { sha256 } from "../../core/base/digest.ts";
import { FramegaugeError, messageOf } from "../../core/base/errors.ts";
import { counted } from "../../core/base/wording.ts";
import { tableFormatOf } from "../../core/formats/table-writer.ts";
import type { Dataset, ProbeBuild } from "../../protos/types.ts";
import { withConnection } from "../connection/connection.ts";
import { collect } from "../evaluation/results.ts";
import { checkWritable, writeOutput } from "../files/output-files.ts";
import type { PlaceOptions } from "../flags/flags.ts";
import { printJson, printWarnings, say } from "../terminal/messages.ts";
import type { ReviewOptions } from "./build-commands.ts";
import { describeReview } from "./build-view.ts";

export function datasetPath(out: string): string {
  return join(out, "questions.jsonl");
}

export async function writeSheet(api: Api, id: string, file: string): Promise<void> {
  await writeOutput(file, await collect(api.exportProbeSheet({ id, format: tableFormatOf(file) })));
}

export async function exportSheet(id: string, file: string, options: PlaceOptions): Promise<void> {
  if (existsSync(file)) {
    throw new FramegaugeError(
      "invalid",
      "OUTPUT_EXISTS",
      `"${file}" exists, and may hold decisions. Give another name.`,
    );
  }
  await withConnection(options, ({ api }) => writeSheet(api, id, file));
}

export async function publishDataset(api: Api, id: string, { out, reviewedOnly }: ReviewOptions): Promise<Dataset> {
  await writeOutput(datasetPath(out), await collect(api.exportProbeDataset({ id, reviewedOnly })));
  const dataset = await api.createProbeDataset({ id, reviewedOnly });
  printWarnings(dataset.warnings);
  say(`Registered ${counted(dataset.items, "item")} as the dataset "${dataset.name}" (${dataset.id}).`);
  return dataset;
}

export async function reviewBuild(id: string, sheet: string | undefined, options: ReviewOptions): Promise<void> {
  await checkWritable(datasetPath(options.out), sheet === undefined ? [] : [sheet]);
  await withConnection(options, async ({ api }) => {
    const build = await (sheet === undefined ? api.getProbeBuild({ id }) : importSheet(api, id, sheet));
    if (!options.json) process.stdout.write(`${describeReview(build)}\n`);
    const dataset = await publishDataset(api, id, options);
    if (options.json) printJson({ build, dataset });
  });
}

async function importSheet(api: Api, id: string, file: string): Promise<ProbeBuild> {
  const data = await readFile(file).catch((error: unknown) => {
    throw new FramegaugeError("invalid", "SHEET_INVALID", `Cannot read "${file}": ${messageOf(error)}`);
  });
  const upload = await api.uploadFile(Readable.from([{ sha256: sha256(data), data }]));
  return api.importProbeSheet({ id, sha256: upload.sha256, file });
}
