import { MAX_STRATA } from "../base/limits.ts";
import { isBlank } from "./table/grid.ts";
import type { Row } from "./table/row.ts";

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.]{0,63}$/u;
const SHORT_TEXT = /^[^\p{Cc}\p{Cs}]{0,100}$/u;

/** The candidate columns in which every cell is a short label. This excludes notes and lists. */
export function stratumColumns(rows: Row[], candidates: Iterable<string>): string[] {
  return [...candidates]
    .filter((column) => NAME.test(column) && !(column in Object.prototype))
    .filter((column) => rows.every(({ cells }) => isLabel(cells.get(column))))
    .sort()
    .slice(0, MAX_STRATA);
}

/** To be spread into an item, which has no `strata` when its cells are all empty. */
export function strataOf(row: Row, columns: string[]): { strata?: Record<string, string> } {
  const entries = columns.flatMap((column) => {
    const value = row.label(column);
    return value === undefined ? [] : [[column, value]];
  });
  return entries.length > 0 ? { strata: Object.fromEntries(entries) } : {};
}

function isLabel(cell: unknown): boolean {
  if (isBlank(cell)) return true;
  const text = typeof cell === "object" ? undefined : String(cell).trim();
  // A list is text in CSV and a list in JSON, and both must give the same items.
  return text !== undefined && SHORT_TEXT.test(text) && !/^(\[.*\]|\{.*\})$/.test(text);
}
