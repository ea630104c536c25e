import { posix } from "node:path";
import { MAX_NAME_LENGTH, MAX_OPTIONS, MAX_PATH_LENGTH, MAX_TEXT_LENGTH } from "../../base/limits.ts";
import { quote, quoteSome } from "../../base/wording.ts";
import { type ClipSpan, type Item, optionLetter } from "../../evaluation/item.ts";
import type { Row } from "../table/row.ts";

// The rules that every dataset format shares. Each notes its problems on the row and returns what it could read.

/** Reads an id, a task or a similar name, which ends up in labels, URLs and terminals. */
export function readName(row: Row, column: string): string | undefined {
  const name = row.label(column);
  if (name !== undefined) checkName(row, column, name, MAX_NAME_LENGTH);
  return name;
}

export function readVideo(row: Row, column: string): string {
  return videoPath(row, column, row.text(column) ?? "");
}

export function videoPath(row: Row, column: string, written: string): string {
  checkName(row, column, written, MAX_PATH_LENGTH);
  const slashed = written.replaceAll("\\", "/");
  const path = posix.normalize(slashed).replace(/\/$/, "");
  if (/^(\/|[a-z]:\/|[a-z][a-z\d+.-]*:\/\/)/i.test(slashed)) {
    row.reject(column, `${quote(written)} must be a path relative to the videos folder.`);
  } else if (path === ".." || path.startsWith("../")) {
    row.reject(column, `${quote(written)} leads out of the videos folder.`);
  } else if (path === ".") {
    row.reject(column, `${quote(written)} names no video.`);
  }
  return path;
}

export function checkOptions(row: Row, column: string, options: string[]): void {
  const empty = options.indexOf("");
  if (options.length < 2 || options.length > MAX_OPTIONS) {
    row.reject(column, `A question needs 2 to ${MAX_OPTIONS} options, and this has ${options.length}.`);
  } else if (empty >= 0) {
    row.reject(column, `Option ${optionLetter(empty)} is empty.`);
  }
}

/** Drops labels such as `A.` or `(A)` when every option starts with its own, since the prompt adds them. */
export function withoutLetters(options: string[]): string[] {
  const labels = options.map((option) => /^\(?([A-Z])[.):]\s+/.exec(option));
  if (!labels.every((label, index) => label?.[1] === optionLetter(index))) return options;
  return options.map((option, index) => option.slice(labels[index]?.[0].length));
}

/** The letter in `b`, `B.` or `(B)`. */
export function letterIn(text: string | undefined): string | undefined {
  return /^\(?([a-z])[.)]?$/i.exec(text ?? "")?.[1]?.toUpperCase();
}

/** The letter of the option whose place, from 0, is in this column. */
export function readIndexedTruth(row: Row, column: string, options: string[]): string | undefined {
  row.require(column);
  const index = row.decimal(column);
  if (index === undefined || options.length === 0) return undefined;
  if (options[index] !== undefined) return optionLetter(index);
  return row.reject(column, `${index} is not among the options, which count from 0 to ${options.length - 1}.`);
}

/** An open-ended item's answer. */
export function readReference(row: Row, column: string): string {
  row.require(column);
  const reference = row.text(column) ?? "";
  checkTexts(row, column, [reference]);
  return reference;
}

/** Texts that reach a model together, such as a question and its options. */
export function checkTexts(row: Row, column: string, texts: string[]): void {
  const { length } = texts.join("");
  if (length > MAX_TEXT_LENGTH) {
    row.reject(column, `The text has ${length} characters in all; the limit is ${MAX_TEXT_LENGTH}.`);
  } else if (texts.some((text) => text.includes("\0") || /\p{Cs}/u.test(text))) {
    row.reject(column, "The text holds a NUL or half of a surrogate pair.");
  }
}

function checkName(row: Row, column: string, name: string, limit: number): void {
  if (name.length > limit) {
    row.reject(column, `${quote(name)} has ${name.length} characters; the limit is ${limit}.`);
  } else if (/[\p{Cc}\p{Cs}]/u.test(name)) {
    row.reject(column, `${quote(name)} holds a control character or half of a surrogate pair.`);
  }
}

/** The answer is an option's text, even where it looks like a letter or an index. */
export function readTextTruth(row: Row, options: string[], column = "answer"): string | undefined {
  const answer = row.text(column) ?? "";
  const [first, ...others] = options.flatMap((option, index) => (option === answer ? [optionLetter(index)] : []));
  if (first === undefined)
    return row.reject(column, `${quote(answer)} is not among the options: ${quoteSome(options)}.`);
  return others.length === 0 ? first : row.reject(column, `${quote(answer)} is both option ${first} and ${others[0]}.`);
}

/** The answer is a letter, perhaps followed by its option's text. */
export function readLetterTruth(row: Row, options: string[], column = "answer"): string | undefined {
  const answer = row.text(column) ?? "";
  const letter = letterIn(answer) ?? labelOf(answer);
  if (options.some((_, index) => optionLetter(index) === letter)) return letter;
  return row.reject(column, `${quote(answer)} is not the letter of one of the ${options.length} options.`);
}

/** The letter in `B. Hat` or `(B) Hat`. */
export function labelOf(text: string | undefined): string | undefined {
  return /^\(?([A-Z])[.)]\s/.exec(text ?? "")?.[1];
}

/** Splits a question from the options that follow it, each on a line that starts with its letter. */
export function splitOptions(text: string, isPrompt = false): { question: string; options: string[] } {
  const lines = text.split("\n");
  const first = lines.findLastIndex((line) => labelOf(`${line.trim()} `) === "A");
  const options: string[] = [];
  for (const line of first < 0 ? [] : lines.slice(first).map((one) => one.trim())) {
    if (labelOf(`${line} `) === optionLetter(options.length)) options.push(line.replace(/^\S+\s*/, ""));
    // In a prompt, such a line is an instruction.
    else if (line && !isPrompt) options.push(`${options.pop()}\n${line}`);
  }
  return options.length < 2
    ? { question: text, options: [] }
    : { question: lines.slice(0, first).join("\n").trim(), options };
}

/** The checked question and options of a multiple-choice row. */
export function choicesOf(row: Row, column: string, options: string[], question = row.text("question") ?? ""): Asked {
  checkOptions(row, column, options);
  checkTexts(row, "question", [question, ...options]);
  return { row: row.number, question, options };
}

type Asked = Pick<Item, "row" | "question" | "options">;

export function readSpan(row: Row, video: string): ClipSpan {
  const start = row.decimal("start");
  const end = row.decimal("end");
  if (start !== undefined && start < 0) row.reject("start", `The clip cannot start at ${start} seconds.`);
  if (end !== undefined && end <= (start ?? 0)) {
    row.reject("end", `The clip must end after it starts, but runs from ${start ?? 0} to ${end} seconds.`);
  }
  return { video, ...(start !== undefined && { start }), ...(end !== undefined && { end }) };
}
