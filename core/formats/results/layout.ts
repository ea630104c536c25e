import type { Row } from "../table/row.ts";

/** Another program's results table. To add one, write a file like its neighbours and list it in table-file.ts. */
export interface ResultsLayout {
  /** A file that has all of these columns is in this layout. */
  marks: readonly string[];
  /** The row under the column names of our own table. `condition` is the one that the user gave its file. */
  translate(row: Row, condition: string | undefined): Row;
}
