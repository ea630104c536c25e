import { describe, expect, test } from "vitest";
import { describeProblem } from "../../../../core/base/errors.ts";
import { readResults } from "../../../../core/formats/results.ts";
import { file, json, jsonLines, workbook } from "./files.ts";

const alone = (source, condition) => ({ path: source.name, files: [source], condition });
const table = (text, name = "r.csv") => alone(file(name, text));
const folder = (files) => ({ path: "out", files });
const resultsOf = async (source, where = {}) => (await readResults([source], where))[0].results;
const verdicts = (results) => results.map(({ outcome, score }) => [outcome, score]);

async function problemsOf(sources, where = {}) {
  const error = await readResults(sources, where).catch((thrown) => thrown);
  expect(error.reason).toBe("RESULTS_INVALID");
  return error.problems.map(describeProblem);
}

describe("our own table", () => {
  test.each([
    ["CSV", () => file("r.csv", "item,condition,correct\n007,alone,1\n007,1,0\n")],
    [
      "a spreadsheet's CSV",
      () => file("r.csv", "\ufeffRun 3;;\r\n\r\n Correct;ITEM;Condition\r\nTRUE;007;Alone\r\nFALSE;007;1,0\r\n"),
    ],
    [
      "JSON",
      () =>
        json("r.json", [
          { item: "007", condition: "alone", correct: true },
          { item: "007", condition: 1, correct: 0 },
        ]),
    ],
    [
      "xlsx",
      () =>
        workbook("r.xlsx", {
          One: [
            ["item", "condition", "correct"],
            ["007", "alone", true],
            ["007", 1, 0],
          ],
        }),
    ],
  ])("reads %s", async (_form, make) => {
    const source = await make();
    const item = { item: "007", clip: "007", task: "all" };
    expect(await readResults([alone(source)], {})).toStrictEqual([
      {
        kind: "trials",
        results: [
          { ...item, condition: "alone", outcome: "correct", score: 1 },
          { ...item, condition: "1", outcome: "wrong", score: 0 },
        ],
        provenance: { files: [source.name], versions: {}, calibration: false },
        warnings: [],
      },
    ]);
  });

  test("a trial without a result has failed, and is never wrong", async () => {
    const text = "item,condition,correct,outcome,failure\nq,1,,,\nq,2,0,failed,\nq,3,0,,timeout\nq,4,,Refused,\n";
    const failed = ["failed", undefined];
    expect(verdicts(await resultsOf(table(text)))).toEqual([failed, failed, failed, ["refused", 0]]);
  });

  test("keeps a fractional score, and counts it as correct from a half", async () => {
    const [set] = await readResults([table("item;condition;score\nq;1;0,5\nq;2;0,49\n")], {});
    expect(verdicts(set.results)).toEqual([
      ["correct", 0.5],
      ["wrong", 0.49],
    ]);
    expect(set.warnings).toMatchObject([{ reason: "PARTIAL_CREDIT" }]);
  });

  test("a score of a metric is neither correct nor wrong", async () => {
    const [set] = await readResults([table("item,condition,score,metric\nq,1,0.7,f1\n")], {});
    expect(set).toMatchObject({ metric: "f1", results: [{ outcome: "scored", score: 0.7 }], warnings: [] });
  });

  test("reads the answer out of a response", async () => {
    const rows = ["The answer is B", "None", "A or B", "", null].map((response, index) => ({
      item: "q",
      condition: index + 1,
      response,
      truth: "b",
      options: ["None", "Hat"],
    }));
    const [set] = await readResults([alone(jsonLines("r.json", rows))], {});
    expect(set.results.map(({ outcome, choice }) => choice ?? outcome)).toEqual([
      "B",
      "A",
      "unparsed",
      "unparsed",
      "failed",
    ]);
    expect(set.results.map(({ score }) => score)).toEqual([1, 0, 0, 0, undefined]);
    expect(set.warnings).toMatchObject([{ reason: "EMPTY_RESPONSES" }]);
  });

  test("leaves other people's apostrophes alone", async () => {
    expect(await resultsOf(table("item,condition,correct\n'90s,1,1\n"))).toMatchObject([{ item: "'90s" }]);
  });

  const MIXED = "item,condition,correct,model,source\nq,1,1,a,raw\nq,1,0,b,raw\nq,1,0,a,cache\nq,16f,1,c,raw\n";

  test("gives each model and source its own set, and checks only the rows that the filter keeps", async () => {
    const sets = await readResults([table(MIXED)], { Condition: "1" });
    expect(sets.map(({ provenance, results }) => [provenance.model, results.length])).toEqual([
      ["a", 1],
      ["b", 1],
      ["a", 1],
    ]);
    expect(sets[2].warnings[0].message).toContain('"cache"');
  });

  test("keeps paths apart, and joins a folder's tables and files that are given a condition", async () => {
    const [one, two] = ["1", "2"].map((condition) =>
      file(`${condition}.csv`, `item,condition,correct\nq,${condition},1\n`),
    );
    expect(await readResults([alone(one), alone(two)], {})).toHaveLength(2);
    expect(await resultsOf(folder([one, two, file("notes.md", "Hello"), file("out/~$1.xlsx", "lock")]))).toHaveLength(
      2,
    );
    const bare = (name, condition) => alone(file(name, "item,correct\nq,1\n"), condition);
    expect(await readResults([bare("a.csv", "alone"), bare("b.csv", "1")], {})).toMatchObject([
      { results: [{ condition: "alone" }, { condition: "1" }], provenance: { files: ["a.csv", "b.csv"] } },
    ]);
  });

  test.each([
    ["item,correct\nq,1", /^r.csv: The file does not say how many frames/],
    ["item,condition,correct\nq,text,1\nq,16,1", /row 2, condition: .* mix positions and budgets/],
    ["item,condition\nq,1", /One of the columns correct/],
    ["item,condition,correct", /no rows/],
    ["item,condition,correct\n,1,1", /row 2, item: A value is needed/],
    ["item,condition,correct\nq,0,1", /row 2, condition: "0" is not a condition/],
    ["item,condition,correct\nq,1,maybe", /row 2, correct: "maybe"/],
    ["item,condition,correct\nq,1,0.5", /not 1 or 0/],
    ["item,condition,score\nq,1,80", /not from 0 to 1/],
    ["item,condition,score,metric\nq,1,1,f1\nr,1,1,bleu", /row 3, metric: The scores mix/],
    ["item,condition,outcome\nq,1,scored", /scored needs a score/],
    ["item,condition,correct,frames\nq,2fps,1,1.024", /frames: 1.024 is not a whole number/],
    ["item,condition,outcome\nq,1,good", /"good" is not one of/],
    ["item,condition,correct,outcome\nq,1,1,failed", /contradicts/],
    ["item,condition,correct\nq,1,1\nq,01,0", /row 3, item: "q" under condition 1 is also in row 2/],
    ["item,condition,correct,task\nq,1,1,OCR\nq,2,0,AP", /row 3, task: .* "AP" here, but "OCR" in row 2/],
    ["item,condition,response,truth\nq,1,A,A", /options: A value is needed/],
    ['item\tcondition\tresponse\ttruth\toptions\nq\t1\tA\tC\t["x","y"]', /"C" is not the letter/],
    ["item,condition,correct,provenance\nq,1,1,{", /row 2, provenance/],
    ['item\tcondition\tcorrect\tprovenance\nq\t1\t1\t{"calibration":"no"}', /provenance: .* calibration/],
    ['item\tcondition\tcorrect\tprovenance\nq\t1\t1\t{"settings":{"seed":"x"}}', /provenance: .* seed/],
  ])("refuses %j", async (text, cause) => {
    expect(await problemsOf([table(text)])).toEqual([expect.stringMatching(cause)]);
  });

  test("refuses a filter or a condition that does not fit, and an empty folder", async () => {
    expect(await problemsOf([table(MIXED)], { split: "x" })).toEqual([expect.stringMatching(/no column "split"/)]);
    expect(await problemsOf([table(MIXED)], { model: "z" })).toEqual(['r.csv: No row matches "model=z".']);
    const source = file("r.csv", "item,condition,correct\nq,1,1");
    expect(await problemsOf([alone(source, "2")])).toEqual([expect.stringMatching(/was given as condition 2/)]);
    expect(await problemsOf([alone(source, "top")])).toEqual([expect.stringMatching(/"top" is not a condition/)]);
    expect(await problemsOf([folder([])])).toEqual(["out: The folder holds no results files."]);
  });

  test("gives the problems of every path at once", async () => {
    const text = "item,condition,correct\nq,x,1\nq,1,7";
    expect(await problemsOf([table(text, "a.csv"), table(text, "b.csv")])).toHaveLength(4);
  });
});

describe("a Video-LevelGauge folder", () => {
  const series = (positions, make) =>
    Array.from({ length: positions + 1 }, (_, index) => make(`out/${positions}-0${index}.json`, index));
  const totals = (name, index) =>
    json(name, {
      "Count Problem": { yes_count: index, no_count: 9 - index, accuracy: index / 9 },
      "New Task": { yes_count: 1, no_count: 0 },
      "Total examples": 10,
    });
  const predictions = (name, index) =>
    jsonLines(name, [
      {
        task_name: "Spatial Relationship",
        question: "Where?",
        id: 4,
        answer_number: 1,
        candidates: ["Left", "Right"],
        answer: "Right",
        pred: ["(B) Right", "###failed_response", "A"][index],
      },
    ]);

  test("of totals has its positions from 1, and the last file alone", async () => {
    const [set] = await readResults([folder(series(2, totals).reverse())], { task: "Count Problem" });
    expect(set).toEqual({
      kind: "totals",
      totals: ["1", "2", "alone"].map((condition, correct) => ({ condition, task: "CP", correct, items: 9 })),
      provenance: { files: ["out"], versions: {}, calibration: false },
      warnings: [],
    });
  });

  test("of predictions has its replies read", async () => {
    const results = await resultsOf(folder(series(2, predictions)));
    expect(results).toMatchObject([
      { item: "4", condition: "1", task: "RR", outcome: "correct", choice: "B", truth: "B" },
      { condition: "2", outcome: "failed" },
      { condition: "alone", outcome: "wrong", choice: "A" },
    ]);
  });

  test("gives a set for each number of positions, and names the tables that it left", async () => {
    const sets = await readResults([folder([...series(3, totals), ...series(2, predictions), file("x.csv", "")])], {});
    expect(sets.map(({ kind }) => kind)).toEqual(["trials", "totals"]);
    expect(sets[0].warnings).toMatchObject([{ reason: "UNREAD_FILES" }]);
  });

  test("may be given file by file", async () => {
    const sources = series(2, totals).map((source) => alone(source));
    expect(await readResults(sources, {})).toEqual(await readResults([folder(series(2, totals))], {}));
  });

  test("warns when the positions count different items", async () => {
    const files = series(2, (name, index) => json(name, { OCR: { yes_count: 1, no_count: index } }));
    expect((await readResults([folder(files)], {}))[0].warnings).toMatchObject([{ reason: "UNEVEN_TOTALS" }]);
  });

  test.each([
    ["a missing file", series(2, totals).slice(0, 2), /^out: 2-02.json \(the probe alone\) is missing/],
    ["a file past the last", [...series(2, totals), totals("2-03.json", 3)], /run from 2-00.json to 2-02.json/],
    ["two kinds", series(2, totals).with(1, predictions("2-01.json", 0)), /^2-01.json: The files beside/],
    ["a broken file", series(2, totals).with(1, file("2-01.json", "{\n")), /^2-01.json, row 2: This is not valid JSON/],
    [
      "a bad count",
      series(2, totals).with(1, json("2-01.json", { CP: { yes_count: -1, no_count: 2 } })),
      /whole numbers/,
    ],
    [
      "a missing task",
      series(2, totals).with(1, json("2-01.json", { CP: { yes_count: 1, no_count: 2 } })),
      /"New Task"/,
    ],
    ["an empty file", series(2, predictions).with(1, file("2-01.json", "")), /^2-01.json: The file is empty/],
  ])("is refused for %s", async (_fault, files, cause) => {
    expect(await problemsOf([folder(files)])).toEqual([expect.stringMatching(cause)]);
  });

  test("can be filtered by task only", async () => {
    const sources = [folder(series(2, totals))];
    expect(await problemsOf(sources, { model: "m" })).toEqual([expect.stringMatching(/no column "model"/)]);
    expect(await problemsOf(sources, { task: "AP" })).toEqual(['out: No row matches "task=AP".']);
  });
});
