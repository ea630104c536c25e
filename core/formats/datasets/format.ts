import type { Item } from "../../item.ts";
import type { Row } from "../table/row.ts";

/** One layout of dataset file. To add one, write a file like its neighbours and list it in dataset.ts. */
export interface DatasetFormat {
  /** The columns that every row needs. A file is read as the format of whose columns it has the most. */
  required: readonly string[];
  /** Whether leaving this column unread deserves a warning, as it may be a misspelt one of ours. */
  warnsOf?(column: string): boolean;
  /** Notes what is wrong on the row, whose item is then dropped. */
  read(row: Row): Item;
}
