// A table as plain text, which the terminal, Markdown and pages each escape and lay out.

/** A table without rows is not shown. */
export interface TextTable {
  title?: string;
  columns: string[];
  rows: string[][];
  /** How many columns, from the left, hold words. The others hold numbers. Default: 1. */
  textColumns?: number;
}

/** Takes the names of the columns from the first row. */
export function withHeader([columns = [], ...rows]: string[][], textColumns = 1): TextTable {
  return { columns, rows, textColumns };
}

export type Column<Row> = [name: string, cell: (row: Row) => string | undefined];

/** A column that no row has a value for is left out. */
export function table<Row>(title: string, rows: Row[], all: Column<Row>[]): TextTable {
  const columns = all.filter(([, cell]) => rows.some((row) => cell(row) !== undefined));
  return {
    title,
    columns: columns.map(([name]) => name),
    rows: rows.map((row) => columns.map(([, cell]) => cell(row) ?? "")),
  };
}
