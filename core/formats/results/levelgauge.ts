import type { Problem, Warning } from "../../../protos/types.ts";
import { at, groupBy, range } from "../../base/collections.ts";
import { quote, quoteSome } from "../../base/wording.ts";
import { DEFAULT_TASK } from "../../evaluation/item.ts";
import type { TaskTotal, TrialResult } from "../../evaluation/results.ts";
import { ALONE } from "../../protocols/position/conditions.ts";
import { readOutcome } from "../../scoring/answers/outcome.ts";
import { checkOptions } from "../datasets/fields.ts";
import { levelGaugeTask, levelGaugeTruth } from "../datasets/levelgauge.ts";
import { inRowOrder, type SourceFile } from "../source.ts";
import { columnName } from "../table/grid.ts";
import { JsonObject, parseJson } from "../table/json.ts";
import type { Row } from "../table/row.ts";
import { readTable, shapeProblems, type Table } from "../table/table.ts";
import { decodeText } from "../table/text.ts";
import { unknownProvenance } from "./provenance.ts";
import { checkAgreement, type Filter, type Reading } from "./set.ts";
import { replyOf } from "./trial.ts";

/** `10-00.json` is the first of ten positions, and `10-10.json` the probe alone. */
const FILE_NAME = /(?:^|[\\/])([1-9]\d{0,2})-(\d{2,3})\.jsonl?$/i;
const PREDICTION_COLUMNS = ["id", "candidates", "answer_number", "pred"];
const FAILED_REPLY = "###failed_response";

interface PositionFile {
  file: SourceFile;
  positions: number;
  index: number;
  condition: string;
  table: Table;
}

type TaskFilter = (task: string) => boolean;

export function isLevelGaugeFile(name: string): boolean {
  return FILE_NAME.test(name);
}

/** Reads a folder of Video-LevelGauge's totals or predictions: one set for each number of positions. */
export async function readLevelGaugeResults(folder: string, files: SourceFile[], filter: Filter): Promise<Reading> {
  const read = await Promise.all(files.map(readPositionFile));
  read.sort((a, b) => a.positions - b.positions || a.index - b.index);
  const wanted: TaskFilter = (task) =>
    filter.every(([column, value]) => column !== "task" || value.split("|").map(levelGaugeTask).includes(task));
  const readings = [...groupBy(read, ({ positions }) => positions).values()].map((series): Reading => {
    const { sets, problems } = (series.some(holdsTotals) ? readTotals : readPredictions)(folder, series, wanted);
    return { sets, problems: [...seriesProblems(folder, series), ...problems] };
  });
  const unknown = filter
    .filter(([column]) => column !== "task")
    .map(([column]) => ({ file: folder, message: `There is no column ${quote(column)} to filter on, only "task".` }));
  return {
    sets: readings.flatMap(({ sets }) => sets),
    problems: [...unknown, ...readings.flatMap(({ problems }) => problems)],
  };
}

async function readPositionFile(file: SourceFile): Promise<PositionFile> {
  const [positions = 0, index = 0] = FILE_NAME.exec(file.name)?.slice(1).map(Number) ?? [];
  const condition = index === positions ? ALONE : String(index + 1);
  return { file, positions, index, condition, table: await readTable(file, PREDICTION_COLUMNS) };
}

function seriesProblems(folder: string, series: PositionFile[]): Problem[] {
  const { positions } = at(series, 0);
  const nameOf = (index: number): string => `${positions}-${String(index).padStart(2, "0")}.json`;
  const gaps = range(positions + 1).flatMap((index) => {
    const count = series.filter((file) => file.index === index).length;
    const role = index === positions ? "the probe alone" : `position ${index + 1}`;
    const fault = count === 0 ? "is missing" : `is there ${count} times`;
    return count === 1 ? [] : [{ file: folder, message: `${nameOf(index)} (${role}) ${fault}.` }];
  });
  const message = `The files of ${positions} positions run from ${nameOf(0)} to ${nameOf(positions)}.`;
  return [
    ...gaps,
    ...series.filter(({ index }) => index > positions).map(({ file }) => ({ file: file.name, message })),
  ];
}

function holdsTotals({ table: { rows, columns, problems } }: PositionFile): boolean {
  const cells = rows.length === 1 && problems.length === 0 ? [...at(rows, 0).cells.values()] : [];
  return !columns.has("pred") && cells.some((cell) => cell instanceof JsonObject);
}

function readPredictions(folder: string, series: PositionFile[], wanted: TaskFilter): Reading {
  const misshapen = series.map(({ file, table }) => shapeProblems(file, table, PREDICTION_COLUMNS));
  const trials = series
    .filter((_, index) => at(misshapen, index).length === 0)
    .flatMap(({ table, condition }) => table.rows.map((row) => ({ row, result: readPrediction(row, condition) })));
  checkAgreement(trials, ["task"]);
  const results = trials.map(({ result }) => result).filter(({ task }) => wanted(task));
  return {
    sets:
      results.length > 0 ? [{ kind: "trials", results, provenance: unknownProvenance([folder]), warnings: [] }] : [],
    problems: series.flatMap(({ table }, index) =>
      inRowOrder([...at(misshapen, index), ...table.problems, ...table.rows.flatMap((row) => row.problems)]),
    ),
  };
}

function readPrediction(row: Row, condition: string): TrialResult {
  row.require("id");
  const item = row.text("id") ?? "";
  const options = row.list("candidates") ?? [];
  checkOptions(row, "candidates", options);
  const truth = (options.length > 0 && levelGaugeTruth(row, options, "answer")) || "";
  // The files do not name the video, so each item is its own clip.
  const trial = {
    item,
    condition,
    clip: item,
    task: levelGaugeTask(row.text("task_name") ?? DEFAULT_TASK),
    truth,
    options,
  };
  const response = replyOf(row, "pred");
  if (response === undefined || response === FAILED_REPLY || row.problems.length > 0) {
    return { ...trial, outcome: "failed", failure: "The file records that no reply came." };
  }
  return { ...trial, response, ...readOutcome({ text: response, finish: "stop" }, { options, truth }) };
}

function readTotals(folder: string, series: PositionFile[], wanted: TaskFilter): Reading {
  const problems: Problem[] = [];
  const totalsByFile = series.map((file) => totalsIn(file, problems));
  const byTask = groupBy(totalsByFile.flat(), ({ task }) => task);
  if (problems.length === 0) {
    for (const [index, totals] of totalsByFile.entries()) {
      const uneven = [...byTask.keys()].filter((task) => totals.filter((total) => total.task === task).length !== 1);
      const message = `Every file must count each task once, and this one does not: ${quoteSome(uneven)}.`;
      if (uneven.length > 0) problems.push({ file: at(series, index).file.name, message });
    }
  }
  const totals = totalsByFile.flat().filter(({ task }) => wanted(task));
  const set = {
    kind: "totals" as const,
    totals,
    provenance: unknownProvenance([folder]),
    warnings: unevenCounts(totals),
  };
  return { sets: totals.length > 0 ? [set] : [], problems };
}

function totalsIn(position: PositionFile, problems: Problem[]): TaskTotal[] {
  const { file, condition, table } = position;
  // Parsed again, since the table has folded the case of the tasks' names.
  const document = holdsTotals(position) && parseJson(decodeText(file.bytes));
  if (!(document instanceof JsonObject)) {
    const message = "The files beside this one hold totals by task, and this one does not.";
    problems.push(table.problems[0] ?? { file: file.name, message });
    return [];
  }
  return document.entries.flatMap(([name, counts]) => {
    if (!(counts instanceof JsonObject)) return [];
    const [correct, wrong] = ["yes_count", "no_count"].map((field) => countOf(counts, field));
    if (correct === undefined || wrong === undefined) {
      problems.push({ file: file.name, message: `${quote(name)} needs yes_count and no_count, as whole numbers.` });
      return [];
    }
    return correct + wrong > 0
      ? [{ condition, task: levelGaugeTask(name.trim()), correct, items: correct + wrong }]
      : [];
  });
}

function countOf(counts: JsonObject, field: string): number | undefined {
  const value = counts.entries.find(([key]) => columnName(key) === field)?.[1];
  return /^\d{1,9}$/.test(String(value).trim()) ? Number(value) : undefined;
}

function unevenCounts(totals: TaskTotal[]): Warning[] {
  const uneven = [...groupBy(totals, ({ task }) => task)]
    .filter(([, group]) => new Set(group.map(({ items }) => items)).size > 1)
    .map(([task]) => task);
  if (uneven.length === 0) return [];
  const message = `The files count different numbers of items for ${quoteSome(uneven)}, so the positions are not compared on the same questions.`;
  return [{ reason: "UNEVEN_TOTALS", message }];
}
