import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import supertest from "supertest";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { generateProbes } from "../../calibration/probes/generate.ts";
import { startCalibrationServer } from "../../calibration/server.ts";
import { readResults } from "../../core/formats/results.ts";
import { buildReport } from "../../core/protocols/report.ts";
import { grpcClient, restClient } from "../support/api-clients.ts";
import { runCli } from "../support/cli.ts";
import { ended, evaluate, startEmbedded, startEvaluation } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const SMALL = { positions: 2, framesPerClip: 2, frameWidth: 160, frameHeight: 120 };

let platform;
let api;
let rest;
let probes;
let dataset;
/** A model that does not find the clip, its position run, and that run's explanation. */
let finder;
let run;
let explained;
/** The id of the explanation of a model that keeps 3 segments. */
let limited;

async function serve(plant) {
  const server = await startCalibrationServer({ curve: [100, 20], ...plant });
  onTestFinished(() => server.close());
  return server;
}

async function explain(id, request) {
  const evaluation = await ended(api, await api.explainEvaluation({ id, lengths: [2], ...request }));
  return { evaluation, report: await api.getReport({ id: evaluation.id }) };
}

const refusalOf = (call) => call.then(undefined, ({ reason, message }) => `${reason}: ${message}`);
const named = ({ explain }) => explain.causes.filter((part) => part.named).map(({ cause }) => cause);

beforeAll(async () => {
  [platform, probes, finder] = await Promise.all([
    startEmbedded(),
    generateProbes({ folder: scratch(), clips: 20 }),
    startCalibrationServer({ curve: [100, 30, 30, 100], remedy: "repeated" }),
  ]);
  ({ api } = platform);
  rest = await restClient(platform);
  dataset = (await api.createDataset({ path: probes.dataset, videos: probes.videos })).id;
});
afterAll(() => Promise.all([platform.stop(), finder.close()]));

test("it finds a planted cause and remedy, for the calls that it estimated", async () => {
  run = await evaluate(api, {
    dataset,
    server: finder,
    settings: { ...SMALL, positions: 4 },
    model: "m",
    checkpoint: "finder",
  });
  const { id } = run.evaluation;
  const estimate = await api.estimateExplanation({ id, lengths: [2, 4] });
  explained = await explain(id, { lengths: [2, 4] });
  const { evaluation, report } = explained;
  expect(named(report)).toEqual(["finding"]);
  expect(report).toMatchObject({
    complete: true,
    explain: {
      verdict: "explained",
      loss: { weakPositions: [2, 3], positional: true },
      remedy: { remedy: "repeated", flags: ["--repeat-question"], recommended: true },
      effectiveContext: { atLeast: { segments: 2, frames: 4 } },
    },
  });
  expect(report.summary).toMatch(
    /loses [\d.]+ points in the middle\. (Of that, [\d.]+ come|All of that comes) from not finding the clip/,
  );
  const { calls } = await api.getUsage({ id: evaluation.id });
  // The rest is preflight, and the check that the weights are the same.
  expect(calls - estimate.requests).toBeGreaterThanOrEqual(0);
  expect(calls - estimate.requests).toBeLessThan(25);
});

test.each([[["mixing"]], [["reading"]], [["finding", "reading"]]])("it finds the planted causes %j", async (causes) => {
  const { evaluation } = await evaluate(api, { dataset, server: await serve({ causes }), settings: SMALL });
  const { report } = await explain(evaluation.id);
  expect([named(report), report.explain.remedy.recommended]).toEqual([causes, false]);
});

test("it names nothing where there is no loss, and finds a planted context limit", async () => {
  const server = await serve({ curve: [100, 100], contextLimit: 3 });
  const source = await evaluate(api, { dataset, server, settings: SMALL, model: "m", checkpoint: "level" });
  const { evaluation, report } = await explain(source.evaluation.id, { lengths: [3, 4] });
  expect(report.explain).toMatchObject({
    verdict: "no-loss",
    causes: [],
    effectiveContext: { atLeast: { segments: 3 }, under: { segments: 4 } },
  });
  limited = evaluation.id;
  expect([evaluation.trials, evaluation.trialsDone]).toEqual([60 * 9, 60 * 9]);
});

test("gRPC, the export and the page give the same explanation", async () => {
  const { id } = explained.evaluation;
  const grpc = grpcClient(platform);
  expect((await grpc.call("getReport", { id }).finally(grpc.close)).explain.loss).toEqual(
    explained.report.explain.loss,
  );
  const files = [{ name: "trials.csv", bytes: (await rest.call("exportResults", { id })).data }];
  const [set] = await readResults([{ path: "trials.csv", files }], {});
  expect(buildReport(set).explain).toEqual(explained.report.explain);
  const { text } = await supertest(platform.url).get(`/v1/evaluations/${id}/report.html`).expect(200);
  expect(text).toMatch(/The loss.*<svg.*The cause.*<svg.*A remedy.*<svg.*--repeat-question.*Effective context.*<svg/s);
  expect((await api.getGrid({ id, pageSize: 50 })).nextPageToken).toBeDefined();
});

test("the effective context is in history, gauges, the leaderboard and gates", async () => {
  const { points } = await api.getHistory({ model: "m" });
  const figures = points.flatMap(({ metrics }) =>
    Object.entries(metrics).filter(([name]) => name.endsWith("/effective_context_segments")),
  );
  expect(figures.map(([, segments]) => segments)).toEqual([2, 3]);
  const { text } = await supertest(platform.url).get("/metrics").expect(200);
  expect(text).toMatch(/^framegauge_effective_context_segments\{[^}]*model="m"[^}]*\} 3$/m);
  const { boards } = await api.getLeaderboard({ dataset, protocol: "explain" });
  expect(boards.flatMap(({ ranked }) => ranked)).toContainEqual(
    expect.objectContaining({
      checkpoint: "level",
      explain: expect.objectContaining({ effectiveContext: 3, effectiveFrames: 6 }),
    }),
  );

  const candidate = limited;
  const judge = (rule, baseline) =>
    api.createComparison({ baseline, candidate, gate: { rules: [{ metric: "effectiveContext", ...rule }] } });
  const comparisons = await Promise.all([
    judge({ min: 3, tolerance: 1 }),
    judge({ min: 4, tolerance: 1 }),
    judge({ tolerance: 1 }, candidate),
  ]);
  expect(comparisons.map(({ gate }) => gate.checks.map(({ verdict }) => verdict))).toEqual([
    ["pass"],
    ["pass", "fail"],
    ["pass"],
  ]);
  expect(await refusalOf(judge({ min: 5 }))).toContain("GATE_INVALID");
});

test("it pauses at its spending cap, and goes on after a cancel to the same result", async () => {
  const server = await serve({ causes: ["mixing"] });
  const serving = { price: { input: 1_000_000, output: 0 } };
  const source = await evaluate(api, { dataset, server, settings: SMALL, serving });
  const { cost } = await api.getUsage({ id: source.evaluation.id });
  const { id } = await api.explainEvaluation({ id: source.evaluation.id, lengths: [2], spendingCap: cost / 2 });
  await until(async () => (await api.getEvaluation({ id })).paused);
  await ended(api, await api.cancelEvaluation({ id }));
  expect(await api.getReport({ id })).toMatchObject({ complete: false, stoppedEarly: true });
  await api.setSpendingCap({ id });
  await ended(api, await api.retryEvaluation({ id }));
  const report = await api.getReport({ id });
  expect([report.complete, named(report)]).toEqual([true, ["mixing"]]);
});

test("a suite entry explains a biased checkpoint, and the command then shows that explanation", async () => {
  const { url, model } = await serve({});
  const few = join(scratch(), "few.jsonl");
  await writeFile(few, (await readFile(probes.dataset, "utf8")).split("\n").slice(0, 36).join("\n"));
  const entry = {
    name: "quick",
    dataset: (await api.createDataset({ path: few, videos: probes.videos })).id,
    settings: SMALL,
    explain: true,
  };
  await api.setSuite({ model: "suited", entries: [entry] });
  await api.createCheckpoint({ model: "suited", name: "s1", serving: { endpoints: [url], servedModel: model } });
  let verdict;
  for await (verdict of api.watchVerdict({ model: "suited", checkpoint: "s1" }));
  const [{ evaluation, explanation }] = verdict.entries;
  await ended(api, { id: explanation });

  const { code, stdout, stderr } = await runCli(["explain", evaluation, "--server", platform.url]);
  expect([code, stderr]).toEqual([0, expect.stringContaining(`${explanation} has explained it already`)]);
  expect(stderr).toContain("A context of 20 segments is not tried, since the dataset has too few clips");
  expect(stdout.replaceAll("\n", " ")).toContain("from not finding the clip");
  expect(stdout.split("\n").length).toBeLessThanOrEqual(32);
  expect(
    await refusalOf(api.setSuite({ model: "suited", entries: [{ ...entry, settings: { protocol: "budget" } }] })),
  ).toContain("SUITE_INVALID");
});

test("what cannot be explained is refused, with what to run instead", async () => {
  const [slow, lost] = [await serve({ latencyMs: 60_000 }), await serve({ vision: "blind" })];
  const start = async (settings) => (await startEvaluation(api, { dataset, server: slow, settings })).id;
  const refusal = (id) => refusalOf(api.explainEvaluation({ id }));
  const [running, mp4, budget] = [
    await start(SMALL),
    await start({ ...SMALL, delivery: "mp4" }),
    await start({ protocol: "budget", budgets: ["1f"] }),
  ];
  expect(await refusal(running)).toMatch(/^EVALUATION_NOT_ENDED.*framegauge retry/);
  expect(await refusal(mp4)).toMatch(/^DELIVERY_WITHOUT_LABELS.*--delivery images/);
  expect(await refusal(budget)).toMatch(/^NOT_A_POSITION_EVALUATION.*--protocol position/);
  for (const id of [running, mp4, budget]) await ended(api, await api.cancelEvaluation({ id }).catch(() => ({ id })));
  expect(await refusal(running)).toMatch(/^EVALUATION_INCOMPLETE.*framegauge retry/);
  // Without the options it gives no answer.
  const mute = await evaluate(api, {
    dataset,
    server: lost,
    settings: { ...SMALL, prompt: "{question}{options}", limitClips: 10, frameWidth: 16, frameHeight: 16 },
  });
  expect(await refusal(mute.evaluation.id)).toMatch(/^UNINFORMATIVE/);
});

test("trial rows say what was shown, and the failures are a dataset that fails again", async () => {
  const { id } = run.evaluation;
  const rowsOf = ({ data }) => String(data).trim().split("\n").map(JSON.parse);
  const trials = rowsOf(await rest.call("exportResults", { id, format: "jsonl" }));
  const trial = trials.find(({ condition }) => condition === "3");
  const { manifest } = await api.getTrial({
    id,
    trial: (await api.listTrials({ id, item: trial.item, condition: "3" })).trials[0].id,
  });
  expect(trial).toMatchObject({
    position: 3,
    reply_tokens: 1,
    backgrounds: manifest.clips.toSpliced(2, 1).map(({ video }) => video),
    frame_times: manifest.clips[2].frames.map(({ time }) => expect.closeTo(time)),
  });
  expect([trial.prompt_tokens > 200, trial.latency_seconds >= 0, trials[0].position]).toEqual([true, true, null]);

  const subset = await rest.call("exportSubset", { id });
  const wrong = new Set(trials.filter(({ condition, score }) => condition === "2" && !score).map(({ item }) => item));
  const expected = trials.filter(({ item, condition, score }) => condition === "alone" && score && wrong.has(item));
  expect(rowsOf(subset)).toMatchObject(
    expected
      .map(({ item }) => ({ id: item, position: 2, wrong_positions: [2, 3] }))
      .sort((a, b) => (a.id < b.id ? -1 : 1)),
  );
  const path = join(scratch(), "failures.jsonl");
  await writeFile(path, subset.data);
  const failures = await api.createDataset({ path, videos: probes.videos });
  const again = await ended(
    api,
    await api.createEvaluation({
      model: "m",
      checkpoint: "finder",
      dataset: failures.id,
      settings: run.evaluation.settings,
    }),
  );
  expect([failures.warnings, (await api.getReport({ id: again.id })).position.accuracies]).toEqual([
    [],
    [100, 0, 0, 100],
  ]);
  // The same backgrounds give the same requests, whose replies are stored.
  expect((await api.getUsage({ id: again.id })).calls).toBeLessThan(25);
});

test("a position run has an audit, which knows its backgrounds", async () => {
  const { id } = run.evaluation;
  const { losses } = await api.getAudit({ id });
  expect(losses).toMatchObject({ weakPositions: [2, 3], loss: expect.closeTo(63, -1) });
  expect(losses.factors.at(-1).groups[0].name).toMatch(/^clip-\d+\.mp4$/);
  expect((await supertest(platform.url).get(`/v1/evaluations/${id}/audit.html`).expect(200)).text).toContain(
    "Backgrounds",
  );
});
