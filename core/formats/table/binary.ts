import { zipSync } from "fflate";
import { quoteSome } from "../../base/wording.ts";
import { UnreadableFile } from "../source.ts";
import { type GridLine, headerIndex, noHeader } from "./grid.ts";
import { JsonObject, type JsonRecord } from "./json.ts";
import { checkParquetSize, unpackXlsx } from "./unpacked-size.ts";

/** The lines, from the header on, of the one sheet that has a header. */
export async function xlsxLines(bytes: Uint8Array, known: readonly string[]): Promise<GridLine[]> {
  const workbook = withErrorsAsText(unpackXlsx(bytes));
  const { default: readWorkbook } = await import("read-excel-file/universal");
  const tables = (await readWorkbook(ownBuffer(workbook), { trim: false })).flatMap(({ sheet, data }) => {
    const lines = data.map((cells, index) => ({ row: index + 1, cells }));
    const header = headerIndex(lines, known);
    return header < 0 ? [] : [{ sheet, lines: lines.slice(header) }];
  });
  const [table, ...others] = tables;
  if (!table) throw noHeader(known);
  if (others.length > 0) {
    throw new UnreadableFile(`Several sheets hold a table: ${quoteSome(tables.map(({ sheet }) => sheet))}. Keep one.`);
  }
  return table.lines;
}

/** The library reads an error cell such as #DIV/0! as empty. Turned into text, it reads the same as in CSV. */
function withErrorsAsText(parts: Record<string, Buffer>): Uint8Array {
  const retyped = Object.entries(parts).map(([name, xml]) => {
    const text = xml.toString("latin1").replace(/(<(?:\w+:)?c\s[^<>]*?\bt=)(["'])e\2/g, '$1"str"');
    return [name, Buffer.from(text, "latin1")];
  });
  return zipSync(Object.fromEntries(retyped), { level: 0 });
}

export async function parquetRecords(bytes: Uint8Array): Promise<JsonRecord[]> {
  const [{ parquetMetadata, parquetReadObjects }, { compressors }] = await Promise.all([
    import("hyparquet"),
    import("hyparquet-compressors"),
  ]);
  const file = ownBuffer(bytes);
  checkParquetSize(parquetMetadata(file));
  // The default decoder would drop a U+FEFF that starts a cell.
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const parsers = { stringFromBytes: (cell: Uint8Array) => cell && decoder.decode(cell) };
  const objects = await parquetReadObjects({ file, compressors, parsers });
  return objects.map((object, index) => ({ row: index + 1, value: new JsonObject(Object.entries(object)) }));
}

/** A Buffer is often a view into a larger pool. */
function ownBuffer(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}
