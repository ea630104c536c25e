import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, evaluate, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { serverForTest, startModelServer } from "../../../support/stand-ins/model-server.ts";

const settings = { protocol: "budget", budgets: ["1f"] };
/** The looks are after 10, 16 and 26 clips. That no clip is worse shows a loss of under 34, 23 and 15 points. */
const TRIALS = 40;
const gate = { rules: [{ metric: "meanAccuracy", tolerance: 25 }] };
const right = ({ prompt }) => askedIn(prompt).truth;
const wrong = (call) => (right(call) === "A" ? "B" : "A");

let platform;
let api;
let files;
let dataset;
let baseline;
let checkpoints = 0;

beforeAll(async () => {
  [platform, files] = await Promise.all([startEmbedded(), makeNumberedDataset({ clips: TRIALS, questions: 1 })]);
  ({ api } = platform);
  dataset = (await api.createDataset({ path: files.path, videos: files.videos })).id;
  const server = await startModelServer({ answer: right });
  baseline = (await evaluate(api, { dataset, server, settings, model: "m", checkpoint: "good" })).evaluation.id;
  await server.close();
});
afterAll(() => platform.stop());

const newWeights = (answer) => serverForTest({ answer, root: `/weights/${++checkpoints}` });
const servingOf = ({ url, model }) => ({ endpoints: [url], servedModel: model });

async function evaluateWith(server, terms) {
  await api.createCheckpoint({ model: "m", name: server.root, serving: servingOf(server) });
  return ended(api, await api.createEvaluation({ model: "m", checkpoint: server.root, dataset, settings, ...terms }));
}

test("a sound model ends at the first look that passes, and is no baseline until it is completed", async () => {
  const server = await newWeights(right);
  const { id, failure } = await evaluateWith(server, { passEarly: { baseline, gate } });
  expect([failure.reason, server.calls.length]).toEqual(["GATE_PASSED", 16]);
  expect(await api.getReport({ id })).toMatchObject({
    complete: false,
    stoppedEarly: true,
    provenance: { passedEarly: true },
  });
  expect((await api.listComparisons({ candidate: id })).comparisons).toMatchObject([{ gate: { verdict: "pass" } }]);
  const againstIt = async () => (await api.createComparison({ baseline: id, candidate: baseline, gate })).gate;
  expect(await againstIt()).toMatchObject({ verdict: "inconclusive", obstacles: [{ reason: "STOPPED" }] });

  expect(await ended(api, await api.retryEvaluation({ id }))).toMatchObject({ state: "completed" });
  expect([server.calls.length, (await againstIt()).verdict]).toEqual([TRIALS, "pass"]);
});

test.each([
  ["runs to its end", {}, TRIALS],
  ["with stopEarly too fails at the first look", { stopEarly: {} }, 10],
])("a worse model %s", async (_, more, calls) => {
  const server = await newWeights(wrong);
  const { id } = await evaluateWith(server, {
    passEarly: { baseline, gate: { rules: [{ metric: "meanAccuracy" }] } },
    ...more,
  });
  const { gate: judged } = await api.createComparison({ baseline, candidate: id });
  expect([server.calls.length, judged.verdict]).toEqual([calls, "fail"]);
});

test("a suite's verdict passes early, and the next checkpoint is not held against the partial one", async () => {
  const model = "suite";
  await api.setSuite({ model, gate, entries: [{ name: "grid", dataset, settings, passEarly: true }] });
  async function post(step) {
    const server = await newWeights(right);
    await api.createCheckpoint({ model, name: `step-${step}`, step, serving: servingOf(server) });
    let verdict;
    for await (verdict of api.watchVerdict({ model, checkpoint: `step-${step}` }));
    const parent = verdict.entries[0].judgements.find(({ reference }) => reference === "parent");
    return [verdict.result, server.calls.length, parent.against?.checkpoint];
  }
  expect([await post(1), await post(2), await post(3)]).toEqual([
    ["inconclusive", TRIALS, undefined],
    ["pass", 16, "step-1"],
    ["pass", 16, "step-1"],
  ]);
});

test("run --pass-early takes a file as its baseline, and exits with 0 on a partial report", async () => {
  const [cwd, server] = [scratch(), await newWeights(right)];
  const { body } = await fetch(`${platform.url}/v1/evaluations/${baseline}/results?format=csv`);
  await writeFile(join(cwd, "baseline.csv"), body);
  await writeFile(join(cwd, "gate.json"), JSON.stringify(gate));
  const input = ["--dataset", files.path, "--videos", files.videos, "--protocol", "budget", "--budgets", "1f"];
  const target = ["--model", server.model, "--endpoint", server.url, "--server", platform.url];
  const early = ["--baseline", "baseline.csv", "--gate", "gate.json", "--pass-early", "--json"];
  const { code, stdout, stderr } = await runCli(["run", ...input, ...target, ...early], { cwd });
  expect([code, server.calls.length], stderr).toEqual([0, 16]);
  expect(JSON.parse(stdout)).toMatchObject({ complete: false, comparison: { gate: { verdict: "pass" } } });
});
