import { range } from "../../base/collections.ts";
import { DEFAULT_TASK, type Item } from "../../evaluation/item.ts";
import { stratumColumns } from "../strata.ts";
import type { Row } from "../table/row.ts";
import { checkOptions, checkTexts, readIndexedTruth, readName, readVideo } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";

const OPTION_COLUMNS = range(5).map((index) => `option${index}`);
const PADDING = "N/A";

export const longVideoBenchFormat: DatasetFormat = {
  required: ["id", "video_path", "question", "correct_choice"],
  published: true,
  strata: ({ rows }) => stratumColumns(rows, ["duration_group", "level", "topic_category"]),
  warnings: () => [
    {
      reason: "SUBTITLES_NOT_SENT",
      message: "Some of LongVideoBench's questions refer to subtitles. To send them, give --subtitles and its recipe.",
    },
  ],
  answerColumn: "correct_choice",
  subtitles: (row) => ({
    file: row.text("subtitle_path") ?? "",
    frames: 16,
    interleaved: { offset: row.decimal("starting_timestamp_for_subtitles") ?? 0, seconds: row.decimal("duration") },
  }),
  read(row: Row): Item {
    const question = row.text("question") ?? "";
    const options = row.list("candidates") ?? paddedOptions(row);
    checkOptions(row, "candidates", options);
    checkTexts(row, "question", [question, ...options]);
    return {
      id: readName(row, "id") ?? "",
      row: row.number,
      clip: { video: readVideo(row, "video_path") },
      question,
      options,
      truth: readIndexedTruth(row, "correct_choice", options) ?? "",
      task: readName(row, "question_category") ?? DEFAULT_TASK,
    };
  },
};

export function paddedOptions(row: Row): string[] {
  const options = OPTION_COLUMNS.map((column) => row.text(column) ?? "");
  return options.slice(0, options.findLastIndex((option) => option !== "" && option !== PADDING) + 1);
}
