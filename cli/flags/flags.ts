// Flags that several commands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import { tableFormatOf } from "../../core/formats/table-writer.ts";
import { shellWord } from "../terminal/shell-word.ts";
import { numberBetween } from "./option-parsers.ts";

const DEFAULT_DATA_DIR = ".framegauge";

/** A flag that can also come from its variable: --data-dir from FRAMEGAUGE_DATA_DIR. */
export function setting<T>(flags: string, description: string, parse?: (text: string, earlier: T) => T): Option {
  const option = new Option(flags, description);
  option.env(`FRAMEGAUGE_${option.name().toUpperCase().replaceAll("-", "_")}`);
  return parse ? option.argParser(parse) : option;
}

export function dataDirFlag(): Option {
  return setting("--data-dir <dir>", "where frames, replies and results are kept").default(DEFAULT_DATA_DIR);
}

export function serverFlag(): Option {
  return setting("--server <url>", "use a framegauge server instead", httpUrl);
}

export interface PlaceOptions {
  dataDir: string;
  framesDir?: string;
  server?: string;
}

export function addPlaceFlags(command: Command): Command {
  return command
    .optionsGroup("Where it runs:")
    .addOption(dataDirFlag())
    .addOption(setting("--frames-dir <dir>", "keep the frames here instead, where other jobs may share them"))
    .addOption(serverFlag().conflicts(["dataDir", "framesDir"]));
}

export function placeFlags({ dataDir, framesDir, server }: PlaceOptions): string {
  if (server) return ` --server ${shellWord(server)}`;
  const frames = framesDir ? ` --frames-dir ${shellWord(framesDir)}` : "";
  return (dataDir === DEFAULT_DATA_DIR ? "" : ` --data-dir ${shellWord(dataDir)}`) + frames;
}

export interface OutputOptions {
  json?: boolean;
  html?: string;
  export?: string;
  exportLabels?: string;
  exportSubset?: string;
  maxLoss?: number;
}

export function addOutputFlags(command: Command): Command {
  return command
    .optionsGroup("Output:")
    .option("--json", "print the report as JSON")
    .option("--html <file>", "where to write the report page (default: framegauge-reports/ID.html)")
    .option(
      "--export <file>",
      "where to write the trials: csv, tsv, jsonl, xlsx or parquet (default: beside it, as csv)",
    )
    .addOption(maxLossFlag())
    .addOption(labelsFlag())
    .addOption(subsetFlag());
}

export function maxLossFlag(): Option {
  const description = "the accuracy that a budget report's recommendation may give up (default: 1)";
  return new Option("--max-loss <points>", description).argParser(numberBetween(0, 100));
}

export function labelsFlag(): Option {
  const formats = "csv, tsv, jsonl, xlsx or parquet";
  return new Option("--export-labels <file>", `also write what the budget does to each item: ${formats}`).argParser(
    (file) => {
      if (tableFormatOf(file)) return file;
      throw new InvalidArgumentError(`Give a file that ends in ${formats}.`);
    },
  );
}

export function subsetFlag(): Option {
  return new Option(
    "--export-subset <file>",
    "also write the items that fail in context, or that need their video, as a dataset: jsonl",
  ).argParser((file) => {
    if (tableFormatOf(file) === "jsonl") return file;
    throw new InvalidArgumentError("Give a file that ends in jsonl.");
  });
}

function httpUrl(text: string): string {
  if (/^https?:$/.test(URL.parse(text)?.protocol ?? "")) return text;
  throw new InvalidArgumentError("Give a URL such as http://localhost:7400.");
}
