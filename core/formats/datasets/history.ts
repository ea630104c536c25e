import { MAX_HISTORY_TURNS } from "../../base/limits.ts";
import type { DialogueTurn } from "../../evaluation/item.ts";
import type { Row } from "../table/row.ts";
import { checkTexts } from "./fields.ts";

export function readHistory(row: Row, column: string): DialogueTurn[] {
  const turns = readTurns(row, column);
  checkHistory(row, column, turns);
  return turns;
}

/** A list of objects with a `question` and an `answer`. What a turn lacks is "". */
export function readTurns(row: Row, column: string): DialogueTurn[] {
  return row.parts(column).map((turn) => {
    const [question, answer] = [turn.text("question") ?? "", turn.text("answer") ?? ""];
    for (const { message } of turn.problems) row.reject(column, message);
    return { question, answer };
  });
}

export function checkHistory(row: Row, column: string, turns: DialogueTurn[]): void {
  const lacking = turns.findIndex(({ question, answer }) => question === "" || answer === "");
  if (lacking >= 0) row.reject(column, `Turn ${lacking + 1} needs a question and an answer.`);
  if (turns.length > MAX_HISTORY_TURNS) {
    row.reject(column, `The dialogue has ${turns.length} turns; the limit is ${MAX_HISTORY_TURNS}.`);
  }
  checkTexts(
    row,
    column,
    turns.flatMap(({ question, answer }) => [question, answer]),
  );
}
