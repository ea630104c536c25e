import type { Row } from "../table/row.ts";

/** Another program's results table. To add one, write a file like its neighbours and list it in table-file.ts. */
export interface ResultsLayout {
  /** A file that has all of these columns is in this layout. */
  marks: readonly string[];
  /** The row under the column names of our own table. */
  translate(row: Row, origin: Origin): Row;
}

/** How the user gave a file. */
export interface Origin {
  condition?: string;
  /**
   * False for a file that was given its own condition. It joins the other files, whatever model or task its name
   * states.
   */
  labelsFromName: boolean;
  /** The folder that was given holds several folders of results, each named after its model. */
  isInSubfolder?: boolean;
}
