import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { describeProblem } from "../../../../core/base/errors.ts";
import { readDataset } from "../../../../core/formats/dataset.ts";
import { file, json, jsonLines, parquet, workbook, workbookWith } from "./files.ts";

const ROWS = [
  { id: "007", video: "a/café.mp4", question: "Who’s there?", options: ["None", "N/A"], answer: "B", start: 1.5 },
  { id: "7", video: "b.mp4", question: "What is held?", options: ["Cup", "Hat"], answer: "Cup", start: null },
];
const ITEMS = [
  {
    id: "007",
    clip: { video: "a/café.mp4", start: 1.5 },
    question: "Who’s there?",
    options: ["None", "N/A"],
    truth: "B",
    task: "all",
  },
  { id: "7", clip: { video: "b.mp4" }, question: "What is held?", options: ["Cup", "Hat"], truth: "A", task: "all" },
];
const CSV =
  "id,video,question,A,B,answer,start\n007,a/café.mp4,Who’s there?,None,N/A,B,1.5\n7,b.mp4,What is held?,Cup,Hat,Cup,\n";
const GRID = CSV.trim()
  .split("\n")
  .map((line) => line.split(","));
const csv = (text) => file("d.csv", text);
const GOOD = { id: "q", video: "v.mp4", question: "What?", options: ["Cup", "Hat", "Key"], answer: "A" };
const readOne = (fields) => readDataset(json("d.json", [{ ...GOOD, ...fields }]));
const problemsOf = async (source) => (await readDataset(await source)).problems.map(describeProblem);

describe("a file, however it was saved", () => {
  test.each([
    ["CSV", () => csv(CSV), [2, 3]],
    ["JSON", () => json("d.json", ROWS), [1, 2]],
    ["JSON in a wrapper", () => json("d.json", { version: 1, items: ROWS }), [1, 2]],
    ["JSON with Python's NaN", () => file("d.json", JSON.stringify(ROWS).replace("null", "NaN")), [1, 2]],
    ["JSON Lines named .json", () => jsonLines("d.json", ROWS), [1, 2]],
    ["Parquet", () => parquet("d.parquet", ROWS), [1, 2]],
    [
      "xlsx with notes and a title",
      () => workbook("d.xlsx", { Notes: [["Read me"]], Data: [["Title"], [], ...GRID] }),
      [4, 5],
    ],
    ["a byte-order mark and CRLF", () => csv(`\ufeff${CSV.replaceAll("\n", "\r\n")}`), [2, 3]],
    ["UTF-16 with tabs", () => csv(Buffer.from(`\ufeff${CSV.replaceAll(",", "\t")}`, "utf16le")), [2, 3]],
    ["big-endian UTF-16", () => csv(Buffer.from(`\ufeff${CSV}`, "utf16le").swap16()), [2, 3]],
    ["Windows-1252", () => csv(Buffer.from(CSV.replace("’", "\x92"), "latin1")), [2, 3]],
    ["semicolons and a decimal comma", () => csv(CSV.replaceAll(",", ";").replace("1.5", "1,5")), [2, 3]],
    ["a title and empty rows", () => csv(`"Probes, 5" tall\n\n${CSV.replace("\n7", "\n,,,\n\n7")}`), [4, 7]],
    ["stray spaces and capitals", () => csv(CSV.replace("id,video", "ID,Video").replaceAll(",", " , ")), [2, 3]],
    ["spaces around quoted cells", () => csv(CSV.replace("What is held?", ' "What is held?" ')), [2, 3]],
    ["columns in another order", () => csv(GRID.map((cells) => cells.toReversed()).join("\n")), [2, 3]],
    ["backslashes", () => csv(CSV.replace("a/", ".\\a\\")), [2, 3]],
    [
      "lists as pandas writes them",
      () =>
        csv(CSV.replace("A,B", "options").replace("None,N/A", `"['None', 'N/A']"`).replace("Cup,Hat", "['Cup' 'Hat']")),
      [2, 3],
    ],
  ])("reads alike: %s", async (_form, make, rows) => {
    const items = ITEMS.map((item, index) => ({ ...item, row: rows[index] }));
    expect(await readDataset(await make())).toStrictEqual({ items, problems: [], warnings: [] });
  });

  test.each([
    ["nothing", () => csv(" \n"), /^d.csv: The file is empty/],
    ["a header alone", () => csv("id,video,question,answer\n"), /no rows/],
    ["an empty list", () => json("d.json", []), /no rows/],
    ["no header", () => csv("1,2,3\n"), /No header row/],
    ["a missing column", () => csv(CSV.replace("answer", "key")), /^d.csv, answer: This column is missing/],
    ["a repeated column", () => csv(CSV.replace("start", "Answer")), /row 1: Two columns are called "answer"/],
    ["a repeated field", () => file("d.json", '[{"id":1,"id":2}]'), /row 1: The field "id" is given twice/],
    ["an unquoted delimiter", () => csv(CSV.replace("1.5", "1,5")), /row 2: The row has more cells/],
    ["an unclosed quote", () => csv(CSV.replace("What", '"What')), /row 3: A quoted cell is not closed/],
    [
      "a quote that swallows a row",
      () => csv(CSV.replace("Who", '"Who').replace("What is held?", '"What"')),
      /row 2: A quoted/,
    ],
    ["a thousands mark or a decimal comma", () => csv(CSV.replace("1.5", '"1,500"')), /row 2, start: "1,500" could be/],
    [
      "mixed encodings",
      () => csv(Buffer.concat([Buffer.from(CSV), Buffer.from([0xe9])])),
      /row \d: The file is not a table in UTF-8/,
    ],
    ["UTF-16 with no mark", () => csv(Buffer.from(CSV, "utf16le")), /row 1: .*UTF-16 with a byte-order mark/],
    ["broken JSON", () => file("d.json", '[\n{"id": 1}\n{"id": 2}]'), /row 3: This is not valid JSON/],
    ["a broken JSON line", () => file("d.jsonl", `${JSON.stringify(GOOD)}\n\n{"id":`), /row 3: This is not valid JSON/],
    ["a cut Parquet file", () => file("d.parquet", parquet("", ROWS).bytes.subarray(0, 99)), /cannot be read/],
    [
      "Python's Infinity",
      () => file("d.json", JSON.stringify(ROWS).replace("1.5", "Infinity")),
      /row 1, start: "Infinity" is not a number/,
    ],
    [
      "an error in a cell",
      () =>
        workbookWith("d.xlsx", GRID, (xml) => xml.replace(/<c r="G2".*?<\/c>/, '<c r="G2" t="e"><v>#DIV/0!</v></c>')),
      /row 2, start: "#DIV\/0!" is not a number/,
    ],
    ["two tables in a workbook", () => workbook("d.xlsx", { One: GRID, Two: GRID }), /Several sheets/],
    [
      "an option turned into a date",
      () => workbook("d.xlsx", { One: [GRID[0], GRID[2].with(4, new Date(0)).with(5, "A")] }),
      /row 2, b: The cell holds a date/,
    ],
  ])("is refused with its cause: %s", async (_fault, make, cause) => {
    expect((await problemsOf(make()))[0]).toMatch(cause);
  });

  test("rows are counted in lines, past a cell with line breaks", async () => {
    const { items } = await readDataset(csv(CSV.replace("Who’s there?", '"Who\nis\nthere?"').replaceAll("\n", "\r\n")));
    expect(items.map(({ row, question }) => [row, question])).toEqual([
      [2, "Who\nis\nthere?"],
      [5, "What is held?"],
    ]);
  });

  test("damage gives items or problems, and never an exception", async () => {
    const samples = [
      csv(CSV),
      json("d.json", ROWS),
      jsonLines("d.jsonl", ROWS),
      await workbook("d.xlsx", { One: GRID }),
    ];
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 });
    const property = fc.asyncProperty(fc.constantFrom(...samples), damage, async ({ name, bytes }, edits) => {
      const damaged = Buffer.from(bytes);
      for (const [place, byte] of edits) damaged[place % damaged.length] = byte;
      const { items, problems } = await readDataset(file(name, damaged));
      expect(items.length + problems.length).toBeGreaterThan(0);
      for (const problem of problems) expect(describeProblem(problem)).toMatch(/^d\.\P{Cc}+$/u);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe("our own format", () => {
  test.each([
    [{ answer: "b" }, "B"],
    [{ answer: "key" }, "C"],
    [{ options: ["B", "A"], answer: "(A)" }, "A"],
    [{ options: [10, 20, 30], answer: 20 }, "B"],
    [{ options: ["TRUE", "FALSE"], answer: false }, "B"],
    [{ options: ["A. One", "B. Two"], answer: "B. Two" }, "B"],
  ])("the answer of %j is %s", async (fields, truth) => {
    expect((await readOne(fields)).items[0].truth).toBe(truth);
  });

  test("reads the optional fields, and drops the options' own letters", async () => {
    const fields = { options: ["(A) Cup", "(B) Hat"], task: "OCR", "Video Type": "aerial", end: 4, history: [] };
    const { items } = await readOne({ ...fields, backgrounds: ["x.mp4", "more\\y.mp4"] });
    expect(items).toMatchObject([{ options: ["Cup", "Hat"], task: "OCR", videoType: "aerial", clip: { end: 4 } }]);
    expect(items[0].backgrounds).toEqual({ 3: ["x.mp4", "more/y.mp4"] });
  });

  const TURN = { question: "Who's there?", answer: "None" };
  test.each([
    [[TURN, TURN]],
    [JSON.stringify([TURN, TURN])],
    [`[${`{'question': "Who's there?", 'answer': 'None'}\n `.repeat(2)}]`],
  ])("a row without options is open-ended, after the history %j", async (history) => {
    const { items } = await readOne({ options: [], answer: "A cup.", history });
    expect(items).toMatchObject([{ options: [], truth: "A cup.", history: [TURN, TURN] }]);
  });

  test("further short columns are strata, and the rest are named", async () => {
    const { items, warnings } = await readOne({
      "Label Source": "generated",
      Level: 2,
      notes: "x".repeat(101),
      tags: [],
    });
    expect(items[0].strata).toEqual({ label_source: "generated", level: "2" });
    expect(warnings[0].message).toContain('"notes", "tags"');
  });

  test.each([
    ["1,200.25", 1200.25],
    ["1.200,25", 1200.25],
    ["1\u202f200,125", 1200.125],
    ["NA", undefined],
    ["NaN", undefined],
  ])("the number %j is %s", async (end, seconds) => {
    expect((await readOne({ end })).items[0].clip).toEqual({ video: "v.mp4", end: seconds });
  });

  test("an accent that is saved apart makes no other task or stratum, but a video's name stays as it is", async () => {
    const apart = "cafe\u0301";
    const { items } = await readOne({ task: apart, place: apart, video: apart });
    expect(items).toMatchObject([{ task: "caf\u00e9", strata: { place: "caf\u00e9" }, clip: { video: apart } }]);
  });

  test("keeps every digit of a long numeric id", async () => {
    const { items } = await readDataset(file("d.json", JSON.stringify([GOOD]).replace('"q"', "12345678901234567891")));
    expect(items[0].id).toBe("12345678901234567891");
  });

  test.each([
    [{ id: " " }, "id", /needed/],
    [{ id: "x".repeat(201) }, "id", /limit is 200/],
    [{ id: "a\0b" }, "id", /"a\\u0000b" holds a control character/],
    [{ task: "\ud800" }, "task", /surrogate/],
    [{ video: "a\nb.mp4" }, "video", /control character/],
    [{ video: "/data/v.mp4" }, "video", /relative/],
    [{ video: "C:\\v.mp4" }, "video", /relative/],
    [{ video: "a\\..\\..\\v.mp4" }, "video", /leads out/],
    [{ backgrounds: ["../v.mp4"] }, "backgrounds", /leads out/],
    [{ answer: "D" }, "answer", /not among the options/],
    [{ answer: 1 }, "answer", /ambiguous/],
    [{ answer: 0 }, "answer", /ambiguous/],
    [{ options: ["1", "2", "3"], answer: "2" }, "answer", /ambiguous/],
    [{ options: ["B", "A"], answer: "A" }, "answer", /could be option A or B/],
    [{ options: ["Cup", "Cup"], answer: "Cup" }, "answer", /ambiguous/],
    [{ options: ["Cup"] }, "options", /2 to 26/],
    [{ options: ["Cup", "", "Key"] }, "options", /Option B is empty/],
    [{ options: "Cup, Hat" }, "options", /must be a list/],
    [{ options: undefined }, "options", /is a letter, but the row has no options/],
    [{ options: undefined, choices: ["Cup", "Hat"], answer: "Cup" }, "choices", /one column called options/],
    [{ A: "Cup", B: "Hat" }, "options", /both/],
    [{ history: [{ question: "Alone?" }] }, "history", /Turn 1 needs/],
    [{ history: "Alone? Yes." }, "history", /list of objects/],
    [{ start: 2, end: 2 }, "end", /end after it starts/],
    [{ start: -1 }, "start", /cannot start/],
    [{ start: "soon" }, "start", /not a number/],
    [{ question: "x".repeat(20_000) }, "question", /limit is 20000/],
    [{ question: "a\0b" }, "question", /NUL/],
  ])("bad row %# is one problem", async (fields, field, message) => {
    const { items, problems } = await readOne(fields);
    expect(items).toEqual([]);
    expect(problems).toEqual([{ file: "d.json", row: 1, field, message: expect.stringMatching(message) }]);
  });

  test("gives every problem at once, and keeps the good rows", async () => {
    const rows = [GOOD, { ...GOOD, answer: "Z" }, "text", { ...GOOD, id: "r" }];
    const { items, problems } = await readDataset(json("d.json", rows));
    expect(items.map(({ id }) => id)).toEqual(["q", "r"]);
    expect(problems.map(({ row, field }) => [row, field])).toEqual([
      [2, "answer"],
      [2, "id"],
      [3, undefined],
    ]);
  });

  test.each([
    [["Red car", "red\u00a0car"], ["SIMILAR_TASKS"]],
    [["OCR", ""], ["ITEMS_WITHOUT_TASK"]],
    [["OCR", "OR"], []],
  ])("the tasks %j give the warnings %j", async (tasks, reasons) => {
    const { warnings } = await readDataset(
      json(
        "d.json",
        tasks.map((task, id) => ({ ...GOOD, id, task })),
      ),
    );
    expect(warnings.map(({ reason }) => reason)).toEqual(reasons);
  });

  test("warns of unread columns and repeated options", async () => {
    const { warnings } = await readOne({ start_time: 3, options: ["Cup", "Cup"] });
    expect(warnings.map(({ reason }) => reason)).toEqual(["UNREAD_COLUMNS", "REPEATED_OPTIONS"]);
  });
});

describe("Video-LevelGauge", () => {
  const ROW = {
    question_id: 7,
    question_type: "Count\u00a0problem",
    video_name: "p.mp4",
    question: "How many?",
    candidates: ["1", "2", "3"],
    answer_number: 2,
    gt_answer: "3",
  };

  test("keeps backgrounds in file order, even when their names are numbers", async () => {
    const backgrounds = ',"3_background":{"b.mp4":{"x":1},"20":0,"3":null},"1_background":["c.mp4"]}';
    const { items, problems } = await readDataset(
      file("d.json", `[${JSON.stringify(ROW).replace(/}$/, backgrounds)}]`),
    );
    expect(problems).toEqual([]);
    expect(items).toEqual([
      {
        id: "7",
        row: 1,
        clip: { video: "p.mp4" },
        question: "How many?",
        options: ["1", "2", "3"],
        truth: "C",
        task: "CP",
        backgrounds: { 4: ["b.mp4", "20", "3"], 2: ["c.mp4"] },
      },
    ]);
  });

  test("a row without candidates is open-ended", async () => {
    const row = { ...ROW, candidates: undefined, answer_number: undefined, gt_answer: "Three cats." };
    expect((await readDataset(json("d.json", [row]))).items).toMatchObject([{ options: [], truth: "Three cats." }]);
  });

  test.each([
    [{ answer_number: 3 }, /answer_number: 3 is not among the options/],
    [{ gt_answer: "2" }, /but gt_answer says "2"/],
    [{ candidates: undefined }, /candidates: A question needs 2 to 26/],
    [{ "9_background": { "b.mp4": 1 } }, /should name 9 videos, but names 1/],
  ])("refuses %j", async (fields, cause) => {
    expect(await problemsOf(json("d.json", [{ ...ROW, ...fields }]))).toEqual([expect.stringMatching(cause)]);
  });
});
