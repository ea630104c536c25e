import { readFile } from "node:fs/promises";
import { join } from "node:path";
import supertest from "supertest";
import { afterAll, beforeAll, expect, test } from "vitest";
import { generateProbes } from "../../calibration/probes/generate.ts";
import { startCalibrationServer } from "../../calibration/server.ts";
import { readResults } from "../../core/formats/results.ts";
import { buildReport } from "../../core/protocols/report.ts";
import { grpcClient, restClient } from "../support/api-clients.ts";
import { runCli } from "../support/cli.ts";
import { ended, evaluate, startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";

const settings = { protocol: "ablation", ablationFrames: 4 };

let platform;
let api;
let rest;
let probes;
let servers;
let dataset;
/** The evaluation of the model that uses the frames' order. */
let id;
let report;

async function post(step, { url, model }) {
  await api.createCheckpoint({ model: "m", name: `s${step}`, step, serving: { endpoints: [url], servedModel: model } });
  let verdict;
  for await (verdict of api.watchVerdict({ model: "m", checkpoint: `s${step}` }));
  return verdict;
}

beforeAll(async () => {
  [platform, probes, ...servers] = await Promise.all([
    startEmbedded(),
    generateProbes({ folder: scratch(), clips: 20 }),
    ...["ordered", "blind"].map((vision) => startCalibrationServer({ curve: "stable", vision })),
  ]);
  ({ api } = platform);
  rest = await restClient(platform);
  dataset = (await api.createDataset({ path: probes.dataset, videos: probes.videos })).id;
  await api.createModel({ name: "m" });
  const entries = [{ name: "abl", dataset, settings }];
  await api.setSuite({ model: "m", entries, baseline: { model: "m", checkpoint: "s1" } });
  id = (await post(1, servers[0])).entries[0].evaluation;
  report = await rest.call("getReport", { id });
});
afterAll(() => Promise.all([platform.stop(), ...servers.map((server) => server.close())]));

const accuraciesOf = ({ conditions }) => Object.fromEntries(conditions.map((one) => [one.condition, one.accuracy]));

test("the model gets the frames of each condition in its order, at times that do not give the order away", async () => {
  expect(report).toMatchObject({ protocol: "ablation", complete: true, outcomes: { unparsed: 0 } });
  const tasks = Object.fromEntries(report.ablation.byTask.map((task) => [task.task, accuraciesOf(task)]));
  expect(tasks.AR.full).toBeGreaterThanOrEqual(80);
  expect(tasks.AR).toMatchObject({ shuffled: tasks.AR.text, single: tasks.AR.text });
  expect(tasks.AR.reversed).toBeLessThanOrEqual(10);
  expect(tasks.AP).toMatchObject({ shuffled: tasks.AP.full, reversed: tasks.AP.full });

  const { trials } = await api.listTrials({ id, pageSize: 5 });
  const frames = {};
  for (const { id: trial, condition } of trials) {
    frames[condition] = (await api.getTrial({ id, trial })).manifest.clips[0]?.frames;
  }
  const field = (condition, name) => frames[condition].map((frame) => frame[name]);
  expect(field("reversed", "hash")).toEqual(field("full", "hash").toReversed());
  expect([field("reversed", "time"), field("shuffled", "time")]).toEqual([
    field("full", "time"),
    field("full", "time"),
  ]);
  expect([frames.single, frames.text]).toEqual([[frames.full[2]], undefined]);
});

test("gRPC, the export and the page give the same report", async () => {
  const grpc = grpcClient(platform);
  expect((await grpc.call("getReport", { id }).finally(grpc.close)).ablation.conditions).toMatchObject(
    report.ablation.conditions,
  );
  const files = [{ name: "trials.csv", bytes: (await rest.call("exportResults", { id })).data }];
  const [set] = await readResults([{ path: "trials.csv", files }], {});
  expect(buildReport(set).ablation).toEqual(report.ablation);
  const { text } = await supertest(platform.url).get(`/v1/evaluations/${id}/report.html`).expect(200);
  expect(text).toMatch(/Accuracy by condition.*<svg.*Order \(full − shuffled\).*Effects by task/s);
});

test("a budget run of the same size buys no reply again, and has a subset too", async () => {
  const budgets = { protocol: "budget", budgets: ["text", "4f"] };
  const run = await ended(
    api,
    await api.createEvaluation({ model: "m", checkpoint: "s1", dataset, settings: budgets }),
  );
  // Of its 120 trials, 8 are asked again to see that the weights are the same. The rest is preflight.
  expect((await api.getUsage({ id: run.id })).calls).toBeLessThan(30);
  const { full, text } = accuraciesOf(report.ablation);
  expect(accuraciesOf((await api.getReport({ id: run.id })).budget)).toEqual({ "4f": full, text });
  const { data } = await rest.call("exportSubset", { id: run.id });
  expect(String(data).trim().split("\n")).toHaveLength(report.ablation.effects[0].lost);
});

test("the subset is a dataset, on which only `full` is right", async () => {
  const path = join(scratch(), "subset.jsonl");
  const { code, stdout } = await runCli(["report", id, "--server", platform.url, "--export-subset", path]);
  const rows = (await readFile(path, "utf8")).trim().split("\n").map(JSON.parse);
  expect([code, new Set(rows.map(({ task }) => task))]).toEqual([0, new Set(["AR"])]);
  expect(stdout).toContain(`${rows.length} items need several frames and their order`);

  const subset = (await api.createDataset({ path, videos: probes.videos })).id;
  const again = await evaluate(api, { dataset: subset, server: servers[0], settings });
  expect(accuraciesOf(again.report.ablation)).toEqual({ full: 100, text: 0, single: 0, shuffled: 0, reversed: 0 });
});

test("a checkpoint that goes blind fails its suite, and history, gauges and the leaderboard follow", async () => {
  expect(await post(2, servers[1])).toMatchObject({ result: "fail" });
  const { points } = await api.getHistory({ model: "m" });
  const order = report.ablation.effects[2].difference;
  expect(points.map(({ metrics }) => metrics["abl/order_effect"])).toEqual([order, 0]);
  expect(points[1].metrics["abl/order_effect_vs_baseline"]).toBeCloseTo(-order);

  const { text } = await supertest(platform.url).get("/metrics").expect(200);
  expect(text).toMatch(/^framegauge_order_effect_ratio\{[^}]*suite_entry="abl"\} 0$/m);
  expect(text).toMatch(/^framegauge_condition_accuracy_ratio\{[^}]*suite_entry="abl",condition="shuffled"\} 0\.\d+$/m);

  const [{ ranked, unranked }] = (await rest.call("getLeaderboard", { dataset, protocol: "ablation" })).boards;
  expect(ranked).toMatchObject([{ checkpoint: "s1", ablation: { orderEffect: order } }]);
  expect(unranked).toMatchObject([{ checkpoint: "s2", unrankedReason: "uninformative" }]);
});

test("a dry run counts the requests and the frames", async () => {
  const [{ url, model }] = servers;
  const files = ["--dataset", probes.dataset, "--videos", probes.videos, "--endpoint", url, "--model", model];
  const flags = ["--protocol", "ablation", "--ablation-frames", 5, "--dry-run", "--server", platform.url];
  const { stdout, stderr } = await runCli(["run", ...files, ...flags]);
  expect(stdout + stderr).toContain("60 items on 20 clips × 5 conditions = 300 requests, with 960 frames in all");
});
