import { DEFAULT_TASK, type Item } from "../../evaluation/item.ts";
import { stemOf } from "../source.ts";
import { stratumColumns } from "../strata.ts";
import type { Row } from "../table/row.ts";
import { choicesOf, readLetterTruth, readName, readVideo, splitOptions, withoutLetters } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";

const VIDEO_COLUMNS = ["video_path", "video", "key"];

/** `time_reference` says where the answer is, and the model must find that itself. */
export const lvBenchFormat: DatasetFormat = {
  required: ["question", "answer", "question_type", "time_reference"],
  optional: ["question_type", "time_reference"],
  published: true,
  strata: ({ rows }) => stratumColumns(rows, ["type"]),
  read(row: Row, place: number): Item {
    const column = VIDEO_COLUMNS.find((name) => row.has(name)) ?? "key";
    row.require(column);
    const { question, options: inline } = splitOptions(row.text("question") ?? "");
    const options = withoutLetters(row.list("candidates") ?? row.list("options") ?? inline);
    return {
      id: readName(row, "uid") ?? `${stemOf(row.file)}-${place}`,
      clip: { video: readVideo(row, column) },
      ...choicesOf(row, "question", options, question),
      truth: readLetterTruth(row, options) ?? "",
      // A question may have several types, and an item has one task.
      task: row.list("question_type")?.[0] || DEFAULT_TASK,
    };
  },
};
