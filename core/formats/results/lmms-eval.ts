import { posix } from "node:path";
import { optionLetter } from "../../evaluation/item.ts";
import { recipeNamed } from "../../evaluation/recipes.ts";
import { labelOf, letterIn, splitOptions, withoutLetters } from "../datasets/fields.ts";
import { paddedOptions } from "../datasets/longvideobench.ts";
import { labelledOptions } from "../datasets/video-mme.ts";
import { stemOf } from "../source.ts";
import type { Row } from "../table/row.ts";
import { STRATUM_PREFIX } from "./columns.ts";
import type { Origin, ResultsLayout } from "./layout.ts";
import { failureCells, ONLY_CHOICES, RECIPE, replyCells, THEIR_VERDICT } from "./replies.ts";
import { replyOf } from "./trial.ts";

const FILE_NAME = /_samples_(.+)$/;
const FAILED_REPLY = "[LMMS_EVAL_REQUEST_FAILED";
const STRATA = ["duration", "duration_group", "domain", "category", "sub_category", "group_type", "level"];
/** Each task names its own metric, and the fields in it. */
const TRUTH_FIELDS = ["gt_answer", "answer", "answer_id", "ground_truth"];
const CHOICE_FIELDS = ["parsed_pred", "pred_answer"];
const MARK_FIELDS = ["score", "rating", "correct", "accuracy"];
const MARK_COLUMN = /^(exact_match|accuracy|acc|\w+_(score|acc|accuracy))$/;
/** In other tasks a number may be an option's text, or the answer to an open question. */
const COUNTS_FROM_0 = /^(egoschema|nextqa|perceptiontest|longvideobench)/;

export function isLmmsEvalFile(name: string): boolean {
  return FILE_NAME.test(stemOf(name));
}

/** What lmms-eval writes with --log_samples. */
export const lmmsEvalLayout: ResultsLayout = {
  marks: ["doc_id", "filtered_resps"],
  translate(row: Row, { labelsFromName, isInSubfolder }: Origin): Row {
    const taskName = FILE_NAME.exec(stemOf(row.file))?.[1];
    const named = taskName ?? stemOf(row.file);
    // Older files also hold the dataset's row.
    const doc = row.part("doc");
    const metric = [...row.cells.keys()]
      .map((column) => (column === "doc" ? undefined : row.part(column)))
      .find((part) => TRUTH_FIELDS.some((name) => part?.has(name)));
    const fact = (...names: string[]): string | undefined =>
      names.map((name) => textIn(metric, name) ?? textIn(doc, name)).find((value) => value !== undefined);
    const found = optionsOf(row, doc);
    const truth = readTruth(row, metric, found, COUNTS_FROM_0.test(named));
    // A prompt may list its options in a way that was only partly read.
    const options = found.some((_, index) => optionLetter(index) === truth) ? found : [];
    if (!truth) row.reject("target", `This is not an option's letter. ${ONLY_CHOICES}`);
    // MLVU's question_id is the question's text, and repeats. Video-MME's is the video's number and the question's.
    const [numbered, videoNumber] = /^(\d+)-\d+$/.exec(fact("question_id") ?? "") ?? [];
    // MVBench has a log for each task. LongVideoBench's ids are a video's, with a number.
    const subtask = /^mvbench_(.+)/.exec(named)?.[1];
    const ofId = fact("duration_group") ? fact("id")?.replace(/_\d+$/, "") : fact("subdomain") && fact("id");
    const reply = readReply(row);
    const strata = [...STRATA, "group_structure"].filter((name) => fact(name));
    return row.translated(
      { item: "doc_id", truth: "target" },
      {
        item: numbered ?? (subtask ? `${subtask}-${Number(row.text("doc_id")) + 1}` : row.text("doc_id")),
        clip: videoNumber ?? fact("videoid", "video_id", "video_name", "scene_name", "video") ?? ofId,
        task: subtask ?? fact("task_category", "task_type", "question_category", "dim", "subdomain", "question_type"),
        dataset: labelsFromName ? (subtask ? "mvbench" : taskName) : undefined,
        ...(isInSubfolder && { model: modelOf(row.file) }),
        kind: truth ? "multiple-choice" : "open-ended",
        truth,
        options: options.length > 0 ? options : undefined,
        ...Object.fromEntries(strata.map((name) => [STRATUM_PREFIX + name, fact(name)])),
        ...(!truth || reply === undefined || reply.startsWith(FAILED_REPLY)
          ? failureCells(reply)
          : replyCells(reply, truth, options)),
        [THEIR_VERDICT]: theirVerdict(row, metric, truth),
        [RECIPE]: recipeNamed(named),
      },
    );
  },
};

/** Older versions start a folder's name with the time of the run. */
function modelOf(file: string): string {
  return posix
    .basename(posix.dirname(file))
    .replace(/^\d{4,8}_\d{4,6}_/, "")
    .replaceAll("__", "/");
}

function textIn(part: Row | undefined, name: string): string | undefined {
  return typeof part?.cells.get(name) === "object" ? undefined : part?.text(name);
}

/** `target` may be a letter, an index, or the answer's text, which can look like either. */
function readTruth(row: Row, metric: Row | undefined, options: string[], isIndex: boolean): string | undefined {
  const stated = TRUTH_FIELDS.map((name) => textIn(metric, name)).find((text) => text !== undefined);
  const target = textIn(row, "target") ?? "";
  const capital = (text = ""): string | undefined => (/^\(?[A-Z][.)]?$/.test(text) ? letterIn(text) : labelOf(text));
  // In a task that is not known, a digit may as well count the options.
  const mayCount = /^\d$/.test(target) && Number(target) < options.length && options[Number(target)] !== target;
  const byText = !mayCount && options.filter((option) => option === target).length === 1 && options.indexOf(target);
  const index = isIndex && /^\d$/.test(target) ? Number(target) : byText;
  return (
    capital(stated) ??
    (isIndex ? undefined : capital(target)) ??
    (index === false ? capital(target) : optionLetter(index))
  );
}

function theirVerdict(row: Row, metric: Row | undefined, truth: string | undefined): boolean | undefined {
  const marks = [
    ...MARK_FIELDS.map((name) => metric?.cells.get(name)),
    ...[...row.cells].flatMap(([column, cell]) => (MARK_COLUMN.test(column) ? [cell] : [])),
  ];
  const mark = marks.find((cell) => typeof cell === "number" || typeof cell === "boolean");
  if (mark !== undefined) return Number(mark) === 1;
  const [choice, index] = [CHOICE_FIELDS.find((name) => metric?.cells.has(name)), metric?.cells.get("pred")];
  if (typeof index === "number") return optionLetter(index) === truth;
  return choice === undefined ? undefined : letterIn(textIn(metric, choice)) === truth;
}

/** A text or, in older files, a list of one. */
function readReply(row: Row): string | undefined {
  const cell = row.cells.get("filtered_resps");
  if (!Array.isArray(cell)) return replyOf(row, "filtered_resps");
  const [reply, ...more] = cell.flat();
  if (more.length > 0) row.reject("filtered_resps", "This holds several replies or likelihoods, and not one reply.");
  return typeof reply === "string" ? reply.trim() : undefined;
}

/** From the dataset's row, or else from the prompt. */
function optionsOf(row: Row, doc: Row | undefined): string[] {
  const isText = typeof doc?.cells.get("options") === "string";
  const listed =
    doc &&
    (isText
      ? labelledOptions(doc, "options")
      : (doc.list("options") ?? doc.list("candidates") ?? doc.list("option") ?? paddedOptions(doc)));
  return listed?.length
    ? withoutLetters(listed)
    : splitOptions(textIn(row, "input") ?? textIn(doc, "question") ?? "", true).options;
}
