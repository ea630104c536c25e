// The sheet in which a user reviews candidates.
import type { ProbeCandidate, ProbeDecision, Problem } from "../../../../protos/types.ts";
import { range } from "../../../base/collections.ts";
import { MAX_OPTIONS } from "../../../base/limits.ts";
import type { OutputTable } from "../../../base/output-table.ts";
import { quote } from "../../../base/wording.ts";
import { optionLetter } from "../../../evaluation/item.ts";
import { letterIn } from "../../../formats/datasets/fields.ts";
import { guarded } from "../../../formats/results/guard.ts";
import { inRowOrder, type SourceFile } from "../../../formats/source.ts";
import type { Row } from "../../../formats/table/row.ts";
import { readTable, shapeProblems } from "../../../formats/table/table.ts";
import {
  checkWording,
  decide,
  isSameWording,
  type Review,
  type Reviewed,
  toCandidate,
  type Wording,
} from "./review.ts";

const REQUIRED = ["id", "decision"];
const LETTERS = range(MAX_OPTIONS).map(optionLetter);
const DECISIONS = new Map<string, ProbeDecision>([
  ["accept", "accept"],
  ["accepted", "accept"],
  ["edit", "edit"],
  ["edited", "edit"],
  ["reject", "reject"],
  ["rejected", "reject"],
  ["pending", "pending"],
]);

export function sheetOf(candidates: ProbeCandidate[]): OutputTable {
  const letters = LETTERS.slice(
    0,
    candidates.reduce((most, { options }) => Math.max(most, options.length), 0),
  );
  return {
    name: "candidates",
    columns: ["id", "decision", "video", "start", "end", "task", "question", ...letters, "answer"],
    rows: candidates.map(({ decision, options, ...candidate }) => ({
      ...candidate,
      ...Object.fromEntries(options.map((option, index) => [optionLetter(index), option])),
      decision: decision === "pending" ? undefined : decision,
    })),
  };
}

/** The reviews that a sheet holds, by candidate. A row without a decision, like one that is left out, changes nothing. */
export async function readSheet(
  file: SourceFile,
  candidates: Map<string, Reviewed>,
): Promise<{ reviews: Map<string, Review>; problems: Problem[] }> {
  const table = await readTable(file, [...REQUIRED, "question", "answer"]);
  const reviews = new Map<string, Review>();
  const misshapen = shapeProblems(file, table, REQUIRED);
  if (misshapen.length > 0) return { reviews, problems: [...table.problems, ...misshapen] };

  const rowsById = new Map<string, number>();
  for (const row of table.rows) {
    row.require("id");
    const id = row.text("id")?.toLowerCase();
    if (id === undefined) continue;
    const current = candidates.get(id);
    if (!current) row.reject("id", `This build has no candidate ${quote(id)}.`);
    else if (rowsById.has(id)) row.reject("id", `Row ${rowsById.get(id)} has the id ${quote(id)} too.`);
    else {
      rowsById.set(id, row.number);
      const review = readRow(row, current);
      if (review) reviews.set(id, review);
    }
  }
  return { reviews, problems: inRowOrder([...table.problems, ...table.rows.flatMap(({ problems }) => problems)]) };
}

function readRow(row: Row, current: Reviewed): Review | undefined {
  const word = row.text("decision");
  const decision = DECISIONS.get(word?.toLowerCase() ?? "");
  if (word !== undefined && !decision)
    return row.reject("decision", `${quote(word)} is not accept, edit, reject or pending.`);
  if (decision === "reject" || decision === "pending") return decide(current, decision);

  const shown = toCandidate(current);
  checkFixedCells(row, shown);
  const wording = readWording(row, shown);
  if (decision === "edit") {
    if (isSameWording(wording, current.written))
      return row.reject("decision", "Nothing in this row is edited. Write accept, or make the change.");
    return decide(current, decision, checkWording(row, wording, shown.options.length === 0));
  }
  // Wording equal to the models' original comes from a sheet that was exported before an edit.
  if (isSameWording(wording, shown) || isSameWording(wording, current.written))
    return decision && decide(current, decision, wording);
  // A spreadsheet turns 007 into 7 and 1/2 into a date, so a change counts only where it is declared.
  const changed =
    wording.question === shown.question
      ? wording.answer === shown.answer
        ? "an option"
        : "the answer"
      : "the question";
  return row.reject("decision", `In this row ${changed} has changed. Write edit to keep the change, or undo it.`);
}

/** A change to one of these cells would otherwise be lost silently. */
function checkFixedCells(row: Row, shown: ProbeCandidate): void {
  const refuse = (column: keyof ProbeCandidate): undefined =>
    row.reject(column, `This cannot be edited, and was ${quote(String(shown[column]))}.`);
  for (const column of ["video", "task"] as const) {
    if (row.has(column) && textIn(row, column).normalize() !== shown[column].normalize()) refuse(column);
  }
  // A spreadsheet may round a time, or read its decimal point as a thousands separator.
  const digits = (text: string): string => text.replace(/\D/g, "");
  for (const column of ["start", "end"] as const) {
    const text = row.text(column);
    const isNear = Math.abs(Number(text?.replace(",", ".")) - shown[column]) < 0.1;
    if (text !== undefined && !isNear && digits(text) !== digits(String(shown[column]))) refuse(column);
  }
}

/** A column that the sheet lacks stays as it is. */
function readWording(row: Row, shown: Wording): Wording {
  const cell = (column: "question" | "answer"): string => (row.cells.has(column) ? textIn(row, column) : shown[column]);
  const columns = LETTERS.map((letter) => letter.toLowerCase());
  const texts = columns.map((column, index) =>
    row.cells.has(column) ? textIn(row, column) : (shown.options[index] ?? ""),
  );
  const options = texts.slice(0, texts.findLastIndex(Boolean) + 1);
  const answer = cell("answer");
  return { question: cell("question"), options, answer: (options.length > 0 && letterIn(answer)) || answer };
}

/** Without the apostrophe that the export put before text which a spreadsheet would run. */
function textIn(row: Row, column: string): string {
  const text = row.text(column) ?? "";
  return guarded(text.slice(1)) === text && text.startsWith("'") ? text.slice(1) : text;
}
