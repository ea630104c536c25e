import type { Provenance } from "../../protos/types.ts";
import { FramegaugeError } from "../errors.ts";
import type { TrialResult } from "../results.ts";
import { guarded } from "./results/guard.ts";

export type TableFormat = "csv" | "tsv" | "jsonl" | "xlsx" | "parquet";

export const TABLE_CONTENT_TYPES: Record<TableFormat, string> = {
  csv: "text/csv; charset=utf-8",
  tsv: "text/tab-separated-values; charset=utf-8",
  jsonl: "application/x-ndjson",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  parquet: "application/vnd.apache.parquet",
};

const COLUMNS = [
  "item",
  "condition",
  "clip",
  "task",
  "outcome",
  "correct",
  "choice",
  "option_probabilities",
  "truth",
  "question",
  "options",
  "response",
  "failure",
  "model",
  "checkpoint",
  "dataset",
  "provenance",
] as const;

type Cell = string | number | string[] | Record<string, number> | undefined;
type ExportRow = Partial<Record<(typeof COLUMNS)[number], Cell>>;

const XLSX_MAX_ROWS = 1_048_576;
const XLSX_MAX_CELL_LENGTH = 32_767;

export function tableFormatOf(fileName: string): TableFormat | undefined {
  const formats = Object.keys(TABLE_CONTENT_TYPES) as TableFormat[];
  return formats.find((format) => fileName.toLowerCase().endsWith(`.${format}`));
}

/** The results table, a row for each trial. `readResults` gives back what was written. */
export async function writeResults(
  results: TrialResult[],
  provenance: Provenance,
  format: TableFormat,
): Promise<Uint8Array> {
  const { model, checkpoint, dataset } = provenance;
  const rows = results.map(
    (result, index): ExportRow => ({
      ...result,
      correct: result.outcome === "failed" ? undefined : result.score,
      option_probabilities:
        Object.keys(result.optionProbabilities ?? {}).length > 0 ? result.optionProbabilities : undefined,
      model,
      checkpoint,
      dataset,
      provenance: index === 0 ? JSON.stringify(provenance) : undefined,
    }),
  );
  switch (format) {
    case "csv":
      return writeDelimited(rows, ",");
    case "tsv":
      return writeDelimited(rows, "\t");
    case "jsonl":
      return writeJsonLines(rows);
    case "xlsx":
      return writeXlsx(rows);
    case "parquet":
      return writeParquet(rows);
  }
}

function writeJsonLines(rows: ExportRow[]): Uint8Array {
  const objects = rows.map((row) => Object.fromEntries(COLUMNS.map((column) => [column, row[column] ?? null])));
  return Buffer.from(objects.map((object) => `${JSON.stringify(object)}\n`).join(""));
}

async function writeDelimited(rows: ExportRow[], delimiter: string): Promise<Uint8Array> {
  const { stringify } = await import("csv-stringify/sync");
  // Any delimiter is quoted, as a spreadsheet may be set to split on several.
  return Buffer.from(stringify(toGrid(rows), { delimiter, quoted_match: /[,;\t\r\n]/ }));
}

async function writeXlsx(rows: ExportRow[]): Promise<Uint8Array> {
  const grid = toGrid(rows);
  if (grid.length > XLSX_MAX_ROWS || grid.flat().some((cell) => String(cell).length > XLSX_MAX_CELL_LENGTH)) {
    const limits = `${XLSX_MAX_ROWS} rows and ${XLSX_MAX_CELL_LENGTH} characters in a cell`;
    const message = `These results do not fit xlsx, which holds ${limits}. Export them as csv, jsonl or parquet.`;
    throw new FramegaugeError("precondition", "TOO_LARGE_FOR_XLSX", message);
  }
  const { default: writeWorkbook } = await import("write-excel-file/node");
  const sheet = grid.map((cells) => cells.map((cell) => (typeof cell === "string" ? xlsxEscaped(cell) : cell)));
  return writeWorkbook(sheet, { sheet: "trials", stickyRowsCount: 1 }).toBuffer();
}

/** Spells as `_xHHHH_` what the library would drop, and text that looks like such an escape. */
function xlsxEscaped(text: string): string {
  const spell = (units: string): string =>
    units.replace(/./gs, (unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`);
  // The library keys a plain object by text, and so mistakes names such as `constructor` for ones that it has stored.
  if (text in Object.prototype) return spell(text);
  return text.replace(/_(?=x[\da-fA-F]{4})|(?![\t\n])[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\ufffd]/gu, spell);
}

async function writeParquet(rows: ExportRow[]): Promise<Uint8Array> {
  const { parquetWriteBuffer } = await import("hyparquet-writer");
  const columnData = COLUMNS.map((name) => ({
    name,
    type: name === "correct" ? ("DOUBLE" as const) : ("STRING" as const),
    data: rows.map((row) => flat(row[name])),
  }));
  return new Uint8Array(parquetWriteBuffer({ columnData }));
}

function toGrid(rows: ExportRow[]): (string | number | null)[][] {
  const cells = rows.map((row) =>
    COLUMNS.map((column) => flat(row[column])).map((cell) => (typeof cell === "string" ? guarded(cell) : cell)),
  );
  return [[...COLUMNS], ...cells];
}

function flat(cell: Cell): string | number | null {
  return typeof cell === "object" ? JSON.stringify(cell) : (cell ?? null);
}
