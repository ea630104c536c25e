import type { Warning } from "../../../protos/types.ts";
import { groupBy } from "../../base/collections.ts";
import { printable } from "../../base/wording.ts";
import { DEFAULT_TASK, type Item } from "../../evaluation/item.ts";
import { stemOf } from "../source.ts";
import type { Row } from "../table/row.ts";
import type { Table } from "../table/table.ts";
import {
  checkOptions,
  checkTexts,
  choicesOf,
  readLetterTruth,
  readName,
  readReference,
  readTextTruth,
  readVideo,
  splitOptions,
} from "./fields.ts";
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
  // LVBench lists several types.
  excludes: ({ rows }) => rows.some(({ cells }) => Array.isArray(cells.get("question_type"))),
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

/** As lmms-eval loads it: the options are in the question too, and the videos share one folder. */
export const mlvuHubFormat: DatasetFormat = {
  required: ["video_name", "question", "candidates", "answer", "task_type"],
  published: true,
  read(row: Row, place: number): Item {
    const options = row.list("candidates") ?? [];
    return {
      id: readName(row, "question_id") ?? String(place),
      clip: { video: readVideo(row, "video_name") },
      ...choicesOf(row, "candidates", options, splitOptions(row.text("question") ?? "").question),
      truth: readLetterTruth(row, options) ?? "",
      task: readName(row, "task_type") ?? DEFAULT_TASK,
    };
  },
};
