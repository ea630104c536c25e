// Any other table, by the names of its columns.
import type { ColumnMapping, Problem, UnknownTable } from "../../../protos/types.ts";
import { quote } from "../../base/wording.ts";
import { DEFAULT_TASK, type Item, optionLetter } from "../../evaluation/item.ts";
import { stemOf } from "../source.ts";
import { stratumColumns } from "../strata.ts";
import { columnName } from "../table/grid.ts";
import type { Row } from "../table/row.ts";
import type { Table } from "../table/table.ts";
import {
  checkTexts,
  choicesOf,
  letterIn,
  readIndexedTruth,
  readLetterTruth,
  readName,
  readReference,
  readSpan,
  readTextTruth,
  readVideo,
  splitOptions,
  withoutLetters,
} from "./fields.ts";
import type { DatasetFormat } from "./format.ts";
import { ownFormat, readTruth } from "./own.ts";

/** The names that each part usually has, the likeliest first. */
const USUAL = {
  question: ["question", "query", "q", "prompt", "text"],
  options: ["options", "choices", "candidates", "option", "answers"],
  answer: ["answer", "answer_idx", "answer_id", "label", "gt", "ground_truth", "target", "correct", "solution"],
  video: ["video", "video_path", "video_name", "video_id", "video_idx", "vid", "clip", "file", "filename", "path"],
  id: ["id", "question_id", "qid", "uid"],
  task: ["task", "task_type", "question_type", "category", "type"],
  start: ["start", "start_time", "start_sec"],
  end: ["end", "end_time", "end_sec"],
};
export const ANSWER_COLUMNS = USUAL.answer;
export const USUAL_COLUMNS = Object.values(USUAL).flat();
const ONE_OPTION = /^(?:(?:option|choice|candidate|opt|answer|a)_?(?:[a-h]|\d)|[a-h])$/;

export function mappedFormat(mapping: ColumnMapping): DatasetFormat {
  const { answerAs, options: listed, ...named } = mapping;
  if (listed.length === 0 && !Object.values(named).some(Boolean)) return withAnswerForm(answerAs);
  const own: Record<string, string> = {
    ...{ question: "question", answer: "answer", video: "video" },
    ...Object.fromEntries(Object.entries(named).flatMap(([part, name]) => (name ? [[part, columnName(name)]] : []))),
  };
  const optionColumns = listed.map(columnName);
  const used = [...Object.values(own), ...optionColumns];
  return {
    required: used,
    optional: [...optionColumns, own.task ?? "", own.start ?? "", own.end ?? ""],
    answerColumn: own.answer,
    strata: ({ rows, columns }) =>
      stratumColumns(
        rows,
        [...columns].filter(
          (name) => !used.includes(name) && !["id", "task", "start", "end", "options", "kind"].includes(name),
        ),
      ),
    fps: (row) => row.text("fps"),
    read(written: Row, place: number): Item {
      const row = written.translated({ id: "id", task: "task", start: "start", end: "end", ...own }, {});
      const inline = splitOptions(row.text("question") ?? "");
      const columns = optionColumns.length === 0 && written.has("options") ? ["options"] : optionColumns;
      const cells = columns.length > 0 ? readOptions(written, columns) : inline.options;
      const options = withoutLetters(cells);
      const question = columns.length > 0 ? (row.text("question") ?? "") : inline.question;
      checkTexts(row, "question", [question]);
      const item = {
        id: readName(row, "id") ?? `${stemOf(row.file)}-${place}`,
        clip: readSpan(row, readVideo(row, "video")),
        ...(options.length > 0 ? choicesOf(row, "options", options, question) : { row: row.number, question, options }),
        truth: readAnswer(row, options, cells, answerAs) ?? "",
        task: readName(row, "task") ?? DEFAULT_TASK,
      };
      for (const { field = "", message } of row.problems) written.reject(field, message);
      return item;
    },
  };
}

/** Our own format, with the answer in a stated form. */
function withAnswerForm(form: ColumnMapping["answerAs"]): DatasetFormat {
  return {
    ...ownFormat,
    read(row: Row, place: number): Item {
      const item = ownFormat.read(row, place);
      if (!form || !row.has("answer")) return item;
      row.accept("answer");
      return { ...item, truth: readAnswer(row, item.options, item.options, form) ?? "" };
    },
  };
}

/** A list in one column, or an option in each of several. */
function readOptions(row: Row, [first = "", ...more]: string[]): string[] {
  if (more.length === 0) return row.list(first) ?? [];
  const texts = [first, ...more].map((column) => row.text(column) ?? "");
  return texts.slice(0, texts.findLastIndex(Boolean) + 1);
}

function readAnswer(row: Row, options: string[], cells: string[], form: ColumnMapping["answerAs"]): string | undefined {
  if (options.length === 0) {
    const reference = readReference(row, "answer");
    const isChoice = letterIn(reference) || (form ?? "text") !== "text";
    return isChoice ? row.reject("answer", `${quote(reference)} names an option, but the row has none.`) : reference;
  }
  if (form === "letter") return readLetterTruth(row, options);
  if (form === "text") return readTextTruth(row, options.includes(row.text("answer") ?? "") ? options : cells);
  if (form === "index0") return readIndexedTruth(row, "answer", options);
  if (form === undefined) return readTruth(row, options, cells);
  const place = row.decimal("answer") ?? 0;
  if (options[place - 1] !== undefined) return optionLetter(place - 1);
  return row.reject("answer", `${place} is not among the options, which count from 1 to ${options.length}.`);
}

/** For a table in no known format: its columns, and the mapping that their names suggest. */
export function suggestMapping(
  file: string,
  { columns, rows }: Table,
): { problem: Problem; unknownTable: UnknownTable } {
  const guesses = Object.entries(USUAL).flatMap(([part, names]): [string, string][] => {
    const name = names.find((one) => columns.has(one));
    if (part === "id" && new Set(rows.map((row) => row.cells.get(name ?? ""))).size < rows.length) return [];
    const several = part === "options" ? [...columns].filter((one) => ONE_OPTION.test(one)).join("+") : "";
    return name || several || ["question", "answer", "video"].includes(part) ? [[part, name ?? several]] : [];
  });
  const found = guesses.map(([part, name]) => `${part}=${name || "COLUMN"}`);
  const { options, ...others } = Object.fromEntries(guesses.filter(([, name]) => name));
  const answers = rows.map(({ cells }) => String(cells.get(USUAL.answer.find((name) => columns.has(name)) ?? "")));
  const index = answers.includes("0") ? "index0" : "index0|index1|text";
  const form = answers.every((answer) => /^\d+$/.test(answer)) ? ` --answer-as ${index}` : "";
  const message =
    `It is in no format that framegauge knows. Its columns are ${[...columns].slice(0, 40).map(quote).join(", ")}. ` +
    `To name them, try: --columns ${found.join(",")}${form} (in the API, columns).`;
  const suggested = { ...others, options: options?.split("+") ?? [] };
  return { problem: { file, message }, unknownTable: { columns: [...columns], suggested } };
}
