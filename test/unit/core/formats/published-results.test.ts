// Each file is made up, in the shape that its tool writes.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { analyze } from "../../../support/analyze.ts";
import { scratch } from "../../../support/scratch.ts";

function folderOf(files) {
  const folder = scratch();
  for (const [name, rows] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), Array.isArray(rows) ? rows.map((row) => JSON.stringify(row)).join("\n") : rows);
  }
  return folder;
}

const reportsOf = async (...args) => JSON.parse((await analyze(...args, "--json")).stdout).reports;
const log = (rows) => rows.map((row, doc_id) => ({ doc_id, filtered_resps: "B", ...row }));
const reasonsOf = ({ warnings }) => warnings.map(({ reason }) => reason);
const mvbench = (gt_answer) => ({ target: "a", mvbench_accuracy: { gt_answer, score: Number(gt_answer === "B") } });

test.each([
  ["mvbench_character_order", mvbench("B")],
  ["nextqa_mc_test", { target: "1", exact_match: true }],
  ["egoschema_subset", { target: "1", score: { pred: 1, ground_truth: "1" } }],
  ["perceptiontest_val_mc", { target: "1", accuracy: { answer_id: "1", correct: 1 } }],
  ["tempcompass_multi_choice", { target: "B. Hat", avg_accuracy: { "gt-answer": "B. Hat", rating: 1 } }],
  ["lvbench", { target: "B", lvbench_score: true }],
  ["vsibench", { target: "B", overall: { ground_truth: "B", options: ["A. Cup", "B. Hat"] } }],
  ["other", { target: "7", input: "How many?\nA. 6\nB. 7\nC. 8\nD. 9\nGive the letter." }],
  ["video_mmmu_perception", { target: "J", filtered_resps: "J", mmmu_acc: { answer: "J", parsed_pred: "J" } }],
])("lmms-eval's log of %s is read as its own marks have it", async (task, row) => {
  const [report] = await reportsOf(`8f=${folderOf({ [`1_samples_${task}.jsonl`]: log([row]) })}`);
  expect([report.outcomes.correct, reasonsOf(report)]).toEqual([1, []]);
  expect(report.summary).toMatch(/^\d+f gets 100.0% on 1 item;/);
});

test("a mark that differs from ours is reported", async () => {
  const rows = log([{ target: "1", exact_match: false }]);
  const [{ warnings }] = await reportsOf(`8f=${folderOf({ "1_samples_nextqa_mc_test.jsonl": rows })}`);
  expect(warnings[0].message).toContain("It marks 0 of them right, and 1 wrong");
});

test("an output folder gives a report for each model, and MVBench's logs are one benchmark", async () => {
  const folder = folderOf({
    "org__a/1_results.json": "{}",
    "org__a/1_samples_mvbench_action_count.jsonl": log([mvbench("B"), mvbench("B"), mvbench("B")]),
    "org__a/1_samples_mvbench_moving_count.jsonl": log([mvbench("A")]),
    "org__b/1_samples_mvbench_moving_count.jsonl": log([mvbench("B")]),
  });
  const [a, b] = await reportsOf(`8f=${folder}`);
  expect([a.provenance.model, b.provenance.model, a.budget.conditions[0].accuracy]).toEqual(["org/a", "org/b", 75]);
  expect(a.benchmark.scores).toEqual([
    {
      condition: "8f",
      score: 50,
      groups: [
        { group: "action_count", score: 100 },
        { group: "moving_count", score: 0 },
      ],
    },
  ]);
});

test("an older log, beside its summary, and Video-MME's own results give the same figures", async () => {
  const asked = ["long", "short", "medium"].map((duration, index) => ({
    duration,
    question_id: `00${index}-1`,
    options: ["A. Cup.", "B. Hat."],
    answer: index ? "B" : "A",
  }));
  const logs = log(asked.map((doc) => ({ doc, target: doc.answer, filtered_resps: ["A hat."] })));
  const own = asked.map(({ duration, ...row }, video_id) => ({
    video_id,
    duration,
    questions: [{ ...row, response: "B" }],
  }));
  for (const files of [
    { "results.json": "{}", "videomme.json": JSON.stringify({ args: {}, logs }) },
    { "output.json": JSON.stringify(own) },
  ]) {
    const { stdout } = await analyze(`8f=${folderOf(files)}`);
    expect(stdout).toMatch(
      /Video-MME: pooled over items\n.*\nOverall +66\.7\nshort +100\.0\nmedium +100\.0\nlong +0\.0\n/,
    );
  }
});

test.each([
  ["relevance", "[1, 2, 3, 4]", "1011", 56.25],
  ["logic", "[1, 2, 3, 4]", "1011", 6.25],
  ["logic", "[1, [2, 3], 4]", "1011", 100 / 3],
  ["logic", "[[1, 2], 3, 4]", "0111", 10],
  ["logic", "[[1, 2], 3, 4]", "1111", 100],
])("Video-MME-v2 scores a %s group %s with the marks %s as %d", async (group_type, group_structure, marks, score) => {
  const row = (video, mark, index) => ({
    v2: { question_id: `${video}-${index + 1}`, answer: "AB"[mark], group_type, group_structure },
  });
  const rows = log([...[...marks].map((mark, index) => row("001", mark, index)), row("002", 1, 0)]);
  const [report] = await reportsOf(`8f=${folderOf({ "1_samples_videomme_v2.jsonl": rows })}`);
  expect(report.benchmark.scores[0].score).toBeCloseTo(score);
  expect(reasonsOf(report)).toContain("GROUPS_INCOMPLETE");
});

test("VLMEvalKit's names give the model, the dataset and a plain budget, and its bad row is named", async () => {
  const sheet =
    "index\tvideo\tcandidates\tanswer\tprediction\n0\tv\t['Cup', 'Hat']\tB. Hat\tB\n1\tw\t['', 'Hat']\tHat\tB\n";
  const names = ["8frame", "16frame_nopack_nosubs"].map((end) => [`my_model_TempCompass_MCQ_${end}.tsv`, sheet]);
  const [{ provenance, budget, warnings }] = await reportsOf(folderOf(Object.fromEntries(names)));
  expect(provenance).toMatchObject({ model: "my_model", dataset: "TempCompass_MCQ" });
  expect(budget.conditions).toMatchObject([
    { condition: "8f", accuracy: 100 },
    { condition: "16f", accuracy: 100 },
  ]);
  expect(warnings[0].message).toContain("An option is empty");
});

test("a wide table is scored by its benchmark's answers", async () => {
  const items = ["1-1", "1-2"].map((id) => ({ id, video: "v", question: "Q?", options: ["x", "y"], answer: "B" }));
  const folder = folderOf({ "wide.csv": "sample_id,16f_151k,textonly,note\n1-1,B,,x\n1-2,B,B,y\n", "q.jsonl": items });
  await expect(analyze(join(folder, "wide.csv"))).rejects.toMatchObject({
    problems: [{ message: expect.stringContaining("--answers") }],
  });
  const [report] = await reportsOf(join(folder, "wide.csv"), "--answers", join(folder, "q.jsonl"));
  expect([report.budget.conditions.map(({ accuracy }) => accuracy), report.outcomes.unparsed]).toEqual([[50, 100], 1]);
});

test("--skip-bad-rows names each, and goes on", async () => {
  const path = join(folderOf({ "r.csv": "item,condition,correct\na,8f,1\nb,8f,maybe\n" }), "r.csv");
  await expect(analyze(path)).rejects.toMatchObject({ reason: "RESULTS_INVALID" });
  const [{ items, warnings }] = await reportsOf(path, "--skip-bad-rows");
  expect([items, warnings[0].reason]).toEqual([1, "ROW_SKIPPED"]);
});

test("VLMEvalKit's sheet of Video-MME-v2 gives the group score", async () => {
  const rows = [0, 1, 2, 3].map((index) => `${index},7,"A. Cup\nB. Hat",B,${"BBAB"[index]},logic,"[1, 2, 3, 4]"`);
  const sheet = ["index,video,options,answer,prediction,group_type,group_structure", ...rows].join("\n");
  const [{ benchmark }] = await reportsOf(folderOf({ "m_Video-MME-v2_8frame.tsv": sheet }));
  expect(benchmark.scores[0].score).toBe(25);
});

test("a model's budgets are joined although another folder holds more models", async () => {
  const logs = (...models) =>
    folderOf(Object.fromEntries(models.map((one) => [`${one}/1_samples_lvbench.jsonl`, log([{ target: "B" }])])));
  const reports = await reportsOf(`8f=${logs("org__m", "org__n")}`, `16f=${logs("org__m")}`);
  expect(reports.map(({ provenance, budget }) => [provenance.model, budget.conditions.length])).toEqual([
    ["org/m", 2],
    ["org/n", 1],
  ]);
});
