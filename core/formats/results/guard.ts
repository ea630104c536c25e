import type { Row } from "../table/row.ts";

// In an exported CSV, TSV or xlsx, a leading apostrophe means "the rest is literal text".

/**
 * Matches text that a spreadsheet would run, that a reader would trim or treat as empty, or that starts with the guard.
 */
const NEEDS_GUARD = /^[=+\-@＝＋－＠'\s\p{Cc}]|\s$|\r|^$/u;

export function guarded(text: string): string {
  return NEEDS_GUARD.test(text) ? `'${text}` : text;
}

export function unguarded(text: string): string {
  return text.startsWith("'") ? text.slice(1) : text;
}

/** Only an export has this column, so other people's apostrophes are left alone. */
export function isExported(row: Row): boolean {
  return row.cells.has("provenance");
}

/** A cell's text: exactly as it was written in an export, and tidied in any other table. */
export function textOf(row: Row, column: string): string | undefined {
  const cell = row.cells.get(column);
  if (typeof cell !== "string" || !isExported(row)) return row.label(column);
  if (row.layout === "record") return cell;
  return cell.startsWith("'") ? unguarded(cell) : row.text(column);
}
