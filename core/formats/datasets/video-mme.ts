import { quote } from "../../base/wording.ts";
import { DEFAULT_TASK, type Item, optionLetter } from "../../evaluation/item.ts";
import { stratumColumns } from "../strata.ts";
import type { Row } from "../table/row.ts";
import { choicesOf, readLetterTruth, readName, videoPath } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";

/** `video_id` numbers the videos, and `videoID` names their files. */
export const videoMmeFormat: DatasetFormat = {
  required: ["question_id", "videoid", "question", "options", "answer"],
  published: true,
  strata: ({ rows }) => stratumColumns(rows, ["duration", "domain", "sub_category"]),
  read: (row) => readItem(row, videoPath(row, "videoid", `${row.text("videoid") ?? ""}.mp4`)),
  subtitles: (row) => ({ file: `${row.text("videoid")}.srt`, frames: 32 }),
};

export const videoMmeV2Format: DatasetFormat = {
  required: ["question_id", "video_id", "question", "options", "answer"],
  published: true,
  strata: ({ rows }) =>
    stratumColumns(rows, ["duration", "domain", "group_type", "level", "second_head", "third_head"]),
  read(row: Row): Item {
    const name = (row.text("video_id") ?? "").replace(/^\d+$/, (digits) => digits.padStart(3, "0"));
    const cell = row.cells.get("group_structure");
    const groupStructure = Array.isArray(cell) ? JSON.stringify(cell) : row.text("group_structure");
    return { ...readItem(row, videoPath(row, "video_id", `${name}.mp4`)), ...(groupStructure && { groupStructure }) };
  },
};

function readItem(row: Row, video: string): Item {
  const options = labelledOptions(row, "options");
  return {
    id: readName(row, "question_id") ?? "",
    clip: { video },
    ...choicesOf(row, "options", options),
    truth: readLetterTruth(row, options) ?? "",
    task: readName(row, "task_type") ?? DEFAULT_TASK,
  };
}

/** Options that each start with their letter: a list, or one text in which an option may run over several lines. */
export function labelledOptions(row: Row, column: string): string[] {
  const cell = row.cells.get(column);
  const isText = typeof cell === "string" && !cell.trim().startsWith("[");
  const entries = (isText ? row.text(column)?.split(/\n\s*(?=[A-Z]\.)/) : row.list(column)) ?? [];
  return entries.map((entry, index) => {
    const label = `${optionLetter(index)}.`;
    if (entry.startsWith(label)) return entry.slice(label.length).trim();
    return row.reject(column, `${quote(entry)} should start with "${label}"`) ?? entry;
  });
}
