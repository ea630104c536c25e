import { randomBytes } from "node:crypto";
import { zipSync } from "fflate";
import { parquetMetadata } from "hyparquet";
import { expect, test } from "vitest";
import { MAX_ITEMS, MAX_NESTING } from "../../../../core/base/limits.ts";
import { readDataset } from "../../../../core/formats/dataset.ts";
import { checkParquetSize } from "../../../../core/formats/table/unpacked-size.ts";
import { file, json, parquet, workbookWith } from "./files.ts";

const ROW = { id: "q", video: "v.mp4", question: "What?", answer: "A cup." };
const messagesOf = async (source) => (await readDataset(source)).problems.map(({ message }) => message);

test("JSON may be nested up to the limit, and brackets in text do not count", async () => {
  const nested = (depth) =>
    json("d.json", [{ ...ROW, question: "[".repeat(99), notes: JSON.parse("[".repeat(depth) + "]".repeat(depth)) }]);
  expect(await messagesOf(nested(MAX_NESTING - 2))).toEqual([]);
  expect(await messagesOf(nested(MAX_NESTING - 1))).toEqual(["Lists and objects are nested more than 64 deep."]);
});

test("a dataset of too many items is one problem", async () => {
  const source = json("d.json", Array(MAX_ITEMS + 1).fill({ id: 1 }));
  expect(await messagesOf(source)).toEqual(["A dataset may hold at most 200,000 items."]);
}, 60_000);

test("a workbook is refused by the size that it states, before it is unpacked", async () => {
  // Deflate cannot shrink anything much more than a thousandfold.
  const bytes = Buffer.from(zipSync({ "sheet.xml": randomBytes(2 ** 20) }));
  const SIZE_IN_DIRECTORY_ENTRY = 24;
  bytes.writeUInt32LE(2 ** 29 + 1, bytes.lastIndexOf("PK\x01\x02") + SIZE_IN_DIRECTORY_ENTRY);
  expect(await messagesOf(file("d.xlsx", bytes))).toEqual(["The file unpacks to 513 MiB; the limit is 256 MiB."]);
});

test("a workbook with one cell in its far corner is refused", async () => {
  const far = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>';
  const { bytes } = await workbookWith("d.xlsx", [Object.keys(ROW)], (xml) => xml.replace("</sheetData>", far));
  expect(await messagesOf(file("d.xlsx", bytes))).toEqual([expect.stringContaining("spans 17,179,869,184 cells")]);
});

test.each([
  ["total_uncompressed_size", /unpacks to/],
  ["num_values", /spans/],
])("Parquet is refused by its %s", (field, cause) => {
  const metadata = parquetMetadata(new Uint8Array(parquet("d.parquet", [ROW]).bytes).buffer);
  checkParquetSize(metadata);
  metadata.row_groups[0].columns[0].meta_data[field] = 2n ** 30n;
  expect(() => checkParquetSize(metadata)).toThrow(cause);
});
