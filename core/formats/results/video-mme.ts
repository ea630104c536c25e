import { readLetterTruth } from "../datasets/fields.ts";
import { labelledOptions } from "../datasets/video-mme.ts";
import type { Row } from "../table/row.ts";
import { STRATUM_PREFIX } from "./columns.ts";
import type { ResultsLayout } from "./layout.ts";
import { failureCells, RECIPE, replyCells } from "./replies.ts";
import { replyOf } from "./trial.ts";

const STRATA = ["duration", "domain", "sub_category"];

/** What Video-MME's own script takes: its videos, each with its questions and their `response`. */
export const videoMmeLayout: ResultsLayout = {
  marks: ["video_id", "question_id", "options", "answer", "response"],
  translate(row: Row): Row {
    const options = labelledOptions(row, "options");
    const [truth, reply] = [readLetterTruth(row, options), replyOf(row, "response")];
    const strata = Object.fromEntries(STRATA.map((name) => [STRATUM_PREFIX + name, name]));
    return row.translated(
      { item: "question_id", clip: "video_id", task: "task_type", question: "question", ...strata },
      {
        truth,
        options,
        ...(truth && reply !== undefined ? replyCells(reply, truth, options) : failureCells(reply)),
        [RECIPE]: "video-mme",
      },
    );
  },
};
