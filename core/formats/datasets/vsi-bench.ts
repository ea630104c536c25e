import { DEFAULT_TASK, type Item } from "../../evaluation/item.ts";
import { stratumColumns } from "../strata.ts";
import type { Row } from "../table/row.ts";
import { choicesOf, readLetterTruth, readName, readReference, videoPath, withoutLetters } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";

/** Its questions with a number as the answer are open-ended here, and are not scored as the benchmark does. */
export const vsiBenchFormat: DatasetFormat = {
  required: ["id", "dataset", "scene_name", "question", "ground_truth"],
  published: true,
  answerColumn: "ground_truth",
  strata: ({ rows }) => stratumColumns(rows, ["dataset"]),
  read(row: Row): Item {
    const options = withoutLetters(row.list("options") ?? []);
    const asked = { row: row.number, question: row.text("question") ?? "", options };
    return {
      id: readName(row, "id") ?? "",
      clip: { video: videoPath(row, "scene_name", `${row.text("dataset")}/${row.text("scene_name")}.mp4`) },
      ...(options.length > 0 ? choicesOf(row, "options", options) : asked),
      truth:
        options.length > 0 ? (readLetterTruth(row, options, "ground_truth") ?? "") : readReference(row, "ground_truth"),
      task: readName(row, "question_type") ?? DEFAULT_TASK,
    };
  },
};
