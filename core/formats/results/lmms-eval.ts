import { letterIn, withoutLetters } from "../datasets/fields.ts";
import { paddedOptions } from "../datasets/longvideobench.ts";
import { labelledOptions } from "../datasets/video-mme.ts";
import { stemOf } from "../source.ts";
import type { Row } from "../table/row.ts";
import { STRATUM_PREFIX } from "./columns.ts";
import type { Origin, ResultsLayout } from "./layout.ts";
import { failureCells, ONLY_CHOICES, replyCells, THEIR_VERDICT } from "./replies.ts";
import { replyOf } from "./trial.ts";

const FILE_NAME = /_samples_(.+)$/;
const FAILED_REPLY = "[LMMS_EVAL_REQUEST_FAILED";
const STRATA = ["duration", "duration_group", "domain", "category", "sub_category", "group_type", "level"];

export function isLmmsEvalFile(name: string): boolean {
  return FILE_NAME.test(stemOf(name));
}

/** What lmms-eval writes with --log_samples. */
export const lmmsEvalLayout: ResultsLayout = {
  marks: ["doc_id", "filtered_resps"],
  translate(row: Row, { labelsFromName }: Origin): Row {
    // Each task names its own metric. Older files also hold the dataset's row.
    const metric = [...row.cells.keys()]
      .map((column) => (column === "doc" ? undefined : row.part(column)))
      .find((part) => part?.has("answer"));
    const doc = row.part("doc");
    const fact = (...names: string[]): string | undefined =>
      names.map((name) => metric?.text(name) ?? doc?.text(name)).find((value) => value !== undefined);
    const truth = letterIn(fact("answer")) ?? letterIn(row.text("target"));
    if (!truth) row.reject("target", `This is not an option's letter. ${ONLY_CHOICES}`);
    // MLVU's question_id is the question's text, and repeats. Video-MME's is the video's number and the question's.
    const [numbered, videoNumber] = /^(\d+)-\d+$/.exec(fact("question_id") ?? "") ?? [];
    const options = doc ? optionsOf(doc) : [];
    const reply = readReply(row);
    const theirChoice = metric && ["pred_answer", "parsed_pred"].find((name) => metric.cells.has(name));
    return row.translated(
      { item: "doc_id", truth: "target" },
      {
        item: numbered ?? row.text("doc_id"),
        clip: videoNumber ?? fact("videoid", "video_id", "video_name") ?? /^(.+)_\d+$/.exec(fact("id") ?? "")?.[1],
        task: fact("task_category", "task_type", "question_category"),
        dataset: labelsFromName ? FILE_NAME.exec(stemOf(row.file))?.[1] : undefined,
        kind: truth ? "multiple-choice" : "open-ended",
        truth,
        options: options.length > 0 ? options : undefined,
        ...Object.fromEntries(STRATA.flatMap((name) => (fact(name) ? [[STRATUM_PREFIX + name, fact(name)]] : []))),
        ...(!truth || reply === undefined || reply.startsWith(FAILED_REPLY)
          ? failureCells(reply)
          : replyCells(reply, truth, options)),
        [THEIR_VERDICT]: theirChoice && letterIn(metric?.text(theirChoice)) === truth,
      },
    );
  },
};

/** A text or, in older files, a list of one. */
function readReply(row: Row): string | undefined {
  const cell = row.cells.get("filtered_resps");
  if (!Array.isArray(cell)) return replyOf(row, "filtered_resps");
  const [reply, ...more] = cell.flat();
  if (more.length > 0) row.reject("filtered_resps", "This holds several replies or likelihoods, and not one reply.");
  return typeof reply === "string" ? reply.trim() : undefined;
}

function optionsOf(doc: Row): string[] {
  return doc.has("options")
    ? labelledOptions(doc, "options")
    : withoutLetters(doc.list("candidates") ?? paddedOptions(doc));
}
