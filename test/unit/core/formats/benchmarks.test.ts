import { describe, expect, test } from "vitest";
import { describeProblem } from "../../../../core/base/errors.ts";
import { defaultDatasetName, readDataset } from "../../../../core/formats/dataset.ts";
import { json, parquet } from "./files.ts";

const problemsOf = async (source, choice) => (await readDataset(source, choice)).problems.map(describeProblem);

describe("Video-MME", () => {
  const ROW = {
    video_id: "042",
    duration: "short",
    domain: "Life Record",
    url: "https://example.com/v",
    videoID: "-abcDEF1234",
    question_id: "042-1",
    task_type: "Counting Problem",
    question: "How many?",
    options: ["A. One.", "B.Two."],
    answer: "B",
  };
  const LONG = { ...ROW, question_id: "900-1", duration: "long", answer: "E" };

  test("names its videos by videoID", async () => {
    expect(await readDataset(parquet("test.parquet", [ROW]))).toEqual({
      items: [
        {
          id: "042-1",
          row: 1,
          clip: { video: "-abcDEF1234.mp4" },
          question: "How many?",
          options: ["One.", "Two."],
          truth: "B",
          task: "Counting Problem",
          strata: { duration: "short", domain: "Life Record" },
        },
      ],
      problems: [],
      warnings: [],
    });
  });

  test("a filter leaves out rows together with their problems, and refuses a value that no row has", async () => {
    const source = json("test.json", [ROW, LONG]);
    expect((await problemsOf(source))[0]).toMatch(/row 2, answer: "E" is not the letter/);
    expect(await readDataset(source, { where: { Duration: "Short" } })).toMatchObject({
      items: [{ id: "042-1" }],
      problems: [],
    });
    expect(await problemsOf(source, { where: { duration: "shrot" } })).toEqual([
      expect.stringMatching(/has long, short/),
    ]);
    expect([{}, { duration: "short|medium" }].map((where) => defaultDatasetName(source, where))).toEqual([
      "test",
      "test.duration-short-medium",
    ]);
  });

  test("v2 has its options in one text, and its videos by padded number", async () => {
    const row = { video_id: 7, question_id: "007-4", question: "Why?", answer: "C", group_type: "logic", level: "2" };
    const { items } = await readDataset(
      parquet("test.parquet", [{ ...row, options: "A. Rain\nor snow\r\nB. None\nC. Wind" }]),
    );
    expect(items).toMatchObject([
      {
        clip: { video: "007.mp4" },
        options: ["Rain\nor snow", "None", "Wind"],
        truth: "C",
        strata: { group_type: "logic", level: "2" },
      },
    ]);
    expect((await problemsOf(json("d.json", [{ ...row, options: "A. Rain\nC. Wind\nD. Sun" }])))[0]).toMatch(
      /should start with "B."/,
    );
  });
});

describe("MLVU", () => {
  const ROW = {
    video: "c.mp4",
    duration: 412.5,
    question: "How many?",
    candidates: ["2", "1", "3"],
    answer: "1",
    question_type: "count",
  };
  const SUMMARY = {
    video: "s.mp4",
    duration: 900,
    question: "Summarise.",
    answer: "A chase.",
    question_type: "summary",
  };
  const FLAWED = json("json/4_count.json", [
    ROW,
    {},
    { ...ROW, question: "Cats?", answer: "4" },
    { ...ROW, question: "Dogs?", candidates: ["1", "1"] },
    { ...ROW, question: "Hens?", candidates: ["1", "2", "2"] },
    ROW,
  ]);

  test("a folder is one dataset, of both kinds", async () => {
    const folder = { name: "json", files: [json("json/9_summary.json", [SUMMARY]), json("json/renamed.json", [ROW])] };
    expect((await readDataset(folder)).items).toMatchObject([
      {
        id: "9_summary-1",
        clip: { video: "9_summary/s.mp4" },
        options: [],
        truth: "A chase.",
        strata: { duration: "long" },
      },
      { id: "4_count-1", clip: { video: "4_count/c.mp4" }, truth: "B", task: "count", strata: { duration: "medium" } },
    ]);
    expect((await readDataset(folder, { where: { kind: "open-ended" } })).items).toHaveLength(1);
    expect(await problemsOf({ name: "json", files: [] })).toEqual(["json: The folder holds no tables."]);
  });

  test("its unusable rows are refused, each by name", async () => {
    expect(await problemsOf(FLAWED)).toEqual([
      "json/4_count.json, row 2: It is empty.",
      expect.stringMatching(/row 3, answer: "4" is not among the options/),
      expect.stringMatching(/row 4, answer: "1" is both option A and B/),
      expect.stringContaining("--skip-bad-rows"),
    ]);
  });

  test("or are skipped on request, and the doubtful ones are kept and named", async () => {
    const { items, problems, warnings } = await readDataset(FLAWED, { skipBadRows: true });
    expect([items.map(({ row }) => row), problems]).toEqual([[1, 5, 6], []]);
    expect(warnings.map(({ reason, message }) => `${reason} ${message}`)).toEqual([
      ...[2, 3, 4].map((row) => expect.stringMatching(`^ROW_SKIPPED .*row ${row}`)),
      expect.stringMatching(/^REPEATED_QUESTIONS .* rows 1 and 6/),
      expect.stringMatching(/^REPEATED_OPTIONS .*"4_count-4"/),
    ]);
  });

  test.each([
    [1, []],
    [501, [ROW]],
  ])("%i bad rows beside %j cannot be skipped", async (length, good) => {
    const source = json("4_count.json", [...Array(length).fill({ ...ROW, answer: "9" }), ...good]);
    expect((await problemsOf(source, { skipBadRows: true })).at(-1)).toMatch(/At most 500 rows/);
  });
});

describe("LongVideoBench", () => {
  const ROW = {
    id: "v_0",
    video_path: "v.mp4",
    question: "What?",
    correct_choice: 2,
    question_category: "S2E",
    duration_group: 600,
  };

  test("reads alike from JSON and from padded Parquet", async () => {
    const padded = { option0: "Cup", option1: "N/A", option2: "Key", option3: "N/A", option4: "N/A" };
    const reading = await readDataset(json("lvb_val.json", [{ ...ROW, candidates: ["Cup", "N/A", "Key"] }]));
    expect(reading.items).toMatchObject([{ truth: "C", task: "S2E", strata: { duration_group: "600" } }]);
    expect(await readDataset(parquet("val.parquet", [{ ...ROW, ...padded }]))).toEqual(reading);
  });

  test("its test file has no answers", async () => {
    const source = json("lvb_test_wo_gt.json", [{ ...ROW, candidates: ["Cup", "Key"], correct_choice: undefined }]);
    expect(await problemsOf(source)).toEqual([expect.stringMatching(/Its answers are hidden/)]);
  });
});

describe("AVSD", () => {
  const TURNS = Array.from({ length: 10 }, (_, turn) => ({ question: `q${turn + 1} ?`, answer: `a${turn + 1} .` }));
  const source = (dialog) =>
    json("valid.json", { type: "val", dialogs: [{ image_id: "AB1CD", caption: "A man.", dialog }] });

  test("asks the tenth turn after the first nine", async () => {
    expect((await readDataset(source(TURNS))).items).toEqual([
      {
        id: "AB1CD",
        row: 1,
        clip: { video: "AB1CD.mp4" },
        question: "q10 ?",
        options: [],
        truth: "a10 .",
        task: "all",
        history: TURNS.slice(0, 9),
      },
    ]);
  });

  test.each([
    [TURNS.slice(1), /this dialogue has 9/],
    [TURNS.with(9, { question: "q ?", answer: "__UNDISCLOSED__" }), /turn 10 is withheld/],
  ])("refuses a dialogue without a tenth answer %#", async (dialog, cause) => {
    expect(await problemsOf(source(dialog))).toEqual([expect.stringMatching(cause)]);
  });
});
