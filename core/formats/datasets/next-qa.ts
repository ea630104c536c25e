import { DEFAULT_TASK, type Item } from "../../evaluation/item.ts";
import type { Row } from "../table/row.ts";
import { choicesOf, readIndexedTruth, readName, readVideo } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";

const OPTION_COLUMNS = ["a0", "a1", "a2", "a3", "a4"];

export const nextQaFormat: DatasetFormat = {
  required: ["video", "qid", "question", "answer", "a0", "a1"],
  published: true,
  elsewhere: () => ({ isNested: true }),
  read(row: Row): Item {
    const options = OPTION_COLUMNS.map((column) => row.text(column) ?? "");
    return {
      // `qid` counts a video's questions.
      id: `${readName(row, "video")}_${readName(row, "qid")}`,
      clip: { video: `${readVideo(row, "video")}.mp4` },
      ...choicesOf(row, "a0", options),
      truth: readIndexedTruth(row, "answer", options) ?? "",
      task: readName(row, "type") ?? DEFAULT_TASK,
    };
  },
};
