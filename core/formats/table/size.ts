// The limits that every table has, whatever its format. Each is checked before the memory that it guards is taken.

import {
  MAX_CELL_CHARACTERS,
  MAX_TABLE_BYTES,
  MAX_TABLE_CELLS,
  MAX_TABLE_ROWS,
  MAX_UNPACKED_BYTES,
  MEBIBYTE,
} from "../../base/limits.ts";
import { counted } from "../../base/wording.ts";
import { sum } from "../../statistics/summary.ts";
import { type SourceFile, type SourceFolder, UnreadableFile } from "../source.ts";

const SLIGHT_BYTES = 128 * 1024;

export const TABLE_TOO_LARGE = `a table may have at most ${MAX_TABLE_BYTES / MEBIBYTE} MiB`;

export function packedFormatOf(bytes: Uint8Array): "parquet" | "xlsx" | undefined {
  const magic = Buffer.from(bytes.subarray(0, 4)).toString("latin1");
  return magic === "PAR1" ? "parquet" : magic === "PK\x03\x04" ? "xlsx" : undefined;
}

/** A little plain text, which takes no time or memory worth a process of its own. */
export function isSlight(source: SourceFile | SourceFolder): boolean {
  const files = "files" in source ? source.files : [source];
  return (
    sum(files.map(({ bytes }) => (packedFormatOf(bytes) ? Number.POSITIVE_INFINITY : bytes.length))) <= SLIGHT_BYTES
  );
}

export function checkRows(rows: number): void {
  if (rows > MAX_TABLE_ROWS)
    throw new UnreadableFile(`The table has more than the limit of ${counted(MAX_TABLE_ROWS, "row")}.`);
}

/** Counts the lines that open a JSON record, without decoding the file. */
export function checkRecordLines({ buffer, byteOffset, length }: Uint8Array): void {
  const bytes = Buffer.from(buffer, byteOffset, length);
  let rows = 1;
  for (let end = bytes.indexOf(0x0a); end >= 0; end = bytes.indexOf(0x0a, end + 1)) {
    if (bytes[end + 1] === 0x7b) checkRows(++rows);
  }
}

export function checkUnpacked(bytes: number): void {
  if (bytes <= MAX_UNPACKED_BYTES) return;
  const mebibytes = (count: number): string => `${Math.ceil(count / MEBIBYTE)} MiB`;
  throw new UnreadableFile(`The file unpacks to ${mebibytes(bytes)}; the limit is ${mebibytes(MAX_UNPACKED_BYTES)}.`);
}

export function checkCells(cells: number): void {
  if (cells <= MAX_TABLE_CELLS) return;
  throw new UnreadableFile(
    `The table spans ${counted(cells, "cell")}; the limit is ${counted(MAX_TABLE_CELLS, "cell")}.`,
  );
}

/** Measures a table row by row. A text that a file stores once counts in every row that shows it. */
export class TableMeter {
  #rows = 0;
  #cells = 0;
  #characters = 0;

  add(row: number, cells: unknown[]): void {
    for (const cell of cells) {
      const characters = charactersIn(cell);
      if (typeof cell === "string" && characters > MAX_CELL_CHARACTERS) {
        throw new UnreadableFile(
          `A cell has ${counted(characters, "character")}; the limit is ${counted(MAX_CELL_CHARACTERS, "character")}.`,
          row,
        );
      }
      this.#characters += characters;
    }
    this.#cells += cells.length;
    checkRows(++this.#rows);
    checkCells(this.#cells);
    if (this.#characters > MAX_UNPACKED_BYTES) {
      throw new UnreadableFile(`The file unpacks to more than the limit of ${MAX_UNPACKED_BYTES / MEBIBYTE} MiB.`);
    }
  }
}

function charactersIn(cell: unknown): number {
  if (typeof cell === "string" || cell instanceof Uint8Array) return cell.length;
  return cell && typeof cell === "object" ? sum(Object.values(cell).map(charactersIn)) : 1;
}
