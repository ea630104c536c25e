import { quoteSome } from "../../base/wording.ts";
import { UnreadableFile } from "../source.ts";

/** A row of a sheet or of delimited text. */
export interface GridLine {
  row: number;
  cells: unknown[];
}

/** How far down a header is looked for, below a title and notes. */
export const HEADER_SEARCH_LINES = 50;

/** `Video Type`, ` video-type` and `VIDEO_TYPE` are one column. */
export function columnName(header: unknown): string {
  return String(header ?? "")
    .replace(/\p{Cf}/gu, "")
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
}

export function isBlank(cell: unknown): boolean {
  return cell === undefined || cell === null || (typeof cell === "string" && cell.trim() === "");
}

/** The header is the first line that names two known columns. */
export function headerIndex(lines: GridLine[], known: readonly string[]): number {
  return lines
    .slice(0, HEADER_SEARCH_LINES)
    .findIndex(({ cells }) => cells.filter((cell) => known.includes(columnName(cell))).length >= 2);
}

export function noHeader(known: readonly string[]): UnreadableFile {
  return new UnreadableFile(`No header row was found. It should name columns such as ${quoteSome(known.slice(0, 5))}.`);
}
