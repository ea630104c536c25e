import type { Warning } from "../../../protos/types.ts";
import type { Item } from "../../evaluation/item.ts";
import type { SubtitleSource } from "../subtitles.ts";
import type { Row } from "../table/row.ts";
import type { Table } from "../table/table.ts";

/** Where else a video may be: one folder further down, or in another folder. */
export type Elsewhere = { isNested: true } | { folders: string[] };

/** One layout of dataset file. To add one, write a file like its neighbours and list it in entries.ts. */
export interface DatasetFormat {
  /** The columns that every row needs. A file is read in the format that matches the most of its columns. */
  required: readonly string[];
  /** For a table that has its columns, and is another format's. */
  excludes?(table: Table): boolean;
  /** Those of them that may be empty in a row. */
  optional?: readonly string[];
  /** Whether it is a benchmark's own file, whose bad rows a user would rather skip than fix. */
  published?: boolean;
  /** The column of the right answer, which a test set may hide. Default: `answer`. */
  answerColumn?: string;
  elsewhere?(row: Row): Elsewhere;
  /** For a folder of frames: how many it holds for each second. */
  fps?(row: Row): string | undefined;
  subtitles?(row: Row): SubtitleSource;
  /** The columns that become the items' strata. Default: none. */
  strata?(table: Table): string[];
  warnings?(table: Table): Warning[];
  /** Notes any problems on the row, whose item is then dropped. `place` counts non-empty rows, from 1. */
  read(row: Row, place: number): Item;
}
