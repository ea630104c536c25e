import type { Problem } from "../../../protos/types.ts";
import { quote } from "../../base/wording.ts";
import { columnName, isBlank } from "./grid.ts";
import { membersOf } from "./json.ts";
import { parseList } from "./list.ts";
import { decimalIn, isAmbiguousNumber, NO_NUMBER } from "./spelling.ts";

/** The cells of one row. A getter gives undefined for an empty cell, and for a bad one, which it notes in `problems`. */
export class Row {
  readonly file: string;
  readonly number: number;
  readonly cells: ReadonlyMap<string, unknown>;
  /** A record distinguishes empty text from no value. In a grid, both are "". */
  readonly layout: "grid" | "record";
  readonly problems: Problem[] = [];
  #written: Readonly<Record<string, string>> = {};

  constructor(file: string, number: number, cells: ReadonlyMap<string, unknown>, layout: "grid" | "record") {
    this.file = file;
    this.number = number;
    this.cells = cells;
    this.layout = layout;
  }

  /** The same row under other column names. `written` gives the file's own name of each, for messages. */
  translated(written: Record<string, string>, derived: Record<string, unknown>): Row {
    const copied = Object.entries(written).flatMap(([column, theirs]): [string, unknown][] =>
      this.cells.has(theirs) ? [[column, this.cells.get(theirs)]] : [],
    );
    const row = new Row(this.file, this.number, new Map([...copied, ...Object.entries(derived)]), this.layout);
    row.#written = written;
    row.problems.push(...this.problems);
    return row;
  }

  /** Notes a field's first problem only: later ones follow from it. */
  reject(column: string, message: string): undefined {
    const field = this.#written[column] ?? column;
    if (this.problems.some((problem) => problem.field === field)) return;
    this.problems.push({ file: this.file, row: this.number, field, message });
  }

  /** Takes back the problem of a field. */
  accept(column: string): void {
    const index = this.problems.findIndex(({ field }) => field === (this.#written[column] ?? column));
    if (index >= 0) this.problems.splice(index, 1);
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

  /** Text for comparisons. It is normalised, so that composed and decomposed accents are equal. */
  label(column: string): string | undefined {
    return this.text(column)?.normalize();
  }

  decimal(column: string): number | undefined {
    const text = this.text(column);
    if (text === undefined || NO_NUMBER.test(text)) return undefined;
    if (isAmbiguousNumber(text)) {
      return this.reject(
        column,
        `${quote(text)} could be ${text.replace(",", ".")} or ${text.replace(",", "")}. Write one of those.`,
      );
    }
    return decimalIn(text) ?? this.reject(column, `${quote(text)} is not a number.`);
  }

  /** A list, or its text in JSON or Python. An empty entry is "", and `exact` keeps the spaces around one. */
  list(column: string, { exact = false } = {}): string[] | undefined {
    if (!this.has(column)) return undefined;
    const values = this.#parsed(column);
    if (!Array.isArray(values)) return this.reject(column, 'This must be a list, such as ["one", "two"].');
    return values.map((value) => (exact && typeof value === "string" ? value : (this.#textOf(column, value) ?? "")));
  }

  /** A list of objects, each as a row that keeps its own problems. */
  parts(column: string): Row[] {
    if (!this.has(column)) return [];
    const values = this.#parsed(column);
    const parts = Array.isArray(values) ? values.map((value) => this.#partOf(value)) : [undefined];
    if (parts.every((part) => part !== undefined)) return parts;
    return this.reject(column, "This must be a list of objects with named fields.") ?? [];
  }

  /** The object in a cell, if it holds one. */
  part(column: string): Row | undefined {
    return this.#partOf(this.cells.get(column));
  }

  #partOf(value: unknown): Row | undefined {
    const cells = membersOf(value)?.map(([key, cell]) => [columnName(key), cell] as const);
    return cells && new Row(this.file, this.number, new Map(cells), "record");
  }

  #parsed(column: string): unknown {
    const cell = this.cells.get(column);
    return typeof cell === "string" ? parseList(cell.trim()) : cell;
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
