import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { parquetWriteBuffer } from "hyparquet-writer";
import writeWorkbook from "write-excel-file/node";

export const file = (name, content) => ({ name, bytes: Buffer.from(content) });
export const json = (name, value) => file(name, JSON.stringify(value, null, 2));
export const jsonLines = (name, rows) => file(name, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));

export async function workbook(name, sheets) {
  const content = Object.entries(sheets).map(([sheet, data]) => ({ sheet, data, dateFormat: "yyyy-mm-dd" }));
  return file(name, await writeWorkbook(content).toBuffer());
}

/** A workbook of one sheet, whose XML is edited into what the library would not write. */
export async function workbookWith(name, data, edit) {
  const parts = unzipSync((await workbook(name, { One: data })).bytes);
  const sheet = "xl/worksheets/sheet1.xml";
  return file(name, zipSync({ ...parts, [sheet]: strToU8(edit(strFromU8(parts[sheet]))) }));
}

export function parquet(name, rows) {
  const columnData = Object.keys(rows[0]).map((column) => ({ name: column, data: rows.map((row) => row[column]) }));
  return file(name, parquetWriteBuffer({ columnData }));
}
