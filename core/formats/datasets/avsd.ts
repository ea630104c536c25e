import { DEFAULT_TASK, type Item } from "../../evaluation/item.ts";
import type { Row } from "../table/row.ts";
import { readName, videoPath } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";
import { checkHistory, readTurns } from "./history.ts";

const HISTORY_TURNS = 9;
const WITHHELD = "__UNDISCLOSED__";

/** AVSD@DSTC7. The caption and the summary describe the video, so they are never sent. */
export const avsdFormat: DatasetFormat = {
  required: ["image_id", "dialog"],
  published: true,
  read(row: Row): Item {
    const id = readName(row, "image_id") ?? "";
    const turns = readTurns(row, "dialog").slice(0, HISTORY_TURNS + 1);
    const withheld = turns.findIndex(({ answer }) => answer === WITHHELD);
    if (withheld >= 0) {
      row.reject(
        "dialog",
        `The answer of turn ${withheld + 1} is withheld. Use a split with answers, such as validation.`,
      );
    } else if (turns.length <= HISTORY_TURNS) {
      row.reject(
        "dialog",
        `Turn ${HISTORY_TURNS + 1} is the one that is asked, and this dialogue has ${turns.length}.`,
      );
    }
    checkHistory(row, "dialog", turns);
    const { question = "", answer = "" } = turns[HISTORY_TURNS] ?? {};
    return {
      id,
      row: row.number,
      clip: { video: videoPath(row, "image_id", `${row.text("image_id") ?? ""}.mp4`) },
      question,
      options: [],
      truth: answer,
      task: DEFAULT_TASK,
      history: turns.slice(0, HISTORY_TURNS),
    };
  },
};
