import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeProblem } from "../../../../core/base/errors.ts";
import { requestSchema } from "../../../../core/base/requests.ts";
import { readDataset } from "../../../../core/formats/dataset.ts";
import { unguarded } from "../../../../core/formats/results/guard.ts";
import { readResults } from "../../../../core/formats/results.ts";
import { readSettings } from "../../../../core/formats/settings.ts";
import { readTable } from "../../../../core/formats/table/table.ts";
import { TABLE_CONTENT_TYPES, writeTable } from "../../../../core/formats/table-writer.ts";
import { messageType } from "../../../../protos/schema.ts";
import { file, jsonLines } from "./files.ts";

const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  (text) => Buffer.from(text.replaceAll("’", "\x92"), "latin1"),
];

/** A way to save rows as delimited text. */
const habits = fc
  .record({
    encode: fc.constantFrom(...ENCODINGS),
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    newline: fc.constantFrom("\n", "\r\n", "\r"),
    title: fc.constantFrom([], [["Run 3, final"], []]),
    spell: fc.constantFrom(
      String,
      (name) => name.toUpperCase(),
      (name) => ` ${name.replace("_", " ")} `,
    ),
    reversed: fc.boolean(),
    gaps: fc.boolean(),
    local: fc.boolean(),
    padded: fc.boolean(),
  })
  .map(({ encode, delimiter, newline, title, spell, reversed, gaps, local, padded }) => (name, rows) => {
    const columns = reversed ? Object.keys(rows[0]).reverse() : Object.keys(rows[0]);
    const spelt = (value) => {
      if (typeof value === "object") return JSON.stringify(value);
      if (typeof value === "string") return local ? value.replace("clips/", "clips\\") : value;
      return local ? String(value).replace(".", ",").toUpperCase() : String(value);
    };
    const cellsOf = (row) => columns.map((column) => (padded ? ` ${spelt(row[column])} ` : spelt(row[column])));
    const body = rows.flatMap((row) => (gaps ? [columns.map(() => ""), cellsOf(row)] : [cellsOf(row)]));
    const options = { delimiter, record_delimiter: newline, quoted_match: /[\r\n]/ };
    return file(name, encode(stringify([...title, columns.map(spell), ...body], options)));
  });

const word = fc.constantFrom(
  "None",
  "N/A",
  "null",
  "007",
  "TRUE",
  "café",
  "it’s",
  'a "b"',
  "a, b",
  "a; b|c",
  "1,5",
  "=1+1",
);
const item = fc.record({
  text: word,
  options: fc.uniqueArray(word, { minLength: 2, maxLength: 4 }),
  flag: fc.boolean(),
});
const items = fc.array(item, { minLength: 1, maxLength: 4 });
const lettered = (options) => options.map((option, index) => `${"ABCD"[index]}. ${option}`);

const DATASETS = {
  "our own": ({ text, options }, id) => ({
    id,
    video: "clips/v.mp4",
    question: `${text}\nWhy?`,
    options,
    answer: "B",
    start: 1.5,
    place: text,
  }),
  "Video-LevelGauge": ({ text, options }, id) => ({
    question_id: id,
    video_name: "clips/v.mp4",
    question: text,
    candidates: options,
    answer_number: 1,
  }),
  "Video-MME": ({ text, options }, id) => ({
    question_id: id,
    videoID: id,
    question: text,
    options: lettered(options),
    answer: "B",
    domain: text,
  }),
  "Video-MME-v2": ({ text, options }, id) => ({
    question_id: id,
    video_id: id,
    question: text,
    options: lettered(options).join("\n"),
    answer: "A",
  }),
  MLVU: ({ text, options }) => ({
    video: "v.mp4",
    duration: 412.5,
    question: text,
    candidates: options,
    answer: options[1],
    question_type: "ego",
  }),
  LongVideoBench: ({ text, options }, id) => ({
    id,
    video_path: "clips/v.mp4",
    question: text,
    candidates: options,
    correct_choice: 0,
  }),
  AVSD: ({ text }, id) => ({ image_id: id, dialog: Array(10).fill({ question: text, answer: text }) }),
};
const RESULTS = {
  "our own": ({ text, flag }, id) => ({ item: id, condition: "16f", correct: flag, task: text, seconds: 2.25 }),
  "our own scores": ({ text }, id) => ({ item: id, condition: "alone", score: 0.25, metric: "f1", truth: text }),
  scalegrid: ({ text, flag }, id) => ({
    sample_id: `${id}-1`,
    model: text,
    config: "64f_76k",
    predicted_option: "A",
    correct: flag,
  }),
  VLMEvalKit: ({ text, options }, id) => ({ index: id, candidates: lettered(options), answer: "B", prediction: text }),
};
const rowsOf = (values, make) => values.map((value, index) => make(value, `00${index}`));
const resultsIn = (source) => readResults([{ path: source.name, files: [source] }], {});

test.each(Object.entries(DATASETS))(
  "a dataset in the format %s gives the same items however it was saved",
  async (_name, make) => {
    const itemsIn = async (source) => {
      const { items, problems } = await readDataset(source);
      expect(problems).toEqual([]);
      return items.map(({ row: _row, ...item }) => item);
    };
    const property = fc.asyncProperty(items, habits, async (values, save) => {
      const rows = rowsOf(values, make);
      expect(await itemsIn(save("d.csv", rows))).toEqual(await itemsIn(jsonLines("d.json", rows)));
    });
    await fc.assert(property, { seed: 3, numRuns: 40 });
  },
);

test.each(Object.entries(RESULTS))(
  "results in the format %s are the same however they were saved",
  async (_name, make) => {
    const property = fc.asyncProperty(items, habits, async (values, save) => {
      const [name, rows] = ["m_MLVU_8frame.txt", rowsOf(values, make)];
      expect(await resultsIn(save(name, rows))).toEqual(await resultsIn(jsonLines(name, rows)));
    });
    await fc.assert(property, { seed: 4, numRuns: 40 });
  },
);

const SAMPLE = [{ text: "What?", options: ["Cup", "Hat"], flag: true }];
const LMMS_EVAL = {
  doc_id: 0,
  target: "B",
  filtered_resps: ["B"],
  doc: { options: ["A. x", "B. y"] },
  acc: { answer: "B", pred_answer: "B" },
};

function expectClearProblems({ reason, problems }) {
  expect(reason).toMatch(/_INVALID$/);
  for (const problem of problems) expect(describeProblem(problem)).toMatch(/^f\P{Cc}+$/u);
}

test("any value in any field is read or refused by name, and never a crash", async () => {
  const samples = [...Object.values(DATASETS), ...Object.values(RESULTS)].map((make) => rowsOf(SAMPLE, make)[0]);
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.string({ unit: "binary", maxLength: 3 }));
  const property = fc.asyncProperty(
    fc.constantFrom(...samples, LMMS_EVAL),
    fc.nat(),
    value,
    async (row, place, junk) => {
      const columns = Object.keys(row);
      const source = jsonLines("f", [{ ...row, [columns[place % columns.length]]: junk }]);
      const { items, problems } = await readDataset(source);
      if (items.length === 0) expect(problems).not.toEqual([]);
      await readResults([{ path: "f", files: [source], condition: "16f" }], {}).catch(expectClearProblems);
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 400 });
});

test("a damaged settings file is read or refused by name, and never a crash", () => {
  const schema = requestSchema(messageType("Settings"));
  const text = "Positions: 4\nwhere: {task: 007}\nbudgets:\n  - 16f\nextraBody: &a {x: [1]}\nblind: yes\n";
  const edits = fc.array(fc.tuple(fc.nat(text.length - 1), fc.constantFrom(..."\n\t :-_?&*!{}[],'\"#|A0\0")), {
    maxLength: 3,
  });
  const property = fc.property(edits, (changes) => {
    const damaged = changes.reduce((letters, [place, letter]) => letters.with(place, letter), [...text]).join("");
    try {
      readSettings(file("f", damaged), schema);
    } catch (error) {
      expectClearProblems(error);
      expect(error.problems.filter(({ message }) => message.startsWith("The file cannot be read"))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
});

test.each(Object.keys(TABLE_CONTENT_TYPES))(
  "any table written as %s reads back, formulas in its header included",
  async (format) => {
    const table = {
      name: "labels",
      columns: ["item", "kept", "share", "=sum(a1)"],
      rows: [{ item: "-007", kept: false, share: -0.5, "=sum(a1)": ["x"] }],
    };
    const [row] = (await readTable(file("t", await writeTable(table, format)), ["item", "kept"])).rows;
    const mark = ["jsonl", "parquet"].includes(format) ? "" : "'";
    expect([row.text("item"), row.text("kept"), row.decimal("share"), row.list(`${mark}=sum(a1)`)]).toEqual([
      `${mark}-007`,
      "false",
      -0.5,
      ["x"],
    ]);
    expect(unguarded(row.text("item"))).toBe("-007");
  },
);
