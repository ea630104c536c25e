/** A list or an object is written as JSON text, except in JSON Lines. */
export type Cell = string | number | boolean | object | null | undefined;

export interface OutputTable {
  /** What its rows are, such as `trials`. It names the sheet of a workbook. */
  name: string;
  columns: readonly string[];
  rows: Partial<Record<string, Cell>>[];
  /** The rows are appended to a text file that already has a header, so none is written. */
  continues?: boolean;
}
