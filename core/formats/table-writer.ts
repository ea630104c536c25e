import { FramegaugeError } from "../base/errors.ts";
import type { Cell, OutputTable } from "../base/output-table.ts";
import { guarded } from "./results/guard.ts";

export type TableFormat = "csv" | "tsv" | "jsonl" | "xlsx" | "parquet";

export const TABLE_CONTENT_TYPES: Record<TableFormat, string> = {
  csv: "text/csv; charset=utf-8",
  tsv: "text/tab-separated-values; charset=utf-8",
  jsonl: "application/x-ndjson",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  parquet: "application/vnd.apache.parquet",
};

type FlatCell = string | number | boolean | null;

const XLSX_MAX_ROWS = 1_048_576;
const XLSX_MAX_CELL_LENGTH = 32_767;

export function tableFormatOf(fileName: string): TableFormat | undefined {
  const formats = Object.keys(TABLE_CONTENT_TYPES) as TableFormat[];
  return formats.find((format) => fileName.toLowerCase().endsWith(`.${format}`));
}

/** Writes any table. In CSV, TSV and xlsx, text that a spreadsheet would run is guarded, and `unguarded` undoes that. */
export async function writeTable(table: OutputTable, format: TableFormat): Promise<Uint8Array> {
  switch (format) {
    case "csv":
      return writeDelimited(table, ",");
    case "tsv":
      return writeDelimited(table, "\t");
    case "jsonl":
      return writeJsonLines(table);
    case "xlsx":
      return writeXlsx(table);
    case "parquet":
      return writeParquet(table);
  }
}

function writeJsonLines({ columns, rows }: OutputTable): Uint8Array {
  const objects = rows.map((row) => Object.fromEntries(columns.map((column) => [column, row[column] ?? null])));
  return Buffer.from(objects.map((object) => `${JSON.stringify(object)}\n`).join(""));
}

async function writeDelimited(table: OutputTable, delimiter: string): Promise<Uint8Array> {
  const { stringify } = await import("csv-stringify/sync");
  // Quotes cells that hold any delimiter, since a spreadsheet may be set to split on several.
  return Buffer.from(stringify(toGrid(table), { delimiter, quoted_match: /[,;\t\r\n]/, cast: { boolean: String } }));
}

async function writeXlsx(table: OutputTable): Promise<Uint8Array> {
  const grid = toGrid(table);
  if (grid.length > XLSX_MAX_ROWS || grid.flat().some((cell) => String(cell).length > XLSX_MAX_CELL_LENGTH)) {
    const limits = `${XLSX_MAX_ROWS} rows and ${XLSX_MAX_CELL_LENGTH} characters in a cell`;
    const message = `These ${table.name} do not fit xlsx, which holds ${limits}. Export them as csv, jsonl or parquet.`;
    throw new FramegaugeError("precondition", "TOO_LARGE_FOR_XLSX", message);
  }
  const { default: writeWorkbook } = await import("write-excel-file/node");
  const sheet = grid.map((cells) => cells.map((cell) => (typeof cell === "string" ? xlsxEscaped(cell) : cell)));
  return writeWorkbook(sheet, { sheet: table.name, stickyRowsCount: 1 }).toBuffer();
}

/** Spells as `_xHHHH_` what the library would drop, and text that looks like such an escape. */
function xlsxEscaped(text: string): string {
  const spell = (units: string): string =>
    units.replace(/./gs, (unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`);
  // The library keys a plain object by text, and so mistakes names such as `constructor` for ones that it has stored.
  if (text in Object.prototype) return spell(text);
  return text.replace(/_(?=x[\da-fA-F]{4})|(?![\t\n])[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\ufffd]/gu, spell);
}

async function writeParquet({ columns, rows }: OutputTable): Promise<Uint8Array> {
  const { parquetWriteBuffer } = await import("hyparquet-writer");
  const columnData = columns.map((name) => {
    const cells = rows.map((row) => flat(row[name]));
    const type = parquetType(cells.filter((cell) => cell !== null));
    return { name, type, data: type === "STRING" ? cells.map((cell) => cell?.toString() ?? null) : cells };
  });
  return new Uint8Array(parquetWriteBuffer({ columnData }));
}

function parquetType(values: FlatCell[]): "STRING" | "DOUBLE" | "BOOLEAN" {
  const allAre = (type: string): boolean => values.length > 0 && values.every((value) => typeof value === type);
  if (allAre("number")) return "DOUBLE";
  return allAre("boolean") ? "BOOLEAN" : "STRING";
}

function toGrid({ columns, rows, continues }: OutputTable): FlatCell[][] {
  const lines = [...(continues ? [] : [columns]), ...rows.map((row) => columns.map((column) => flat(row[column])))];
  return lines.map((cells) => cells.map((cell) => (typeof cell === "string" ? guarded(cell) : cell)));
}

function flat(cell: Cell): FlatCell {
  if (cell === undefined || cell === null) return null;
  return typeof cell === "object" ? JSON.stringify(cell) : cell;
}
