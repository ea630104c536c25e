import type { Problem } from "../../../protos/types.ts";
import { quote } from "../source.ts";
import { isBlank } from "./grid.ts";
import { parseList } from "./list.ts";

/** The cells of one row. A getter gives undefined for an empty cell, and for a bad one, which it notes in `problems`. */
export class Row {
  readonly file: string;
  readonly number: number;
  readonly cells: ReadonlyMap<string, unknown>;
  /** A record tells empty text from no value. In a grid, both are "". */
  readonly layout: "grid" | "record";
  readonly problems: Problem[] = [];

  constructor(file: string, number: number, cells: ReadonlyMap<string, unknown>, layout: "grid" | "record") {
    this.file = file;
    this.number = number;
    this.cells = cells;
    this.layout = layout;
  }

  /** Notes a field's first problem only: later ones follow from it. */
  reject(field: string, message: string): undefined {
    if (this.problems.some((problem) => problem.field === field)) return;
    this.problems.push({ file: this.file, row: this.number, field, message });
  }

  has(column: string): boolean {
    return !isBlank(this.cells.get(column));
  }

  require(...columns: string[]): void {
    for (const column of columns) if (!this.has(column)) this.reject(column, "A value is needed.");
  }

  text(column: string): string | undefined {
    return this.#textOf(column, this.cells.get(column));
  }

  /** Takes a decimal point or a decimal comma. */
  decimal(column: string): number | undefined {
    const text = this.text(column);
    if (text === undefined) return undefined;
    if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
      return this.reject(
        column,
        `${quote(text)} could be ${text.replace(",", ".")} or ${text.replace(",", "")}. Write one of those.`,
      );
    }
    const value = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i.test(text)
      ? Number(text.replace(",", "."))
      : Number.NaN;
    return Number.isFinite(value) ? value : this.reject(column, `${quote(text)} is not a number.`);
  }

  /** A list, or its text in JSON or Python. An empty entry is "", and `exact` keeps the spaces around one. */
  list(column: string, { exact = false } = {}): string[] | undefined {
    if (!this.has(column)) return undefined;
    const cell = this.cells.get(column);
    const values = typeof cell === "string" ? parseList(cell.trim()) : cell;
    if (!Array.isArray(values)) return this.reject(column, 'This must be a list, such as ["one", "two"].');
    return values.map((value) => (exact && typeof value === "string" ? value : (this.#textOf(column, value) ?? "")));
  }

  #textOf(column: string, value: unknown): string | undefined {
    if (isBlank(value) || Number.isNaN(value)) return undefined;
    if (value instanceof Date) {
      return this.reject(column, "The cell holds a date or a time. Format it as text, and type it again.");
    }
    if (typeof value === "object") return this.reject(column, "This must be text or a number.");
    return String(value).trim().replace(/\r\n?/g, "\n");
  }
}
