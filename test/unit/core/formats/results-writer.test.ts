import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { readSheet } from "read-excel-file/node";
import { expect, test } from "vitest";
import { readResults } from "../../../../core/formats/results.ts";
import { TABLE_CONTENT_TYPES, tableFormatOf, writeResults } from "../../../../core/formats/results-writer.ts";
import { resolveSettings } from "../../../../core/protocols/settings.ts";

const FORMATS = Object.keys(TABLE_CONTENT_TYPES);
const FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"];
const HOSTILE = [
  ...FORMULAS,
  ...[
    "'",
    '"',
    '""',
    ",",
    ";",
    "\\",
    "\n",
    "\r\n",
    "\0",
    "\x1b[2J",
    "\x85",
    " ",
    "\u2028",
    "\ufeff",
    "\ufffd",
    "\u{1ffff}",
  ],
  ...["007", "1e3", "1234567890123456789", "TRUE", "null", "NaN", "N/A", "item", "constructor", "__proto__"],
  ...["_x0041_", "_x0041", "<t>&amp;]]>", "$&", '{"a":', "[", "答案", "🎬"],
];
const text = fc
  .array(fc.oneof({ arbitrary: fc.constantFrom(...HOSTILE), weight: 4 }, fc.string({ unit: "binary" })), {
    maxLength: 3,
  })
  .map((parts) => parts.join(""));
const name = text.filter((value) => value !== "");
const letter = fc.constantFrom("A", "B", "Z");
const record = (fields, requiredKeys) => fc.record(fields, { requiredKeys, noNullPrototype: true });

const verdict = fc.constantFrom(
  { outcome: "correct", score: 1 },
  { outcome: "correct", score: 2 / 3 },
  { outcome: "wrong", score: 1e-7 },
  { outcome: "failed" },
  ...["wrong", "unparsed", "truncated", "refused"].map((outcome) => ({ outcome, score: 0 })),
);
const fields = record(
  {
    item: name,
    condition: fc.constantFrom("alone", "1", "10"),
    clip: name,
    task: name,
    choice: letter,
    truth: fc.oneof(letter, text),
    seconds: fc.constantFrom(0.04, 412.567),
    frames: fc.nat(999),
    strata: record({ source: name, duration: name }, ["source"]),
    options: fc.array(text, { maxLength: 3 }),
    response: text,
    failure: text,
  },
  ["item", "condition", "clip", "task"],
);
const trials = fc.uniqueArray(
  fc.tuple(fields, verdict).map(([trial, scored]) => ({ ...trial, ...scored })),
  { selector: ({ item }) => item, minLength: 1, maxLength: 12 },
);
const provenances = record(
  {
    evaluation: text,
    revision: fc.nat(9),
    model: text,
    checkpoint: text,
    dataset: text,
    settings: fc.constantFrom({ seed: 3 }, resolveSettings()),
    files: fc.constant(["export"]),
    versions: record({ ffmpeg: text }, []),
    calibration: fc.boolean(),
  },
  ["files", "versions", "calibration"],
);

const read = (bytes, where = {}) => readResults([{ path: "export", files: [{ name: "export", bytes }] }], where);
const TRIAL = { item: "q", condition: "1", clip: "v.mp4", task: "OCR", outcome: "correct", score: 1 };
const PROVENANCE = { model: "m", files: ["export"], versions: {}, calibration: true };

test.each(FORMATS)("reading %s gives back exactly what was written", async (format) => {
  const property = fc.asyncProperty(trials, provenances, async (results, provenance) => {
    const sets = await read(await writeResults(results, provenance, format));
    expect(sets.map((set) => [set.results, set.provenance])).toStrictEqual([[results, provenance]]);
  });
  await fc.assert(property, { seed: 2, numRuns: 60 });
});

test.each([
  ["csv", (bytes) => parse(bytes)],
  ["tsv", (bytes) => parse(bytes, { delimiter: "\t" })],
  ["xlsx", (bytes) => readSheet(bytes, { trim: false })],
])("no cell of %s starts a formula", async (format, cellsOf) => {
  const results = FORMULAS.map((formula) => ({ ...TRIAL, item: formula, response: formula, options: [formula] }));
  const rows = await cellsOf(await writeResults(results, { ...PROVENANCE, model: "=m" }, format));
  expect(rows.slice(1).map(([item]) => item)).toEqual(FORMULAS.map((formula) => `'${formula}`));
  expect(rows.flat().filter((cell) => /^\s*[=+\-@＝]/.test(String(cell)))).toEqual([]);
});

test("a failed trial has an empty `correct`, and only the first row has the provenance", async () => {
  const failed = { ...TRIAL, condition: "2", outcome: "failed", score: undefined, failure: "timeout" };
  expect(String(await writeResults([TRIAL, failed], PROVENANCE, "csv")).split("\n")).toEqual([
    "item,condition,clip,task,outcome,correct,score,metric,choice,option_probabilities,truth,question,options,response,failure,seconds,frames,model,checkpoint,dataset,source,provenance,position,prompt_tokens,reply_tokens,latency_seconds,frame_times,backgrounds",
    expect.stringMatching(/^q,1,v.mp4,OCR,correct,1,1,,,,,,,,,,,m,,,,"\{.*\}",1,,,,,$/),
    "q,2,v.mp4,OCR,failed,,,,,,,,,,timeout,,,m,,,,,2,,,,,",
    "",
  ]);
});

test("a calibration stays one when its first row is filtered out, and marks no other model", async () => {
  const results = [TRIAL, { ...TRIAL, item: "r", task: "AP" }];
  const real = { ...PROVENANCE, model: "real", calibration: false };
  const joined = Buffer.concat([
    await writeResults(results, PROVENANCE, "csv"),
    await writeResults(results, real, "csv"),
  ]);
  expect((await read(joined, { task: "AP" })).map(({ provenance }) => provenance)).toEqual([PROVENANCE, real]);
});

test.each(FORMATS)("%s keeps a budget's source and an open-ended item's metric and score", async (format) => {
  const results = [
    { ...TRIAL, condition: "text", options: [], truth: "A", outcome: "truncated", score: 0.75 },
    { ...TRIAL, condition: "2fps@235k", options: [], truth: "A", frames: 9 },
  ];
  const provenance = { ...PROVENANCE, settings: { protocol: "budget", source: "cache", metric: "rouge-l" } };
  expect(await read(await writeResults(results, provenance, format))).toStrictEqual([
    { kind: "trials", results, provenance, warnings: [], source: "cache", metric: "rouge-l" },
  ]);
});

test("xlsx refuses a reply that a cell cannot hold, rather than cut it", async () => {
  const results = [{ ...TRIAL, response: "x".repeat(32_768) }];
  await expect(writeResults(results, PROVENANCE, "xlsx")).rejects.toMatchObject({ reason: "TOO_LARGE_FOR_XLSX" });
});

test("a file's name tells its format", () => {
  expect(["a.CSV", "b.tar.parquet", "c.json", "csv"].map(tableFormatOf)).toEqual([
    "csv",
    "parquet",
    undefined,
    undefined,
  ]);
});
