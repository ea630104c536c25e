import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { RowChoice } from "../../core/formats/dataset.ts";
import type { AnswerForm, ColumnMapping } from "../../protos/types.ts";
import type { DatasetPaths } from "../../services/context-builder/datasets/server-files.ts";
import { setting } from "../flags/flags.ts";

export interface DatasetOptions extends Omit<DatasetPaths, "path"> {
  skipBadRows?: boolean;
  columns?: ColumnMapping;
  answerAs?: AnswerForm;
}

const PARTS = ["question", "options", "answer", "video", "id", "task", "start", "end"];
const FORMS: AnswerForm[] = ["letter", "text", "index0", "index1"];

export function addDatasetFlags(command: Command): Command {
  return command
    .option("--skip-bad-rows", "go on without the unusable rows, and name each")
    .addOption(setting("--videos <dir>", "the folder that holds their videos").makeOptionMandatory())
    .addOption(
      setting("--backgrounds <dir>", "videos for the short-video and long-video contexts (default: generated)"),
    )
    .addOption(setting("--passages <file>", "text for the long-text and interleaved contexts (default: generated)"))
    .addOption(setting("--subtitles <dir>", "the subtitles of Video-MME or LongVideoBench, for their recipes"))
    .option(
      "--columns <part=column,…>",
      "for any other table, as question=q,options=a+b+c,answer=label,video=vid",
      mapping,
    )
    .addOption(
      new Option("--answer-as <form>", "how that table gives the answer; an index counts from 0 or 1").choices(FORMS),
    );
}

function mapping(text: string): ColumnMapping {
  const pairs = text.split(",").map((pair) => pair.split("=").map((side) => side.trim()));
  if (pairs.some(([part = "", column, ...more]) => !PARTS.includes(part) || !column || more.length > 0)) {
    throw new InvalidArgumentError(`Give PART=COLUMN, with commas between. The parts are ${PARTS.join(", ")}.`);
  }
  const { options, ...named } = Object.fromEntries(pairs);
  return { ...named, options: options?.split("+") ?? [] };
}

export function datasetOf(path: string, options: DatasetOptions): DatasetPaths & RowChoice {
  const { videos, skipBadRows, columns, answerAs } = options;
  const [backgrounds, passages, subtitles] = [options.backgrounds, options.passages, options.subtitles].map(
    (given) => given && resolve(given),
  );
  const mapped = (columns || answerAs) && { options: [], ...columns, answerAs };
  return {
    path: resolve(path),
    videos: resolve(videos),
    backgrounds,
    passages,
    subtitles,
    skipBadRows,
    columns: mapped,
  };
}
