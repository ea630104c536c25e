import { describe, expect, test } from "vitest";
import { describeProblem } from "../../../../core/base/errors.ts";
import { readResults } from "../../../../core/formats/results.ts";
import { file, json, jsonLines, workbook } from "./files.ts";

const alone = (source, condition) => ({ path: source.name, files: [source], condition });
const brief = ({ results }) => results.map(({ item, condition, outcome }) => `${item} ${condition} ${outcome}`);
const reasons = ({ warnings }) => warnings.map(({ reason }) => reason);
const problemsOf = async (sources) =>
  (await readResults(sources, {}).catch((error) => error)).problems.map(describeProblem);

describe("budgets in our own table", () => {
  test("have one spelling, and further columns that an item's rows agree on are strata", async () => {
    const text =
      "item,condition,correct,duration,latency\nq,TEXT,1,short,2\nq,16f@151k,0,short,3\nq,32f,0,short,3\nr,text,1,long,2";
    const [set] = await readResults([alone(file("r.csv", text))], { duration: "Short", condition: "text|16f" });
    expect(brief(set)).toEqual(["q text correct", "q 16f wrong"]);
    expect(set.results.map(({ strata }) => strata)).toEqual([{ duration: "short" }, { duration: "short" }]);
  });

  test("a repeated trial counts once, and has failed if its rows disagree", async () => {
    const text = "item,condition,correct\nsame,16f,1\nsame,16f,1\nretried,16f,\nretried,16f,0\ntorn,16f,1\ntorn,16f,0";
    const [set] = await readResults([alone(file("r.csv", text))], {});
    expect(brief(set)).toEqual(["same 16f correct", "retried 16f wrong", "torn 16f failed"]);
    expect(set.duplicates.map(({ item }) => item)).toEqual(["same", "retried", "torn"]);
    expect(set.warnings[0].message).toContain('"torn" at 16f (r.csv, row 7)');
  });
});

describe("the scalegrid table", () => {
  const TABLE = [
    "sample_id,model,split,config,predicted_option,ground_truth_option,correct,source_tag,protocol_note",
    "001-1,m,V1_short,textonly,,C,0,raw,",
    "001-1,m,V1_short,64f_151k,C,C,1,raw,",
    "001-2,m,V1_short,32f_302k,A,,0,raw,",
    "001-1,m,V1_short,128f_input224,C,C,1,raw,fallback",
    "001-1,m,V1_short,64f_151k,A,C,0,cache,",
    "001-1,m,V2_medium,64f_151k,A,B,0,raw,",
  ].join("\n");

  test("gives a set for each model, split and source", async () => {
    const sets = await readResults([alone(file("s.csv", TABLE))], {});
    expect(sets.map(({ provenance, source }) => `${provenance.dataset} ${source}`)).toEqual([
      "V1_short raw",
      "V1_short cache",
      "V2_medium raw",
    ]);
    expect(brief(sets[0])).toEqual([
      "001-1 text unparsed",
      "001-1 64f correct",
      "001-2 32f@302k wrong",
      "001-1 128f+input224 correct",
    ]);
    expect(sets[0].results[2]).toEqual({
      item: "001-2",
      condition: "32f@302k",
      clip: "001",
      task: "all",
      choice: "A",
      outcome: "wrong",
      score: 0,
    });
  });

  test("is filtered by its own columns, and refuses an unknown config", async () => {
    expect(await readResults([alone(file("s.csv", TABLE))], { split: "V2_medium" })).toHaveLength(1);
    expect(await problemsOf([alone(file("s.csv", TABLE.replace("textonly", "blind")))])).toEqual([
      expect.stringMatching(/row 2, config: "blind"/),
    ]);
  });
});

describe("lmms-eval", () => {
  const sample = (doc_id, filtered_resps, pred_answer = "B", answer = "B") => ({
    doc_id,
    target: answer,
    filtered_resps,
    doc_hash: "same",
    videomme_perception_score: {
      question_id: `001-${doc_id}`,
      duration: "short",
      task_category: "OCR",
      pred_answer,
      answer,
    },
  });

  test("files join under their conditions, past a failed call and half a line", async () => {
    const low = jsonLines("1_samples_videomme.jsonl", [
      sample(1, "B."),
      sample(2, ["Based on this, the answer is C."]),
      sample(3, ""),
    ]);
    const whole = jsonLines("", [sample(1, ["(B)"]), sample(2, "[LMMS_EVAL_REQUEST_FAILED after 5 retries]")]);
    const high = file("b.jsonl", `${whole.bytes}{"doc_id": 3, "tar`);
    const [set, ...others] = await readResults([alone(low, "16f"), alone(high, "64f")], {});
    expect(others).toEqual([]);
    expect(brief(set)).toEqual([
      "001-1 16f correct",
      "001-2 16f wrong",
      "001-3 16f unparsed",
      "001-1 64f correct",
      "001-2 64f failed",
    ]);
    expect(set.results[1]).toMatchObject({
      clip: "001",
      task: "OCR",
      choice: "C",
      truth: "B",
      strata: { duration: "short" },
    });
    expect(reasons(set)).toEqual(["ROWS_UNREADABLE", "REPLIES_READ_DIFFERENTLY"]);
  });

  test("an older file's options are read, and MLVU's repeated question is two items", async () => {
    const row = {
      target: "B",
      filtered_resps: ["Hat"],
      doc: { candidates: ["Cup", "Hat"], video_name: "v.mp4" },
      mlvu_percetion_score: { question_id: "What?", answer: "B" },
    };
    const files = [
      jsonLines(
        "out/1_samples_mlvu.jsonl",
        [0, 1].map((doc_id) => ({ doc_id, ...row })),
      ),
      json("out/1_results.json", { results: {} }),
    ];
    const [set] = await readResults([{ path: "out", files, condition: "8f" }], {});
    expect([brief(set), set.provenance.dataset, set.results[0].clip]).toEqual([
      ["0 8f correct", "1 8f correct"],
      "mlvu",
      "v.mp4",
    ]);
  });

  test("refuses a file without a condition, open-ended rows, and files whose ids mean other questions", async () => {
    const source = jsonLines("a.jsonl", [sample(1, "B")]);
    expect(await problemsOf([alone(source)])).toEqual([expect.stringContaining("16f=PATH")]);
    const open = jsonLines("a.jsonl", [{ doc_id: 0, target: "A chase.", filtered_resps: "A race." }]);
    expect(await problemsOf([alone(open, "8f")])).toEqual([expect.stringContaining("Only multiple choice")]);
    const other = jsonLines("b.jsonl", [sample(1, "B", "B", "D")]);
    expect(await problemsOf([alone(source, "8f"), alone(other, "16f")])).toEqual([
      expect.stringMatching(/truth is "D" here, but "B"/),
    ]);
  });
});

describe("VLMEvalKit", () => {
  const sheet = (name, ...predictions) =>
    workbook(name, {
      Sheet1: [
        ["index", "video", "duration", "question", "candidates", "answer", "task_type", "prediction"],
        ...predictions.map((prediction, index) => [
          index,
          "abc",
          "short",
          "What?",
          `['A. Cup.', "B. Hat's rim."]`,
          "B",
          "OCR",
          prediction,
        ]),
      ],
    });

  test("files join by the model, dataset and budget in their names", async () => {
    const sources = [
      await sheet("out/llava_video_7b_Video-MME_8frame.xlsx", "B", "Failed to obtain answer via API.", null),
      await sheet("out/llava_video_7b_Video-MME_0.5fps_subs.xlsx", "Cup."),
      await sheet("out/other_Video-MME_8frame.xlsx", "B"),
    ];
    const [set, other] = await readResults(
      sources.map((source) => alone(source)),
      {},
    );
    expect(brief(set)).toEqual(["0 8f correct", "1 8f failed", "2 8f failed", "0 0.5fps+subs wrong"]);
    expect(set.results[0]).toMatchObject({
      clip: "abc",
      options: ["Cup.", "Hat's rim."],
      strata: { duration: "short" },
    });
    expect([set, other].map(({ provenance }) => `${provenance.model} ${provenance.dataset}`)).toEqual([
      "llava_video_7b Video-MME",
      "other Video-MME",
    ]);
    expect((await problemsOf([alone(sources[2], "16f")]))[0]).toMatch(/name says 8f, but it was given as 16f/);
  });

  test("MLVU's answer is an option's text, and its open-ended rows can be left out", async () => {
    const text =
      "index\tvideo\tcandidates\tanswer\tprediction\n0.0\tv\t['B', 'A']\tA\t(B)\n1\tv\t['x', 'y']\tz\tA\n2\tv\t\tA chase.\tA race.";
    const sources = [alone(file("m_MLVU_64frame.tsv", text))];
    expect(await problemsOf(sources)).toEqual([expect.stringMatching(/row 4, candidates: .*kind=multiple-choice/)]);
    const [set] = await readResults(sources, { kind: "multiple-choice" });
    expect(brief(set)).toEqual(["0 64f correct", "1 64f failed"]);
    expect(set.results[1].failure).toContain('"z" is not exactly one of the options');
  });
});
