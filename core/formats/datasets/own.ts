import type { Warning } from "../../../protos/types.ts";
import { range } from "../../base/collections.ts";
import { MAX_OPTIONS } from "../../base/limits.ts";
import { quote, quoteSome } from "../../base/wording.ts";
import { DEFAULT_TASK, type Item, optionLetter } from "../../evaluation/item.ts";
import { stratumColumns } from "../strata.ts";
import type { Row } from "../table/row.ts";
import type { Table } from "../table/table.ts";
import {
  checkOptions,
  checkTexts,
  letterIn,
  readName,
  readReference,
  readSpan,
  readVideo,
  videoPath,
  withoutLetters,
} from "./fields.ts";
import type { DatasetFormat } from "./format.ts";
import { readHistory } from "./history.ts";

const REQUIRED = ["id", "video", "question", "answer"];
const OPTIONAL = ["options", "task", "video_type", "videotype", "start", "end", "backgrounds", "history"];
/** `--export-subset` writes these for people to read. */
const NOTES = ["wrong_positions", "frame_times", "shown_backgrounds"];
const LETTER_COLUMNS = range(MAX_OPTIONS).map((index) => optionLetter(index).toLowerCase());
const LIKE_OPTIONS = /^(choices|candidates|answers|(option|choice|candidate|opt|a)_?([a-h]|\d))$/;
/** Such a column is probably a misspelling of one of ours. Keeping it as a stratum would hide the mistake. */
const LIKE_OURS =
  /^((clip_?)?(start|end)_?(time|s|sec|seconds|frame)?|tasks|task_?(type|name)|background|dialog(ue)?|kind)$/;

export const ownFormat: DatasetFormat = {
  required: REQUIRED,
  strata,
  warnings,
  fps: (row) => row.text("fps"),
  read(row: Row): Item {
    const id = readName(row, "id") ?? "";
    const clip = readSpan(row, readVideo(row, "video"));
    const question = row.text("question") ?? "";
    const written = readOptions(row);
    const options = withoutLetters(written);
    if (options.length > 0) checkOptions(row, "options", options);
    checkTexts(row, "question", [question, ...options]);
    const truth = options.length > 0 ? readTruth(row, options, written) : readOpenAnswer(row);
    const videoType = readName(row, "video_type") ?? readName(row, "videotype");
    const backgrounds = (row.list("backgrounds") ?? []).map((video) => videoPath(row, "backgrounds", video));
    const history = readHistory(row, "history");
    return {
      id,
      row: row.number,
      clip,
      question,
      options,
      truth: truth ?? "",
      task: readName(row, "task") ?? DEFAULT_TASK,
      ...(videoType !== undefined && { videoType }),
      ...(history.length > 0 && { history }),
      ...(backgrounds.length > 0 && { backgrounds: { [backgrounds.length + 1]: backgrounds } }),
    };
  },
};

function furtherColumns({ columns }: Table): string[] {
  return [...columns].filter((column) => ![REQUIRED, OPTIONAL, LETTER_COLUMNS].some((ours) => ours.includes(column)));
}

function strata(table: Table): string[] {
  const candidates = furtherColumns(table).filter((column) => !LIKE_OURS.test(column));
  return stratumColumns(table.rows, candidates);
}

function warnings(table: Table): Warning[] {
  const kept = strata(table);
  const unread = furtherColumns(table).filter((column) => !kept.includes(column) && !NOTES.includes(column));
  if (unread.length === 0) return [];
  return [{ reason: "UNREAD_COLUMNS", message: `These columns of the dataset are not read: ${quoteSome(unread)}.` }];
}

export function readOptionColumns(row: Row): string[] {
  const count = LETTER_COLUMNS.findLastIndex((column) => row.has(column)) + 1;
  return LETTER_COLUMNS.slice(0, count).map((column) => row.text(column) ?? "");
}

function readOptions(row: Row): string[] {
  const [inList, inColumns] = [row.list("options"), readOptionColumns(row)];
  if (inList && inColumns.length > 0) {
    row.reject("options", "The row has both a list of options and columns A, B, … Keep one.");
  }
  return inList ?? inColumns;
}

/** Options under another name would otherwise turn the row into an open question, with a letter as its reference. */
function readOpenAnswer(row: Row): string {
  const misnamed = [...row.cells.keys()].find((column) => LIKE_OPTIONS.test(column) && row.has(column));
  const reference = readReference(row, "answer");
  if (misnamed !== undefined) {
    row.reject(misnamed, "Options go in one column called options, or in columns called A, B, …");
  } else if (letterIn(reference)) {
    row.reject("options", `The answer ${quote(reference)} is a letter, but the row has no options.`);
  }
  return reference;
}

/** Takes the answer only if every way to read it leads to the same option. */
export function readTruth(row: Row, options: string[], written: string[]): string | undefined {
  const answer = row.text("answer");
  if (answer === undefined) return undefined;
  const indices = range(options.length);
  const matching = (same: (text?: string) => boolean): number[] =>
    indices.filter((index) => same(options[index]) || same(written[index]));
  const exact = matching((text) => text === answer);
  const byText = exact.length > 0 ? exact : matching((text) => text?.toLowerCase() === answer.toLowerCase());
  const letter = letterIn(answer);
  const byLetter = indices.filter((index) => optionLetter(index) === letter);
  const number = /^\d+(\.0+)?$/.test(answer) ? Number(answer) : undefined;
  const byNumber = indices.filter((index) => index === number || index + 1 === number);

  const [first, ...others] = new Set([...byLetter, ...byText, ...byNumber].map(optionLetter));
  if (first === undefined) {
    return row.reject("answer", `${quote(answer)} is not among the options: ${quoteSome(options)}.`);
  }
  if (byNumber.length > 0 && (others.length > 0 || byText.length === 0)) {
    const readings = "an index from 0, an index from 1 or an option's text";
    return row.reject(
      "answer",
      `${quote(answer)} is ambiguous: a number could be ${readings}. Write the letter, or give --answer-as.`,
    );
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
