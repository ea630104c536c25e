import { range } from "../../collections.ts";
import { type ClipSpan, DEFAULT_TASK, type Item, optionLetter } from "../../item.ts";
import { quote, quoteSome } from "../source.ts";
import type { Row } from "../table/row.ts";
import { checkOptions, checkQuestion, MAX_OPTIONS, readName, readVideo, videoPath } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";

const REQUIRED = ["id", "video", "question", "answer"];
const OPTIONAL = ["options", "task", "video_type", "videotype", "start", "end", "backgrounds", "history"];
const LETTER_COLUMNS = range(MAX_OPTIONS).map((index) => optionLetter(index).toLowerCase());

export const ownFormat: DatasetFormat = {
  required: REQUIRED,
  warnsOf: (column) => ![REQUIRED, OPTIONAL, LETTER_COLUMNS].some((columns) => columns.includes(column)),
  read(row: Row): Item {
    const id = readName(row, "id") ?? "";
    const clip = readClip(row);
    const question = row.text("question") ?? "";
    const written = readOptions(row);
    const options = withoutLetters(written);
    checkOptions(row, "options", options);
    checkQuestion(row, question, options);
    const truth = options.length > 1 ? readTruth(row, options, written) : undefined;
    const videoType = readName(row, "video_type") ?? readName(row, "videotype");
    const backgrounds = (row.list("backgrounds") ?? []).map((video) => videoPath(row, "backgrounds", video));
    if (hasHistory(row)) row.reject("history", "Questions with a dialogue history cannot be evaluated yet.");
    return {
      id,
      row: row.number,
      clip,
      question,
      options,
      truth: truth ?? "",
      task: readName(row, "task") ?? DEFAULT_TASK,
      ...(videoType !== undefined && { videoType }),
      ...(backgrounds.length > 0 && { backgrounds: { [backgrounds.length + 1]: backgrounds } }),
    };
  },
};

function readClip(row: Row): ClipSpan {
  const video = readVideo(row, "video");
  const start = row.decimal("start");
  const end = row.decimal("end");
  if (start !== undefined && start < 0) row.reject("start", `The clip cannot start at ${start} seconds.`);
  if (end !== undefined && end <= (start ?? 0)) {
    row.reject("end", `The clip must end after it starts, but runs from ${start ?? 0} to ${end} seconds.`);
  }
  return { video, ...(start !== undefined && { start }), ...(end !== undefined && { end }) };
}

function readOptions(row: Row): string[] {
  const count = LETTER_COLUMNS.findLastIndex((column) => row.has(column)) + 1;
  const inColumns = LETTER_COLUMNS.slice(0, count).map((column) => row.text(column) ?? "");
  const inList = row.list("options");
  if (inList && count > 0) row.reject("options", "The row has both a list of options and columns A, B, … Keep one.");
  return inList ?? inColumns;
}

/** Drops labels such as `A.` or `(A)` when every option starts with its own, since the prompt adds them. */
function withoutLetters(options: string[]): string[] {
  const labels = options.map((option) => /^\(?([A-Z])[.):]\s+/.exec(option));
  if (!labels.every((label, index) => label?.[1] === optionLetter(index))) return options;
  return options.map((option, index) => option.slice(labels[index]?.[0].length));
}

/** Takes the answer only if every way to read it leads to the same option. */
function readTruth(row: Row, options: string[], written: string[]): string | undefined {
  const answer = row.text("answer");
  if (answer === undefined) return undefined;
  const indices = range(options.length);
  const matching = (same: (text?: string) => boolean): number[] =>
    indices.filter((index) => same(options[index]) || same(written[index]));
  const exact = matching((text) => text === answer);
  const byText = exact.length > 0 ? exact : matching((text) => text?.toLowerCase() === answer.toLowerCase());
  const letter = /^\(?([a-z])[.)]?$/i.exec(answer)?.[1]?.toUpperCase();
  const byLetter = indices.filter((index) => optionLetter(index) === letter);
  const number = /^\d+(\.0+)?$/.test(answer) ? Number(answer) : undefined;
  const byNumber = indices.filter((index) => index === number || index + 1 === number);

  const [first, ...others] = new Set([...byLetter, ...byText, ...byNumber].map(optionLetter));
  if (first === undefined) {
    return row.reject("answer", `${quote(answer)} is not among the options: ${quoteSome(options)}.`);
  }
  if (byNumber.length > 0 && (others.length > 0 || byText.length === 0)) {
    const readings = "an index from 0, an index from 1 or an option's text";
    return row.reject("answer", `${quote(answer)} is ambiguous: a number could be ${readings}. Write the letter.`);
  }
  if (others.length > 0) {
    const readings = [first, ...others].join(" or ");
    return row.reject(
      "answer",
      `${quote(answer)} is ambiguous: it could be option ${readings}. Write the letter in brackets, as (${first}).`,
    );
  }
  return first;
}

function hasHistory(row: Row): boolean {
  const history = row.cells.get("history");
  return Array.isArray(history) ? history.length > 0 : row.has("history") && String(history).trim() !== "[]";
}
