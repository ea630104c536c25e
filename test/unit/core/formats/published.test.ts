// Each file is made up, in the shape of a published one.
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { describeProblem } from "../../../../core/base/errors.ts";
import { readDataset } from "../../../../core/formats/dataset.ts";
import { readSettings } from "../../../../core/formats/settings.ts";
import { cuesShown, readSubtitles } from "../../../../core/formats/subtitles.ts";
import { file, json, jsonLines, parquet } from "./files.ts";

const ASKED = { question: "What is held?", options: ["Cup", "Hat"], truth: "B" };
const BY_TEXT = { question: "What is held?", candidates: ["Cup", "Hat"], answer: "Hat" };
const inline = (a, b) => `What is held?\n${a} Cup\n${b} Hat`;
const LV = {
  uid: 7,
  question: inline("(A)", "(B)"),
  answer: "B",
  question_type: ["reasoning", "summary"],
  time_reference: "",
};
const MMMU = {
  id: "dev_Art_Theory_3",
  link_selected: "",
  question: "What is held?",
  options: ["Cup", "Hat"],
  answer: "B",
};
const TEMP = { question: inline("A.", "B."), answer: "B. Hat" };
const problemsOf = async (...args) => (await readDataset(...args)).problems.map(describeProblem).join("\n");

test.each([
  [
    "MVBench with a span",
    () => json("action_sequence.json", [{ ...BY_TEXT, video: "K.mp4", start: 1.5, end: 4 }]),
    {
      id: "action_sequence-1",
      task: "action_sequence",
      clip: { video: "star/Charades_v1_480/K.mp4", start: 1.5, end: 4 },
    },
  ],
  [
    "MVBench, cut",
    () => json("action_sequence.json", [{ ...BY_TEXT, video: "K_1.5_4.0.mp4", start: 1.5, end: 4 }]),
    { clip: { video: "star/Charades_segment/K_1.5_4.0.mp4" } },
  ],
  [
    "MVBench's frames",
    () => json("episodic_reasoning.json", [{ ...BY_TEXT, video: "s1", start: 0, end: 4, fps: 3 }]),
    { clip: { video: "tvqa/frames_fps3_hq/s1", start: 0, end: 4 } },
  ],
  [
    "NExT-QA",
    () =>
      file(
        "test.csv",
        "video,frame_count,question,answer,qid,type,a0,a1,a2,a3,a4\n12,9,What is held?,1,4,TN,Cup,Hat,a,b,c",
      ),
    { id: "12_4", task: "TN", clip: { video: "12.mp4" }, options: ["Cup", "Hat", "a", "b", "c"] },
  ],
  [
    "LVBench",
    () => jsonLines("video_info.meta.jsonl", [{ key: "x-Y", type: "tv", qa: [LV] }]),
    { id: "7", task: "reasoning", clip: { video: "x-Y" }, strata: { type: "tv" } },
  ],
  [
    "LVBench on the Hub",
    () => jsonLines("lv.jsonl", [{ ...LV, key: "x", video_path: "x.mp4" }]),
    { clip: { video: "x.mp4" } },
  ],
  [
    "TempCompass",
    () => json("multi-choice.json", { "9_Rev-1": { speed: [TEMP], order: [] } }),
    { task: "speed", clip: { video: "9_Rev-1.mp4" } },
  ],
  [
    "TempCompass on the Hub",
    () => parquet("t.parquet", [{ ...TEMP, video_id: "9", dim: "speed" }]),
    { task: "speed", clip: { video: "9.mp4" } },
  ],
  [
    "Video-MMMU",
    () => json("p.json", { Perception: { 0: MMMU } }),
    { id: "Perception-dev_Art_Theory_3", task: "Art_Theory" },
  ],
  ["Video-MMMU on the Hub", () => jsonLines("p.jsonl", [MMMU]), { clip: { video: "dev_Art_Theory_3.mp4" } }],
  [
    "VSI-Bench",
    () =>
      jsonLines("t.jsonl", [
        {
          id: 0,
          dataset: "scannet",
          scene_name: "s1",
          question: "What is held?",
          options: ["A. Cup", "B. Hat"],
          ground_truth: "B",
        },
      ]),
    { id: "0", clip: { video: "scannet/s1.mp4" } },
  ],
  [
    "MLVU on the Hub",
    () =>
      jsonLines("m.jsonl", [
        {
          ...BY_TEXT,
          question: inline("(A)", "(B)"),
          answer: "B",
          video_name: "a.mp4",
          task_type: "ego",
          question_id: "Q1",
        },
      ]),
    { id: "Q1", task: "ego", clip: { video: "a.mp4" } },
  ],
])("%s loads as it is published", async (_, source, expected) => {
  const { items, problems } = await readDataset(await source());
  expect(problems).toEqual([]);
  expect(items).toEqual([expect.objectContaining({ ...ASKED, ...expected })]);
});

describe("any other table", () => {
  const table = (label) => file("mine.csv", `Vid,Query,opt1,opt2,opt3,Label,From\na,What is held?,Cup,Hat,,${label},2`);
  const columns = {
    video: "Vid",
    question: "Query",
    options: ["opt1", "opt2", "opt3"],
    answer: "Label",
    start: "From",
  };

  test.each([
    ["letter", "b"],
    ["text", "Hat"],
    ["index0", 1],
    ["index1", 2],
    [undefined, "Hat"],
  ])("loads by its columns, with the answer as %s", async (answerAs, label) => {
    const { items } = await readDataset(table(label), { columns: { ...columns, answerAs } });
    expect(items).toMatchObject([{ ...ASKED, id: "mine-1", clip: { video: "a", start: 2 } }]);
  });

  test.each([[[]], [["a", "b"]]])(
    "keeps the id and the span that it has under our names (options %j)",
    async (options) => {
      const own = file("own.csv", "id,video,question,A,B,answer,start,end\nq1,a.mp4,What?,x,y,1,5,9");
      const { items } = await readDataset(own, { columns: { options, answerAs: "index0" } });
      expect(items).toMatchObject([{ id: "q1", truth: "B", clip: { start: 5, end: 9 } }]);
    },
  );

  test("keeps an option that runs over two lines", async () => {
    const rows = [{ video: "v", question: "Why?\n(A) First,\nthis\n(B) First,\nthat", answer: "B" }];
    const { items } = await readDataset(json("d.json", rows), { columns: { options: [], video: "video" } });
    expect(items[0].options).toEqual(["First,\nthis", "First,\nthat"]);
  });

  test("is refused with its columns, and the mapping to try", async () => {
    expect(await problemsOf(table(0))).toContain(
      '"opt3", "label", "from". To name them, try: --columns question=query,options=opt1+opt2+opt3,answer=label,video=vid --answer-as index0',
    );
  });

  test("has no index guessed, and its problems under its own names", async () => {
    expect(await problemsOf(table(1), { columns })).toMatch(/label.*ambiguous/);
    expect(await problemsOf(table(3), { columns: { ...columns, answerAs: "index1" } })).toContain("count from 1 to 2");
  });
});

describe("a hidden answer", () => {
  const row = (id, answer, options = ["Cup", "Hat"]) => ({ id, video: "v.mp4", question: "What?", options, answer });

  test("is named, and can be skipped", async () => {
    const source = jsonLines("d.jsonl", [row("a", "A"), row("b", "NA"), row("c", "N/A", ["N/A", "Hat"])]);
    expect(await problemsOf(source)).toMatch(/row 2.*Its answer is hidden/);
    expect((await readDataset(source, { skipBadRows: true })).items.map(({ id }) => id)).toEqual(["a", "c"]);
  });

  test("is not an answer that only looks so", async () => {
    expect(await problemsOf(jsonLines("d.jsonl", [row("a", "Na", []), row("b", "hidden", ["Seen", "Hidden"])]))).toBe(
      "",
    );
  });

  test.each([
    ["with no options", [row("a", "NA", [])]],
    ["with no column", [{ id: "a", video_path: "v.mp4", question: "What?", candidates: ["Cup", "Hat"] }]],
  ])("%s is no reference, and is kept only for predictions", async (_, rows) => {
    expect(await problemsOf(jsonLines("d.jsonl", rows))).toContain("--export-predictions");
    expect((await readDataset(jsonLines("d.jsonl", rows), { keepHiddenAnswers: true })).items).toMatchObject([
      { truth: "" },
    ]);
  });
});

describe("subtitles", () => {
  const video = { duration: 100, frameCount: 1000 };
  const SRT =
    '1\r\n00:00:00,000 --> 00:00:01,000\r\n<font color="white">Hello\r\nyou</font>\r\n\r\n2\r\n00:00:01,000 --> 00:00:02,000\r\nUnseen\r\n';

  test("are those on screen at the benchmark's frames, without their markup", () => {
    const spans = readSubtitles(file("a.srt", `\ufeff${SRT}`));
    expect(cuesShown(spans, { frames: 32 }, video)).toEqual([{ time: 0.5, text: "Hello you" }]);
    expect(readSubtitles(file("a.srt", SRT.replace(/\r?\n/g, "\r")))).toEqual(spans);
    expect(() => readSubtitles(file("a.srt", "Notes"))).toThrow("not SRT");
  });

  test("of LongVideoBench go by the clock of their own video", () => {
    const cues = [
      { start: "00:00:56.000", end: "00:00:56.200", line: "Brief" },
      { timestamp: [58, 60], text: "Unseen" },
    ];
    const shown = cuesShown(readSubtitles(json("a.json", cues)), { frames: 16, interleaved: { offset: 50 } }, video);
    expect(shown).toEqual([{ time: expect.closeTo(6.1), text: "Brief" }]);
  });
});

test.each([
  ["a:\n\t- 1", 2, "a tab"],
  ["a: 1\nb:\u00a02", 2, "no-break space"],
  ["a:\n  - b: red\u00a0car", 2, "no-break space"],
])("a settings file %j is refused with its line, and the character's name", (text, row, words) => {
  expect(() => readSettings(file("g.yaml", text), z.unknown())).toThrow(
    expect.objectContaining({ problems: [{ file: "g.yaml", row, message: expect.stringContaining(words) }] }),
  );
  expect(readSettings(file("g.yaml", 'a: "x\u00a0y"\nprompt: Quoi\u00a0?'), z.any()).a).toBe("x\u00a0y");
});
