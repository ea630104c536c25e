// A few kilobytes of xlsx or Parquet can unpack to more than fits in memory, so the size is checked first.

import { unzipSync } from "fflate";
import type { FileMetaData } from "hyparquet";
import { sum } from "../../statistics/summary.ts";
import { checkCells, checkRows, checkUnpacked } from "./size.ts";

/** The place of a row, or of a cell that holds something. */
const PLACE = /<(?:\w+:)?(?:row\b[^<>]*?\br=["'](\d+)|c\b[^<>]*?\br=["']([A-Z]+)(\d+)[^<>]*(?<!\/)>)/g;

/** The XML parts of a workbook that is within the limits. */
export function unpackXlsx(bytes: Uint8Array): Record<string, Buffer> {
  let unpacked = 0;
  // No entry unpacks to more than the size that it states.
  unzipSync(bytes, {
    filter({ originalSize }) {
      unpacked += originalSize;
      return false;
    },
  });
  checkUnpacked(unpacked);
  const entries = Object.entries(unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/.test(name) }));
  const parts = Object.fromEntries(
    entries.map(([name, xml]) => [name, Buffer.from(xml.buffer, xml.byteOffset, xml.length)]),
  );
  checkCells(sum(Object.values(parts).map(cellsSpanned)));
  return parts;
}

export function checkParquetSize({ num_rows: rows, row_groups: groups }: FileMetaData): void {
  checkRows(Number(rows));
  const chunks = groups.flatMap(({ columns }) => columns.flatMap(({ meta_data }) => meta_data ?? []));
  checkUnpacked(sum(chunks.map((chunk) => Number(chunk.total_uncompressed_size))));
  checkCells(sum(chunks.map((chunk) => Number(chunk.num_values))));
}

/** A sheet is read as a rectangle, out to its farthest cell. */
function cellsSpanned(xml: Buffer): number {
  let [rows, columns] = [0, 1];
  for (const [, row, letters = "", rowOfCell] of xml.toString("latin1").matchAll(PLACE)) {
    rows = Math.max(rows, Number(row ?? rowOfCell));
    columns = Math.max(
      columns,
      [...letters].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0),
    );
  }
  return rows * columns;
}
