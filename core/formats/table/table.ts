import type { Problem } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { quote, quoteSome } from "../../base/wording.ts";
import { fileProblem, type SourceFile, UnreadableFile } from "../source.ts";
import { columnName, type GridLine, isBlank } from "./grid.ts";
import { JsonObject, type JsonRecord, jsonRecords, membersOf } from "./json.ts";
import { Row } from "./row.ts";
import { checkCells, checkRecordLines, packedFormatOf, TableMeter } from "./size.ts";
import { decodeText, LINE_BREAK } from "./text.ts";

export interface Table {
  /** As `columnName` spells them. */
  columns: Set<string>;
  rows: Row[];
  /** The numbers of the JSON or Parquet rows that hold nothing. */
  emptyRecords: number[];
  /** What is wrong with the file, or with rows that could not be split into cells. */
  problems: Problem[];
}

/**
 * Reads JSON, JSON Lines, CSV, TSV, xlsx or Parquet, and never throws. `known` names the columns that distinguish a
 * header from a title above it, the most distinctive first.
 */
export async function readTable(file: SourceFile, known: readonly string[]): Promise<Table> {
  try {
    const packed = packedFormatOf(file.bytes);
    if (packed) {
      const { parquetRecords, xlsxLines } = await import("./binary.ts");
      if (packed === "parquet") return fromRecords(file.name, await parquetRecords(file.bytes), []);
      return fromGrid(file.name, await xlsxLines(file.bytes, known));
    }
    if (Buffer.from(file.bytes.subarray(0, 4)).toString("hex") === "d0cf11e0") {
      throw new UnreadableFile("This is an xls workbook, or one with a password. Save it as plain xlsx or as CSV.");
    }
    checkRecordLines(file.bytes);
    const text = decodeText(file.bytes);
    refuseGarbled(file, text);
    if (text.trim() === "") throw new UnreadableFile("The file is empty.");
    if (/^\s*(\{|\[\s*([[\]{"\d]|$))/.test(text) || /\.(jsonl?|ndjson)$/i.test(file.name)) {
      const { records, problems } = jsonRecords(text);
      return fromRecords(file.name, records, problems);
    }
    const { delimitedLines } = await import("./delimited.ts");
    return fromGrid(file.name, delimitedLines(text, known));
  } catch (error) {
    return { columns: new Set(), rows: [], emptyRecords: [], problems: [fileProblem(file, error)] };
  }
}

/** One problem for the file, rather than one for each row, when it has no rows or lacks a column. */
export function shapeProblems(file: SourceFile, table: Table, required: readonly string[]): Problem[] {
  if (table.rows.length === 0) {
    return table.problems.length > 0 ? [] : [{ file: file.name, message: "The file has no rows." }];
  }
  return required
    .filter((column) => !table.columns.has(column))
    .map((field) => ({
      file: file.name,
      field,
      message: `This column is missing. The file has ${quoteSome(table.columns)}.`,
    }));
}

function fromRecords(file: string, records: JsonRecord[], problems: Problem[]): Table {
  const table: Table = {
    columns: new Set(),
    rows: [],
    emptyRecords: [],
    problems: problems.map((problem) => ({ file, ...problem })),
  };
  const meter = new TableMeter();
  for (const { row, value } of byQuestion(records)) {
    if (!(value instanceof JsonObject)) {
      if (value !== null) table.problems.push({ file, row, message: "A row must be an object with named fields." });
      continue;
    }
    meter.add(
      row,
      value.entries.map(([, cell]) => cell),
    );
    const entries = value.entries.map(([key, cell]) => [columnName(key), cell] as const);
    const names = entries.map(([name]) => name);
    const repeated = firstRepeat(names);
    if (repeated) table.problems.push({ file, row, message: `The field ${quote(repeated)} is given twice.` });
    const isEmpty = entries.every(([, cell]) => isBlank(cell));
    if (isEmpty) table.emptyRecords.push(row);
    if (repeated || isEmpty) continue;
    for (const name of names) table.columns.add(name);
    table.rows.push(new Row(file, row, new Map(entries), "record"));
  }
  return table;
}

/** A video's record that lists its questions becomes a row for each, with the video's own fields. */
function* byQuestion(records: JsonRecord[]): Iterable<JsonRecord> {
  for (const record of records) {
    const members = membersOf(record.value) ?? [];
    const [name, listed] = members.find(([key]) => key === "qa" || key === "questions") ?? [];
    const questions = Array.isArray(listed) ? listed.map(membersOf) : [];
    if (questions.length === 0 || !questions.every((own) => own !== undefined)) yield record;
    else {
      for (const own of questions) {
        const inherited = members.filter(([key]) => key !== name && !own.some(([other]) => other === key));
        yield { row: record.row, value: new JsonObject([...inherited, ...own]) };
      }
    }
  }
}

function fromGrid(file: string, lines: GridLine[]): Table {
  const header = at(lines, 0);
  const names = header.cells.map(columnName);
  const repeated = firstRepeat(names);
  if (repeated) throw new UnreadableFile(`Two columns are called ${quote(repeated)}.`, header.row);
  const width = names.findLastIndex(Boolean) + 1;
  const table: Table = { columns: new Set(names.filter(Boolean)), rows: [], emptyRecords: [], problems: [] };
  const meter = new TableMeter();
  checkCells(lines.length * names.length);
  for (const { row, cells } of lines) {
    if (row !== header.row) meter.add(row, cells);
    // Files that were joined end to end repeat their header.
    if (cells.every(isBlank) || names.every((name, index) => name === columnName(cells[index]))) continue;
    if (cells.slice(width).every(isBlank)) {
      table.rows.push(new Row(file, row, new Map(names.map((name, index) => [name, cells[index] ?? ""])), "grid"));
    } else {
      const message = `The row has more cells than the header's ${width}. Put quotes around a cell that holds the delimiter.`;
      table.problems.push({ file, row, message });
    }
  }
  return table;
}

function firstRepeat(names: string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => name !== "" && seen.size === seen.add(name).size);
}

/** Any bytes decode as Windows-1252, so a file in another encoding would give garbled text to score a model on. */
function refuseGarbled({ bytes }: SourceFile, text: string): void {
  const garbled = text.length === bytes.length ? /\0|[Â-ßà-ï][^ -~\sÀ-ÿ]|[^ -~\s]{4}/.exec(text) : null;
  if (!garbled) return;
  const message = "The file is not a table in UTF-8, Windows-1252, or UTF-16 with a byte-order mark. Save it as UTF-8.";
  throw new UnreadableFile(message, text.slice(0, garbled.index).split(LINE_BREAK).length);
}
