import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { range } from "../../../core/collections.ts";
import { streamResults, writeResults } from "../../../core/formats/results-writer.ts";

const trial = (number) => ({ item: `q${number}`, condition: "1", outcome: "correct", score: 1 });
const many = [...range(2000).map(trial), { ...trial(2000), strata: { late: "yes" } }];

test.each(["csv", "tsv", "jsonl", "parquet"])("%s has the same bytes in pieces as whole", async (format) => {
  for (const results of [[], many]) {
    const whole = Buffer.from(await writeResults(results, { model: "m" }, format));
    expect(whole.equals(await buffer(streamResults(results, { model: "m" }, format)))).toBe(true);
  }
});
