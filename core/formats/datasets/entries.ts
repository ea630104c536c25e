import type { Problem, Warning } from "../../../protos/types.ts";
import { MAX_ITEMS } from "../../base/limits.ts";
import { counted } from "../../base/wording.ts";
import type { Item } from "../../evaluation/item.ts";
import type { SourceFile, SourceFolder } from "../source.ts";
import { strataOf } from "../strata.ts";
import { readTable, shapeProblems } from "../table/table.ts";
import { avsdFormat } from "./avsd.ts";
import type { DatasetFormat } from "./format.ts";
import { levelGaugeFormat } from "./levelgauge.ts";
import { longVideoBenchFormat } from "./longvideobench.ts";
import { mlvuFormat } from "./mlvu.ts";
import { ownFormat } from "./own.ts";
import { videoMmeFormat, videoMmeV2Format } from "./video-mme.ts";

/** The first wins a tie. */
const FORMATS: DatasetFormat[] = [
  ownFormat,
  levelGaugeFormat,
  videoMmeFormat,
  videoMmeV2Format,
  mlvuFormat,
  longVideoBenchFormat,
  avsdFormat,
];
const HEADER_COLUMNS = FORMATS.flatMap(({ required }) => required);

/** A row of a dataset. With problems, its item is only what could be read, and serves only to filter it. */
export interface Entry {
  file: string;
  item?: Item;
  problems: Problem[];
  published?: boolean;
}

interface Entries {
  entries: Entry[];
  /** Problems with entire files, which filtering or skipping rows cannot avoid. */
  problems: Problem[];
  warnings: Warning[];
}

export async function readEntries(source: SourceFile | SourceFolder): Promise<Entries> {
  const files = "files" in source ? source.files.toSorted((a, b) => (a.name < b.name ? -1 : 1)) : [source];
  if (files.length === 0) return refusal([{ file: source.name, message: "The folder holds no tables." }]);
  const parts: Entries[] = [];
  let room = MAX_ITEMS;
  for (const file of files) {
    const part = await readFile(file, room);
    room -= part.entries.length;
    parts.push(part);
  }
  return {
    entries: parts.flatMap(({ entries }) => entries),
    problems: parts.flatMap(({ problems }) => problems),
    warnings: parts.flatMap(({ warnings }) => warnings),
  };
}

async function readFile(file: SourceFile, room: number): Promise<Entries> {
  const table = await readTable(file, HEADER_COLUMNS);
  if (table.rows.length > room) {
    return refusal([{ file: file.name, message: `A dataset may hold at most ${counted(MAX_ITEMS, "item")}.` }]);
  }
  const format = formatOf(table.columns);
  const misshapen = shapeProblems(file, table, format.required);
  if (misshapen.length > 0 || table.rows.length === 0) return refusal([...misshapen, ...table.problems]);

  const strata = format.strata?.(table) ?? [];
  const origin = { file: file.name, published: format.published };
  const read = table.rows.map((row, index): Entry => {
    row.require(...format.required);
    return { ...origin, item: { ...format.read(row, index + 1), ...strataOf(row, strata) }, problems: row.problems };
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

function formatOf(columns: Set<string>): DatasetFormat {
  const share = ({ required }: DatasetFormat): number =>
    required.filter((column) => columns.has(column)).length / required.length;
  return FORMATS.reduce((best, format) => (share(format) > share(best) ? format : best));
}
