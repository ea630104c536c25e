// A user's review decisions on candidates, and the dataset that results.
import type { ProbeCandidate, ProbeDecision, ReviewProbeCandidateRequest } from "../../../../protos/types.ts";
import { FramegaugeError, refuseProblems } from "../../../base/errors.ts";
import { quote } from "../../../base/wording.ts";
import { optionLetter } from "../../../evaluation/item.ts";
import { checkOptions, checkTexts, letterIn } from "../../../formats/datasets/fields.ts";
import { Row } from "../../../formats/table/row.ts";
import { writeTable } from "../../../formats/table-writer.ts";

export type Wording = Pick<ProbeCandidate, "question" | "options" | "answer">;

/** A candidate as the models left it. */
export type Written = Omit<ProbeCandidate, "decision" | "labelSource">;

export interface Review {
  decision: ProbeDecision;
  /** The user's wording, which replaces the models' wording. */
  wording: Wording | null;
}

export interface Reviewed extends Review {
  written: Written;
}

export function toCandidate({ written, decision, wording }: Reviewed): ProbeCandidate {
  return { ...written, ...wording, decision, labelSource: decision === "pending" ? "model-labelled" : "user-reviewed" };
}

export function isSameWording(a: Wording, b: Wording): boolean {
  const texts = ({ question, options, answer }: Wording): string =>
    JSON.stringify([question, options, answer]).normalize();
  return texts(a) === texts(b);
}

/** Accepting an edited candidate leaves it edited, and an edit that restores the models' words accepts them. */
export function decide({ written, wording: earlier }: Reviewed, decision: ProbeDecision, edit?: Wording): Review {
  if (decision === "pending") return { decision, wording: null };
  if (decision === "reject") return { decision, wording: earlier };
  const wording = edit ?? earlier;
  return wording && !isSameWording(wording, written)
    ? { decision: "edit", wording }
    : { decision: "accept", wording: null };
}

/** Notes on the row whatever would keep this wording out of a dataset. Returns it with a plain letter as its answer. */
export function checkWording(row: Row, { question, options, answer }: Wording, wasOpenEnded: boolean): Wording {
  if (question === "") row.reject("question", "A value is needed.");
  if (answer === "") row.reject("answer", "A value is needed.");
  checkTexts(row, "question", [question, ...options, answer]);
  if (wasOpenEnded) {
    if (options.length > 0) row.reject("options", "This question is open-ended, and takes no options.");
    if (letterIn(answer)) row.reject("answer", "This question is open-ended, so its answer is text and not a letter.");
    return { question, options, answer };
  }
  checkOptions(row, "options", options);
  const repeated = options.find((option, index) => options.indexOf(option) < index);
  if (repeated) row.reject("options", `${quote(repeated)} is offered twice.`);
  const letters = options.map((_, index) => optionLetter(index));
  const letter = letterIn(answer) ?? "";
  if (!letters.includes(letter))
    row.reject("answer", `${quote(answer)} is not the letter of an option: ${letters.join(", ")}.`);
  return { question, options, answer: letter };
}

export function reviewOne(
  current: Reviewed,
  { decision, question, options, answer }: ReviewProbeCandidateRequest,
): Review {
  const hasText = question !== undefined || options.length > 0 || answer !== undefined;
  if (hasText !== (decision === "edit")) {
    const message = 'The decision "edit", and no other, comes with a question, options or an answer.';
    throw new FramegaugeError("invalid", "REVIEW_INVALID", message);
  }
  if (!hasText) return decide(current, decision);
  const shown = toCandidate(current);
  const edit = {
    question: (question ?? shown.question).trim(),
    options: (options.length > 0 ? options : shown.options).map((option) => option.trim()),
    answer: (answer ?? shown.answer).trim(),
  };
  const row = new Row("", 0, new Map(), "record");
  const checked = checkWording(row, edit, shown.options.length === 0);
  refuseProblems(
    "REVIEW_INVALID",
    "the edit",
    row.problems.map(({ field, message }) => ({ field, message })),
  );
  return decide(current, decision, checked);
}

/** As JSON Lines, in framegauge's own format. */
export function writeDataset(candidates: ProbeCandidate[], reviewedOnly = false): Promise<Uint8Array> {
  const kept = candidates.filter(({ decision }) => decision !== "reject" && !(reviewedOnly && decision === "pending"));
  if (kept.length === 0) {
    const message = `The build has no candidate that is ${reviewedOnly ? "accepted or edited" : "not rejected"}, so there is no dataset.`;
    throw new FramegaugeError("precondition", "NO_CANDIDATES", message);
  }
  const rows = kept.map(({ options, answer, labelSource, ...candidate }) => ({
    ...candidate,
    options: options.length > 0 ? options : undefined,
    // A bare letter would be ambiguous where an option is itself a letter.
    answer: options.some(letterIn) ? `(${answer})` : answer,
    label_source: labelSource,
  }));
  const columns = ["id", "video", "start", "end", "task", "question", "options", "answer", "label_source"];
  return writeTable({ name: "items", columns, rows }, "jsonl");
}
