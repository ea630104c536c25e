import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, evaluate, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { serverForTest, startModelServer } from "../../../support/stand-ins/model-server.ts";

const settings = { protocol: "budget", budgets: ["text", "1f", "2f"] };
const [CLIPS, TRIALS, AT_LOOK] = [30, 90, 30];
const right = ({ prompt }) => askedIn(prompt).truth;
const wrong = (call) => (right(call) === "A" ? "B" : "A");

let platform;
let api;
let server;
let files;
let dataset;
let baseline;
let firstThird;
let checkpoints = 0;

function serve(answer) {
  Object.assign(server, { answer, calls: [], root: `/weights/${checkpoints}` });
  return { endpoints: [server.url], servedModel: server.model };
}

async function start(answer, stopEarly, own = settings) {
  const checkpoint = `early-${++checkpoints}`;
  await api.createCheckpoint({ model: "m", name: checkpoint, serving: serve(answer) });
  return api.createEvaluation({ model: "m", checkpoint, dataset, settings: own, stopEarly, skipPreflight: true });
}

const asked = () => [...new Set(server.calls.map(({ prompt }) => askedIn(prompt).item))].sort();

beforeAll(async () => {
  [platform, server, files] = await Promise.all([
    startEmbedded(),
    startModelServer({ answer: right }),
    makeNumberedDataset({ clips: CLIPS, questions: 1 }),
  ]);
  api = platform.api;
  dataset = (await api.createDataset({ path: files.path, videos: files.videos })).id;
  baseline = (await evaluate(api, { dataset, server, settings, model: "m", checkpoint: "good" })).evaluation.id;
  const { itemList } = await api.estimateEvaluation({ dataset, settings, listItems: true });
  firstThird = itemList.items.slice(0, CLIPS / 3).map(({ item }) => item);
});
afterAll(() => Promise.all([platform.stop(), server.close()]));

test("a worse model is asked exactly the first third, however late an answer comes, and a retry runs the rest", async () => {
  const late = async (call) => {
    if (askedIn(call.prompt).item === firstThird[0]) await sleep(100);
    return wrong(call);
  };
  const evaluation = await ended(api, await start(late, { baseline }));
  expect(evaluation).toMatchObject({ state: "cancelled", trialsDone: AT_LOOK, failure: { reason: "GATE_FAILED" } });
  expect([server.calls.length, asked()]).toEqual([AT_LOOK, firstThird.toSorted()]);
  const { id } = evaluation;
  expect(await api.getReport({ id })).toMatchObject({ stoppedEarly: true, complete: false, items: CLIPS / 3 });

  const { comparisons } = await api.listComparisons({ candidate: id });
  expect(comparisons).toMatchObject([{ gate: { verdict: "fail" }, candidate: { gateLooks: 2 } }]);
  expect((await api.createComparison({ baseline, candidate: id })).gate).toEqual(comparisons[0].gate);

  expect(await ended(api, await api.retryEvaluation({ id }))).toMatchObject({ state: "completed", trialsDone: TRIALS });
  expect(server.calls).toHaveLength(TRIALS);
});

test("a captioner describes no frame beyond the first third until the look has been taken", async () => {
  const captioner = await serverForTest({ model: "captioner", answer: ({ fingerprint }) => fingerprint });
  await api.createCheckpoint({ model: "captioner", name: "1", serving: { endpoints: [captioner.url] } });
  const own = { protocol: "budget", budgets: ["1f"], captioner: { model: "captioner", checkpoint: "1" } };
  const gate = { rules: [{ metric: "meanAccuracy", min: 90 }] };
  const { id, failure } = await ended(api, await start(wrong, { gate }, own));
  expect([failure.reason, captioner.calls.length]).toEqual(["GATE_FAILED", CLIPS / 3]);
  expect((await ended(api, await api.retryEvaluation({ id }))).state).toBe("completed");
  expect((await ended(api, await start(right, { gate }, { ...own, seed: 1 }))).state).toBe("completed");
  expect(captioner.calls).toHaveLength(CLIPS);
});

test("an unchanged model runs to its end and passes, and the look leaves no comparison", async () => {
  const { id, state } = await ended(api, await start(right, { baseline }));
  expect([state, server.calls.length]).toEqual(["completed", TRIALS]);
  expect((await api.listComparisons({ candidate: id })).comparisons).toEqual([]);
  const gate = { rules: [{ metric: "meanAccuracy", tolerance: 10 }] };
  expect((await api.createComparison({ baseline, candidate: id, gate })).gate.verdict).toBe("pass");
});

test.each([
  ["no baseline", () => [{}], "BASELINE_MISSING"],
  [
    "another source",
    () => [
      { baseline, commonPart: true },
      { ...settings, source: "cache" },
    ],
    "NOT_COMPARABLE",
  ],
  ["a rule on positions", () => [{ baseline, gate: { rules: [{ metric: "pMean" }] } }], "GATE_INVALID"],
  [
    "too few clips",
    () => [
      { baseline, commonPart: true },
      { ...settings, limitClips: 29 },
    ],
    "GATE_INVALID",
  ],
])("an early stop with %s is refused before any call", async (_, terms, reason) => {
  await expect(start(right, ...terms())).rejects.toMatchObject({ reason });
  expect(server.calls).toEqual([]);
});

test("a suite's verdict fails at the early look, and a retry makes another revision of it", async () => {
  const model = "suite";
  const entries = [{ name: "grid", dataset, settings, stopEarly: true }];
  await api.setSuite({ model, entries, baseline: { model: "m", checkpoint: "good" } });
  const decided = async () => {
    let verdict;
    for await (verdict of api.watchVerdict({ model, checkpoint: "bad" }));
    return verdict;
  };
  await api.createCheckpoint({ model, name: "bad", step: 1, serving: serve(wrong) });
  const verdict = await decided();
  expect([verdict.result, server.calls.length]).toEqual(["fail", AT_LOOK]);
  const [{ metrics }] = (await api.getHistory({ model })).points;
  expect(metrics).toMatchObject({ verdict: -1, "grid/accuracy_2f_vs_baseline": expect.closeTo(-100) });

  await api.retryEvaluation({ id: verdict.entries[0].evaluation });
  expect([await decided(), server.calls.length]).toMatchObject([{ result: "fail", revision: 2 }, TRIALS]);
});

test("run --stop-early takes a file as its baseline, and exits with 10 on a partial report", async () => {
  const cwd = scratch();
  const { body } = await fetch(`${platform.url}/v1/evaluations/${baseline}/results?format=csv`);
  await writeFile(join(cwd, "baseline.csv"), body);
  serve(wrong);
  const input = ["--dataset", files.path, "--videos", files.videos, "--protocol", "budget", "--budgets", "text,1f,2f"];
  const target = ["--model", server.model, "--endpoint", server.url, "--server", platform.url, "--skip-preflight"];
  const gate = ["--baseline", "baseline.csv", "--stop-early", "--json"];
  const { code, stdout, stderr } = await runCli(["run", ...input, ...target, ...gate], { cwd });
  expect([code, server.calls.length], stderr).toEqual([10, AT_LOOK]);
  expect(JSON.parse(stdout)).toMatchObject({ stoppedEarly: true, comparison: { gate: { verdict: "fail" } } });
});
