import type { ColumnMapping, Problem, UnknownTable, Warning } from "../../../protos/types.ts";
import { MAX_ITEMS } from "../../base/limits.ts";
import { counted } from "../../base/wording.ts";
import type { Item } from "../../evaluation/item.ts";
import type { SourceFile, SourceFolder } from "../source.ts";
import { strataOf } from "../strata.ts";
import type { SubtitleSource } from "../subtitles.ts";
import { readTable, shapeProblems, type Table } from "../table/table.ts";
import { avsdFormat } from "./avsd.ts";
import type { DatasetFormat, Elsewhere } from "./format.ts";
import { levelGaugeFormat } from "./levelgauge.ts";
import { longVideoBenchFormat } from "./longvideobench.ts";
import { lvBenchFormat } from "./lvbench.ts";
import { ANSWER_COLUMNS, mappedFormat, suggestMapping, USUAL_COLUMNS } from "./mapped.ts";
import { mlvuFormat, mlvuHubFormat } from "./mlvu.ts";
import { mvBenchFormat } from "./mvbench.ts";
import { nextQaFormat } from "./next-qa.ts";
import { ownFormat } from "./own.ts";
import { tempCompassFormats } from "./tempcompass.ts";
import { videoMmeFormat, videoMmeV2Format } from "./video-mme.ts";
import { videoMmmuFormat } from "./video-mmmu.ts";
import { vsiBenchFormat } from "./vsi-bench.ts";

/** The first wins a tie. */
const FORMATS: DatasetFormat[] = [
  ownFormat,
  levelGaugeFormat,
  videoMmeFormat,
  videoMmeV2Format,
  mlvuFormat,
  longVideoBenchFormat,
  avsdFormat,
  mlvuHubFormat,
  lvBenchFormat,
  nextQaFormat,
  videoMmmuFormat,
  vsiBenchFormat,
  ...tempCompassFormats,
  mvBenchFormat,
];
const HEADER_COLUMNS = [...FORMATS.flatMap(({ required }) => required), ...USUAL_COLUMNS];
/** What test sets put in place of the answer. */
const HIDDEN = /^(n\/?a|nan|-1|hidden|\?)$/i;

/** A row of a dataset. With problems, its item is only what could be read, and serves only to filter it. */
export interface Entry {
  file: string;
  item?: Item;
  problems: Problem[];
  published?: boolean;
  /** The row has no answer, so its item's `truth` is empty. */
  isHidden?: boolean;
  elsewhere?: Elsewhere;
  fps?: string;
  subtitles?: SubtitleSource;
}

export interface Entries {
  entries: Entry[];
  /** Problems with entire files, which filtering or skipping rows cannot avoid. */
  problems: Problem[];
  warnings: Warning[];
  unknownTable?: UnknownTable;
}

export async function readEntries(source: SourceFile | SourceFolder, columns?: ColumnMapping): Promise<Entries> {
  const files = "files" in source ? source.files.toSorted((a, b) => (a.name < b.name ? -1 : 1)) : [source];
  if (files.length === 0) return refusal([{ file: source.name, message: "The folder holds no tables." }]);
  const parts: Entries[] = [];
  let room = MAX_ITEMS;
  for (const file of files) {
    const part = await readFile(file, room, columns && mappedFormat(columns));
    room -= part.entries.length;
    parts.push(part);
  }
  return {
    entries: parts.flatMap(({ entries }) => entries),
    problems: parts.flatMap(({ problems }) => problems),
    warnings: parts.flatMap(({ warnings }) => warnings),
    unknownTable: parts[0]?.unknownTable,
  };
}

async function readFile(file: SourceFile, room: number, mapped?: DatasetFormat): Promise<Entries> {
  const table = await readTable(file, [...(mapped?.required ?? []), ...HEADER_COLUMNS]);
  if (table.rows.length > room) {
    return refusal([{ file: file.name, message: `A dataset may hold at most ${counted(MAX_ITEMS, "item")}.` }]);
  }
  const format = mapped ?? formatOf(table);
  const { published, answerColumn = "answer", optional = [] } = format;
  // A benchmark's test set may lack its answers.
  const lacksAnswers =
    published &&
    format.required.includes(answerColumn) &&
    ![answerColumn, ...ANSWER_COLUMNS].some((name) => table.columns.has(name));
  const required = format.required.filter((column) => !(lacksAnswers && column === answerColumn));
  const misshapen = shapeProblems(file, table, required);
  if (misshapen.length > 0 || table.rows.length === 0) {
    const advice = mapped || table.rows.length === 0 ? undefined : suggestMapping(file.name, table);
    return {
      ...refusal([...misshapen, ...(advice ? [advice.problem] : []), ...table.problems]),
      unknownTable: advice?.unknownTable,
    };
  }

  const strata = format.strata?.(table) ?? [];
  const origin = { file: file.name, published };
  const read = table.rows.map((row, index): Entry => {
    row.require(...required.filter((column) => !optional.includes(column)));
    const item = { ...format.read(row, index + 1), ...strataOf(row, strata) };
    const answer = String(row.cells.get(answerColumn) ?? "").trim();
    // An answer that names an option is real. So is "Na" to an open question.
    const isUnread = item.options.length > 0 ? !item.truth && HIDDEN.test(answer) : /^N\/?A$/.test(answer);
    const isHidden = lacksAnswers || isUnread;
    if (isHidden) row.accept(answerColumn);
    const sources = { elsewhere: format.elsewhere?.(row), fps: format.fps?.(row), subtitles: format.subtitles?.(row) };
    return { ...origin, ...sources, isHidden, item: isHidden ? { ...item, truth: "" } : item, problems: row.problems };
  });
  // In a published file, an empty record is a question that was lost.
  const lost = format.published
    ? table.emptyRecords.map((row) => ({ file: file.name, row, message: "It is empty." }))
    : [];
  const broken = [...table.problems, ...lost].map((problem): Entry => ({ ...origin, problems: [problem] }));
  const rowOf = ({ item, problems }: Entry): number => item?.row ?? problems[0]?.row ?? 0;
  return {
    entries: [...read, ...broken].sort((a, b) => rowOf(a) - rowOf(b)),
    problems: [],
    warnings: format.warnings?.(table) ?? [],
  };
}

function refusal(problems: Problem[]): Entries {
  return { entries: [], problems, warnings: [] };
}

function formatOf(table: Table): DatasetFormat {
  const { columns } = table;
  const share = ({ required }: DatasetFormat): number =>
    required.filter((column) => columns.has(column)).length / required.length;
  return FORMATS.filter(({ excludes }) => !excludes?.(table)).reduce((best, format) =>
    share(format) > share(best) ? format : best,
  );
}
