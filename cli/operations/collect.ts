import { Command } from "commander";
import { counted } from "../../core/base/wording.ts";
import { sum } from "../../core/statistics/summary.ts";
import type { Collection, CollectStorageRequest } from "../../protos/types.ts";
import { withHeader } from "../../views/model/text-table.ts";
import { painter, viewOptionsOf } from "../../views/terminal/style.ts";
import { addPlaceFlags, type PlaceOptions } from "../flags/flags.ts";
import { numberBetween } from "../flags/option-parsers.ts";
import { printJson } from "../terminal/messages.ts";

type Options = PlaceOptions & CollectStorageRequest & { json?: boolean };

export function collectCommand(): Command {
  const command = new Command("collect")
    .description("free the frames, MP4s and uploads that nothing uses")
    .option("--dry-run", "only say what would be freed")
    .option(
      "--unused-days <days>",
      "keep files that were used within this many days (default: 7)",
      numberBetween(0, 36_500),
    )
    .option("--keep-uploads", "spare every upload")
    .option("--json", "print the counts as JSON");
  return addPlaceFlags(command).action(async (options: Options) => {
    const { withConnection } = await import("../connection/connection.ts");
    const { dryRun, unusedDays, server, framesDir } = options;
    // A store outside the data folder may be shared with a server, whose datasets this folder does not know.
    const keepUploads = options.keepUploads || (!server && Boolean(framesDir ?? process.env.FRAMEGAUGE_BLOBS));
    const collection = await withConnection(options, ({ api }) =>
      api.collectStorage({ dryRun, unusedDays, keepUploads }),
    );
    if (options.json) printJson(collection);
    else process.stdout.write(`${(await describe(collection)).join("\n")}\n`);
  });
}

async function describe({ dryRun, cutoffTime, kinds }: Collection): Promise<string[]> {
  const { layOut } = await import("../../views/terminal/table.ts");
  const rows = kinds.map(({ kind, freed, kept }) => [
    kind,
    ...[freed, kept].flatMap(({ files, bytes }) => [files.toLocaleString("en-US"), sizeOf(bytes)]),
  ]);
  const header = ["Kind", dryRun ? "To free" : "Freed", "Size", "Kept", "Size"];
  const files = counted(sum(kinds.map(({ freed }) => freed.files)), "file");
  const size = sizeOf(sum(kinds.map(({ freed }) => freed.bytes)));
  return [
    ...layOut(withHeader([header, ...rows]), painter(viewOptionsOf(process.stdout).color)),
    "",
    `${dryRun ? "Would free" : "Freed"} ${size} in ${files}. What was used since ${cutoffTime.slice(0, 16)}Z is kept.`,
  ];
}

function sizeOf(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  return `${(bytes / 1000 ** power).toFixed(power && 1)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}
