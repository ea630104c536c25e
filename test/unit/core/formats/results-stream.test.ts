import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { streamResults, writeResults } from "../../../../core/formats/results-writer.ts";

const trial = (item, strata) => ({ item, condition: "1", outcome: "correct", score: 1, strata });
const TABLES = [
  { pages: [[]], strata: [] },
  { pages: [[trial("a"), trial("b", { size: "s" })], [trial("c", { late: "yes" })]], strata: ["size", "late"] },
];

test.each(["csv", "tsv", "jsonl", "parquet"])("%s has the same bytes in pieces as whole", async (format) => {
  for (const { pages, strata } of TABLES) {
    const whole = Buffer.from(await writeResults(pages.flat(), { model: "m" }, format));
    const pieces = streamResults({ pages: Readable.from(pages), strata }, { model: "m" }, format);
    expect(await buffer(pieces)).toEqual(whole);
  }
});
