import { quote } from "../../base/wording.ts";
import { DEFAULT_TASK, type Item, optionLetter } from "../../evaluation/item.ts";
import { JsonObject } from "../table/json.ts";
import type { Row } from "../table/row.ts";
import { checkOptions, checkTexts, readIndexedTruth, readName, readReference, readVideo, videoPath } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";

const SHORT_TASKS = new Map([
  ["optical character recognition", "OCR"],
  ["attribute perception", "AP"],
  ["object recognition/reasoning", "OR"],
  ["count problem", "CP"],
  ["spatial relationship", "RR"],
  ["action recognition/reasoning", "AR"],
]);

export const levelGaugeFormat: DatasetFormat = {
  required: ["question_id", "video_name", "question"],
  // MLVU on the Hub has these columns too.
  excludes: ({ columns }) => columns.has("task_type") && !columns.has("answer_number") && !columns.has("gt_answer"),
  answerColumn: "answer_number",
  read(row: Row): Item {
    const id = readName(row, "question_id") ?? "";
    const video = readVideo(row, "video_name");
    const question = row.text("question") ?? "";
    const options = row.list("candidates") ?? [];
    const isOpen = options.length === 0 && !row.has("answer_number");
    if (!isOpen) checkOptions(row, "candidates", options);
    checkTexts(row, "question", [question, ...options]);
    const truth = isOpen ? readReference(row, "gt_answer") : levelGaugeTruth(row, options, "gt_answer");
    const backgrounds = readBackgrounds(row);
    return {
      id,
      row: row.number,
      clip: { video },
      question,
      options,
      truth: truth ?? "",
      task: levelGaugeTask(readName(row, "question_type") ?? DEFAULT_TASK),
      ...(Object.keys(backgrounds).length > 0 && { backgrounds }),
    };
  },
};

/** The paper's abbreviation of a task's name. */
export function levelGaugeTask(name: string): string {
  return SHORT_TASKS.get(name.toLowerCase().replace(/\s+/g, " ")) ?? name;
}

/** The letter of `answer_number`, unless the answer's text, in `textColumn`, is that of another option. */
export function levelGaugeTruth(row: Row, options: string[], textColumn: string): string | undefined {
  const truth = readIndexedTruth(row, "answer_number", options);
  const index = options.findIndex((_, place) => optionLetter(place) === truth);
  const [option, text] = [options[index], row.text(textColumn)];
  if (option === undefined || text === undefined || text === option || !options.includes(text)) return truth;
  return row.reject("answer_number", `${index} is the option ${quote(option)}, but ${textColumn} says ${quote(text)}.`);
}

function readBackgrounds(row: Row): Record<number, string[]> {
  const backgrounds: Record<number, string[]> = {};
  for (const [column, cell] of row.cells) {
    const count = Number(/^(\d+)_background$/.exec(column)?.[1]);
    if (!count) continue;
    const videos = cell instanceof JsonObject ? cell.entries.map(([video]) => video.trim()) : row.list(column);
    if (!videos?.length) continue;
    if (videos.length !== count) row.reject(column, `This should name ${count} videos, but names ${videos.length}.`);
    backgrounds[count + 1] = videos.map((video) => videoPath(row, column, video));
  }
  return backgrounds;
}
