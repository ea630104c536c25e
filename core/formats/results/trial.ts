import * as z from "zod";
import type { Outcome } from "../../../protos/types.ts";
import { range } from "../../base/collections.ts";
import { quote } from "../../base/wording.ts";
import { DEFAULT_TASK, optionLetter } from "../../evaluation/item.ts";
import { noOutcomes, type TrialResult } from "../../evaluation/results.ts";
import { conditionName, unknownCondition } from "../../protocols/index.ts";
import { readOutcome } from "../../scoring/answers/outcome.ts";
import { checkOptions, letterIn } from "../datasets/fields.ts";
import { JsonObject } from "../table/json.ts";
import type { Row } from "../table/row.ts";
import { TRUTH_WORDS } from "../table/spelling.ts";
import { isExported, textOf } from "./guard.ts";

type Verdict = Pick<TrialResult, "outcome" | "score" | "choice" | "failure">;
type Answer = Pick<TrialResult, "truth" | "options" | "response">;

/** A score at or above this counts as `correct`. Statistics use the score itself. */
const PASS_MARK = 0.5;
const OUTCOMES = Object.keys(noOutcomes()) as Outcome[];

/** One row of our own results table. Its problems are noted on the row. */
export function readTrial(row: Row, givenCondition: string | undefined): TrialResult {
  const item = textOf(row, "item") || (row.reject("item", "A value is needed.") ?? "");
  const condition = readCondition(row, givenCondition) ?? "";
  const answer = {
    truth: isExported(row) || row.has("metric") ? textOf(row, "truth") : readLetter(row, "truth"),
    options: row.list("options", { exact: isExported(row) }),
    response: textOf(row, "response"),
  };
  const result: TrialResult = {
    item,
    condition,
    clip: textOf(row, "clip") || item,
    task: textOf(row, "task") || DEFAULT_TASK,
    question: textOf(row, "question"),
    choice: readLetter(row, "choice"),
    optionProbabilities: readProbabilities(row, "option_probabilities"),
    failure: textOf(row, "failure"),
    seconds: readAmount(row, "seconds"),
    frames: readCount(row, "frames"),
    ...(isExported(row) && readDetails(row)),
    ...answer,
    ...readVerdict(row, answer),
  };
  for (const field of Object.keys(result) as (keyof TrialResult)[]) {
    if (result[field] === undefined) delete result[field];
  }
  return result;
}

function readDetails(row: Row): Partial<TrialResult> {
  return {
    promptTokens: readCount(row, "prompt_tokens"),
    replyTokens: readCount(row, "reply_tokens"),
    latencySeconds: readAmount(row, "latency_seconds"),
    frameTimes: row.list("frame_times")?.map(Number),
    backgrounds: row.list("backgrounds", { exact: true }),
  };
}

/** An empty reply is "". Null, or no field at all, means that none came. */
export function replyOf(row: Row, column: string): string | undefined {
  return textOf(row, column) ?? (typeof row.cells.get(column) === "string" ? "" : undefined);
}

function readCondition(row: Row, given: string | undefined): string | undefined {
  if (given === undefined) row.require("condition");
  const text = row.text("condition");
  if (text === undefined) return given;
  const condition = conditionName(text) ?? row.reject("condition", unknownCondition(text));
  if (given === undefined || condition === given) return condition;
  return row.reject("condition", `The row says ${quote(text)}, but the file was given as condition ${given}.`);
}

/** Tables mark "no choice" in many ways, so anything but a letter is none. */
function readLetter(row: Row, column: string): string | undefined {
  return letterIn(row.text(column));
}

function readCount(row: Row, column: string): number | undefined {
  const count = readAmount(row, column);
  return count === undefined || Number.isInteger(count) ? count : row.reject(column, `${count} is not a whole number.`);
}

function readAmount(row: Row, column: string): number | undefined {
  const amount = row.decimal(column);
  return amount !== undefined && amount < 0 ? row.reject(column, `${amount} is negative.`) : amount;
}

/** A column of structs has a null for each letter that a row lacks. */
const probabilitiesSchema = z.record(z.string().regex(/^[A-Z]$/), z.number().min(0).max(1).nullable());

function readProbabilities(row: Row, column: string): Record<string, number> | undefined {
  if (!row.has(column)) return undefined;
  const cell = row.cells.get(column);
  try {
    // Python writes a dict with single quotes.
    const value: unknown = typeof cell === "string" ? JSON.parse(cell.replaceAll("'", '"')) : cell;
    const letters = probabilitiesSchema.parse(value instanceof JsonObject ? Object.fromEntries(value.entries) : value);
    return Object.fromEntries(
      Object.entries(letters).flatMap(([letter, chance]) => (chance === null ? [] : [[letter, chance]])),
    );
  } catch {
    return row.reject(column, 'This must give letters their probabilities, such as {"A": 0.7, "B": 0.2}.');
  }
}

function readVerdict(row: Row, answer: Answer): Verdict {
  const preferred = row.has("metric") ? ["score", "correct"] : ["correct", "score"];
  const scoreColumn = preferred.find((column) => row.has(column));
  const score = scoreColumn === undefined ? undefined : readScore(row, scoreColumn);
  if (row.has("outcome")) return statedVerdict(row, score);
  if (row.has("failure") && !score) return { outcome: "failed" };
  if (score !== undefined && row.has("metric")) return { outcome: "scored", score };
  if (score !== undefined) return { outcome: score >= PASS_MARK ? "correct" : "wrong", score };

  const isScored = row.cells.has("correct") || row.cells.has("score");
  const text = isScored ? undefined : replyOf(row, "response");
  if (text === undefined) return { outcome: "failed", failure: "The file holds no result for this trial." };
  const { options = [], truth = "" } = answer;
  row.require("options", "truth");
  checkOptions(row, "options", options);
  if (options.length > 0 && !range(options.length).map(optionLetter).includes(truth)) {
    row.reject("truth", `${quote(row.text("truth") ?? "")} is not the letter of one of the ${options.length} options.`);
  }
  return row.problems.length > 0 ? { outcome: "failed" } : readOutcome({ text, finish: "stop" }, { options, truth });
}

export function readScore(row: Row, column: string): number | undefined {
  const word = TRUTH_WORDS.get(row.text(column)?.toLowerCase() ?? "");
  const score = word === undefined ? row.decimal(column) : Number(word);
  if (score === undefined) return undefined;
  if (column === "correct" && !isExported(row) && score !== 0 && score !== 1) {
    return row.reject(column, `${score} is not 1 or 0. Partial credit goes in a column called score.`);
  }
  return score >= 0 && score <= 1 ? score : row.reject(column, `${score} is not from 0 to 1.`);
}

function statedVerdict(row: Row, stated: number | undefined): Verdict {
  const text = row.text("outcome") ?? "";
  const outcome = OUTCOMES.find((name) => name === text.toLowerCase());
  const score = stated ?? Number(outcome === "correct");
  if (outcome === undefined) {
    row.reject("outcome", `${quote(text)} is not one of ${OUTCOMES.join(", ")}.`);
  } else if (outcome === "scored") {
    if (stated === undefined) row.reject("score", "The outcome scored needs a score.");
  } else if (!(row.has("metric") && outcome === "truncated") && (outcome === "correct") !== score >= PASS_MARK) {
    row.reject("outcome", `The outcome ${outcome} contradicts the score ${score}.`);
  }
  return outcome === undefined || outcome === "failed" ? { outcome: "failed" } : { outcome, score };
}
