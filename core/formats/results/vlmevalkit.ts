import { quote, quoteSome } from "../../base/wording.ts";
import { optionLetter } from "../../evaluation/item.ts";
import { recipeNamed } from "../../evaluation/recipes.ts";
import { budgetConditionName, parseBudget } from "../../protocols/budget/conditions.ts";
import { labelOf, letterIn, readIndexedTruth, splitOptions, withoutLetters } from "../datasets/fields.ts";
import { readOptionColumns } from "../datasets/own.ts";
import { stemOf } from "../source.ts";
import type { Row } from "../table/row.ts";
import { STRATUM_PREFIX } from "./columns.ts";
import type { Origin, ResultsLayout } from "./layout.ts";
import { failureCells, ONLY_CHOICES, RECIPE, replyCells, THEIR_VERDICT } from "./replies.ts";

/** `<model>_<dataset>_64frame_subs`. Both names may hold underscores, so the usual endings of a dataset's are spelt out. */
const FILE_NAME =
  /^(.+?)_((?:Video_)?[^_]+(?:_(?:MCQ|MP4|OpenEnded|Captioning|YorN|Video|VQA|v\d))?)_(?:(\d+)_?frame|([\d.]+)fps)(?:_(\w+))?$/;
const FAILED_REPLY = "Failed to obtain answer";
const STRATA = ["duration", "duration_group", "domain", "sub_category", "group_type", "group_structure", "level"];

/** Matches VLMEvalKit's prediction files, not the scores and ratings that it writes beside them. */
export function isVlmEvalKitFile(name: string): boolean {
  return /(?<!_score|_acc|_result)\.(xlsx|tsv)$/i.test(name) && FILE_NAME.test(stemOf(name));
}

export const vlmEvalKitLayout: ResultsLayout = {
  marks: ["index", "prediction"],
  translate(row: Row, origin: Origin): Row {
    const [, model, dataset, frames, fps, suffix] = FILE_NAME.exec(stemOf(row.file).replace(/_score$/, "")) ?? [];
    // These two say only that nothing special was done.
    const tag = suffix
      ?.split("_")
      .filter((word) => !["nopack", "nosubs"].includes(word))
      .join("_");
    const named = budgetConditionName(`${frames ? `${frames}f` : `${fps}fps`}${tag ? `+${tag}` : ""}`);
    const condition = origin.condition ? checkedCondition(row, origin.condition, named) : named;
    const written = row.list("candidates") ?? listedOptions(row) ?? readOptionColumns(row);
    const options = withoutLetters(written);
    const truth = readTruth(row, written, options);
    const reply = row.text("prediction");
    // MLVU gives the duration in seconds, which is not usable as a stratum.
    const strata = STRATA.filter((name) => row.has(name) && !(name === "duration" && Number(row.text(name)) >= 0));
    return row.translated(
      {
        item: "index",
        clip: "video",
        question: "question",
        ...Object.fromEntries(strata.map((name) => [STRATUM_PREFIX + name, name])),
      },
      {
        // pandas writes 7 as 7.0 when a column has a missing value.
        item: row.text("index")?.replace(/^(\d+)\.0$/, "$1"),
        ...(condition && { condition }),
        ...(origin.labelsFromName && { model, dataset }),
        task: row.text("task_type") ?? row.text("question_category") ?? row.text("dim"),
        kind: options.length > 0 ? "multiple-choice" : "open-ended",
        truth,
        options,
        ...(!truth || reply === undefined || reply.includes(FAILED_REPLY)
          ? failureCells(reply)
          : replyCells(reply, truth, options)),
        ...(!truth && { failure: unanswerable(row, options) }),
        [RECIPE]: recipeNamed(dataset),
        [THEIR_VERDICT]: row.has("score") ? Number(row.text("score")) === 1 : undefined,
      },
    );
  },
};

/** A list, or one text with a line for each. */
function listedOptions(row: Row): string[] | undefined {
  const cell = row.cells.get("options");
  return typeof cell === "string" && labelOf(cell.trim()) ? splitOptions(cell).options : row.list("options");
}

/** The user may add what the name leaves out, such as the pixels, but not contradict it. */
function checkedCondition(row: Row, given: string, named: string | undefined): string {
  const [ours, theirs] = [parseBudget(given), parseBudget(named ?? "")];
  if (ours && theirs && (ours.frames !== theirs.frames || ours.fps !== theirs.fps)) {
    row.reject("condition", `The file's name says ${named}, but it was given as ${given}.`);
  }
  return given;
}

/** Video-MME has lettered options and a letter, LongVideoBench an index, and MLVU an option's text. */
function readTruth(row: Row, written: string[], options: string[]): string | undefined {
  if (options.length === 0) return row.reject("candidates", `The row has no options. ${ONLY_CHOICES}`);
  if (options.length < 2 || options.includes("")) return undefined;
  if (row.has("correct_choice")) return readIndexedTruth(row, "correct_choice", options);
  const answer = row.text("answer") ?? "";
  const letters = options.map((_, index) => optionLetter(index));
  const byText = letters.filter((_, index) => written[index] === answer);
  const byLetter = letters.filter((letter) => letter === (letterIn(answer) ?? labelOf(answer)));
  const [truth, ...others] = row.has("candidates") && byText.length > 0 ? byText : [...byLetter, ...byText].slice(0, 1);
  return others.length === 0 ? truth : undefined;
}

/** The published MLVU has a few such rows, and they should not make the rest of the file unusable. */
function unanswerable(row: Row, options: string[]): string {
  if (options.includes("")) return `An option is empty: ${quoteSome(options)}.`;
  return `The answer ${quote(row.text("answer") ?? "")} is not exactly one of the options ${quoteSome(options)}.`;
}
