import type { Warning } from "../../../protos/types.ts";
import { groupBy } from "../../base/collections.ts";
import { printable, quote, quoteSome } from "../../base/wording.ts";
import { DEFAULT_TASK, type Item, optionLetter } from "../../evaluation/item.ts";
import { stemOf } from "../source.ts";
import type { Row } from "../table/row.ts";
import type { Table } from "../table/table.ts";
import { checkOptions, checkTexts, readName, readReference, readVideo } from "./fields.ts";
import type { DatasetFormat } from "./format.ts";

/** Each task's file, and the folder of its videos, share this name. */
const PARTS = new Map([
  ["plotQA", "1_plotQA"],
  ["findNeedle", "2_needle"],
  ["ego", "3_ego"],
  ["count", "4_count"],
  ["order", "5_order"],
  ["anomaly_reco", "6_anomaly_reco"],
  ["topic_reasoning", "7_topic_reasoning"],
  ["subPlot", "8_sub_scene"],
  ["summary", "9_summary"],
]);
const OPEN_TASKS = ["subPlot", "summary"];

/** MLVU gives seconds, which no filter or breakdown could use. */
const DURATIONS = [
  { name: "short", under: 180 },
  { name: "medium", under: 900 },
  { name: "long", under: Number.POSITIVE_INFINITY },
];

export const mlvuFormat: DatasetFormat = {
  required: ["video", "question", "answer", "question_type"],
  published: true,
  warnings: repeatedQuestions,
  read(row: Row, place: number): Item {
    const task = readName(row, "question_type") ?? DEFAULT_TASK;
    const stem = stemOf(row.file);
    const part = /^\d_\w+$/.test(stem) ? stem : (PARTS.get(task) ?? stem);
    const question = row.text("question") ?? "";
    const options = row.list("candidates") ?? [];
    const isOpen = options.length === 0 && OPEN_TASKS.includes(task);
    if (!isOpen) checkOptions(row, "candidates", options);
    checkTexts(row, "question", [question, ...options]);
    const seconds = row.decimal("duration");
    const duration = seconds === undefined ? undefined : DURATIONS.find(({ under }) => seconds < under)?.name;
    return {
      // The rows have no id.
      id: `${part}-${place}`,
      row: row.number,
      clip: { video: `${part}/${readVideo(row, "video")}` },
      question,
      options,
      truth: isOpen ? readReference(row, "answer") : (readTextTruth(row, options) ?? ""),
      task,
      ...(duration && { strata: { duration } }),
    };
  },
};

/** The answer is an option's text, even where it looks like a letter or an index. */
function readTextTruth(row: Row, options: string[]): string | undefined {
  const answer = row.text("answer") ?? "";
  const [first, ...others] = options.flatMap((option, index) => (option === answer ? [optionLetter(index)] : []));
  if (first === undefined) {
    return row.reject("answer", `${quote(answer)} is not among the options: ${quoteSome(options)}.`);
  }
  return others.length === 0
    ? first
    : row.reject("answer", `${quote(answer)} is both option ${first} and ${others[0]}.`);
}

function repeatedQuestions({ rows }: Table): Warning[] {
  const groups = groupBy(rows, (row) =>
    JSON.stringify([row.text("video"), row.text("question"), row.list("candidates")]),
  );
  const repeated = [...groups.values()].filter((group) => group.length > 1);
  if (repeated.length === 0) return [];
  const named = repeated.map((group) => group.map(({ number }) => number).join(" and ")).join("; ");
  const message = `${printable(rows[0]?.file ?? "")} asks the same of the same video in rows ${named}. Each row counts.`;
  return [{ reason: "REPEATED_QUESTIONS", message }];
}
