// Only a checkpoint's own replies are scored, and kept.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { byContent, completion, passCheck, serverForTest } from "../../../support/stand-ins/model-server.ts";
import { until } from "../../../support/until.ts";

const TRIALS = 40;
const right = ({ prompt }) => askedIn(prompt).truth;
const wrong = (call) => (right(call) === "A" ? "B" : "A");
const spread = (...replicas) => ({ endpoints: replicas.map(({ url }) => url) });

let platform;
let api;
let files;
let dataset;

beforeAll(async () => {
  [platform, files] = await Promise.all([startEmbedded(), makeNumberedDataset({ clips: 5, questions: 2 })]);
  ({ api } = platform);
  dataset = (await api.createDataset({ path: files.path, videos: files.videos })).id;
});
afterAll(() => platform.stop());

test.each([
  ["halfway", TRIALS / 2],
  ["before the last reply", TRIALS - 1],
])("weights that change %s stop the run, and the same command then gives a clean report", async (name, answered) => {
  const server = await serverForTest({ root: "/weights/step-1" });
  server.answer = (call) => {
    if (server.calls.length <= answered) return right(call);
    server.root = "/weights/step-2";
    return wrong(call);
  };
  const input = ["--dataset", files.path, "--videos", files.videos, "--positions", 3, "--frames-per-clip", 1];
  const target = ["--model", server.model, "--checkpoint", name, "--endpoint", server.url, "--server", platform.url];
  const run = () => runCli(["run", ...input, ...target, "--concurrency", 1, "--json"]);

  const stopped = await run();
  expect([stopped.code, JSON.parse(stopped.stdout).outcomes.wrong]).toEqual([1, 0]);
  expect(stopped.stderr).toMatch(/serves\s+"\S*step-2/);

  Object.assign(server, { root: "/weights/step-1", answer: right });
  const clean = await run();
  expect([clean.code, JSON.parse(clean.stdout).outcomes.correct]).toEqual([0, TRIALS]);
});

describe("new weights at the old path", () => {
  async function evaluatedOnce(checkpoint) {
    const server = await serverForTest({ answer: right });
    await evaluate(api, { dataset, server, checkpoint });
    server.calls = [];
    return { server, again: (more) => evaluate(api, { dataset, server, checkpoint, ...more }) };
  }

  test.each([
    ["reused", SMALL],
    ["extended", { ...SMALL, positions: 4 }],
  ])("are noticed before stored replies are %s", async (checkpoint, settings) => {
    const { server, again } = await evaluatedOnce(checkpoint);
    Object.assign(server, { answer: wrong, answerRecheck: wrong });
    const { evaluation } = await again({ settings });
    expect(evaluation).toMatchObject({ state: "failed", failure: { reason: "REPLIES_DIFFER" }, trialsDone: 0 });
    expect(server.calls).toEqual([]);

    const { report } = await again({ serving: { acceptedFaults: ["REPLIES_DIFFER"] } });
    expect(report).toMatchObject({ complete: true, provenance: { preflight: { acceptedFaults: ["REPLIES_DIFFER"] } } });
  });

  test("are not suspected of a server whose answers vary", async () => {
    const { server, again } = await evaluatedOnce("varying");
    server.answerRecheck = (call) => (server.rechecks.length % 4 === 0 ? wrong(call) : right(call));
    expect((await again()).report.outcomes.correct).toBe(TRIALS);
    expect([server.calls.length, server.rechecks.length > 8]).toEqual([0, true]);
  });
});

test("an old server under a new checkpoint's name does not pass", async () => {
  const server = await serverForTest({ root: "/weights/step-1", answer: right });
  const gate = { rules: [{ metric: "sMeta", tolerance: 50 }] };
  const large = await makeNumberedDataset({ clips: 10, questions: 1 });
  const { id } = await api.createDataset({ name: "ten", path: large.path, videos: large.videos });
  await api.setSuite({ model: "stale", gate, entries: [{ name: "quick", dataset: id, settings: SMALL }] });
  async function verdictAt(step) {
    const serving = { ...spread(server), servedModel: server.model };
    await api.createCheckpoint({ model: "stale", name: `step-${step}`, step, serving });
    let verdict;
    for await (verdict of api.watchVerdict({ model: "stale", checkpoint: `step-${step}` }));
    return verdict;
  }
  await verdictAt(1);
  expect(await verdictAt(2)).toMatchObject({
    result: "inconclusive",
    summary: expect.stringContaining('"step-2" answers every trial exactly as "step-1" did'),
  });
  server.root = "/weights/step-3";
  expect((await verdictAt(3)).result).toBe("pass");
});

test("a 200 with no content, finish reason or tokens is asked again, and is neither kept nor scored", async () => {
  const empty = { body: { ...completion("", { finish_reason: null }), usage: { completion_tokens: 0 } } };
  const server = await serverForTest();
  const isFirst = ({ fingerprint }) => server.calls.filter((call) => call.fingerprint === fingerprint).length === 1;
  server.answer = (call) => {
    const { item } = askedIn(call.prompt);
    return item === "q0-0" && call.images.length === 2 ? empty : item === "q1-0" && isFirst(call) ? empty : right(call);
  };
  const { evaluation, report } = await evaluate(api, { dataset, server, serving: { maxAttempts: 2 } });
  expect(report.outcomes).toMatchObject({ correct: TRIALS - 1, failed: 1, unparsed: 0 });

  server.answer = right;
  await ended(api, await api.retryEvaluation({ id: evaluation.id }));
  expect((await api.getReport({ id: evaluation.id })).outcomes.correct).toBe(TRIALS);
});

describe("a replica", () => {
  const NOT_FOUND = { status: 404, body: { detail: "Not Found" } };

  test.each(["before preflight", "after preflight"])(
    "that answers 404 to every call %s fails no trial",
    async (when) => {
      const [sound, broken] = await Promise.all([
        serverForTest({ answer: (call) => sleep(10, right(call)) }),
        serverForTest({ answer: () => NOT_FOUND }),
      ]);
      broken.answerCheck = (call) => (when === "after preflight" && !broken.calls[0] ? passCheck(call) : NOT_FOUND);
      const serving = { ...spread(sound, broken), concurrency: 4 };
      const { report } = await evaluate(api, { dataset, server: sound, serving });
      expect([report.outcomes.correct, sound.calls.length]).toEqual([TRIALS, TRIALS]);
      expect(broken.calls.length).toBeLessThan(TRIALS / 4);
    },
  );

  test("that comes late gets no trial before its own preflight", async () => {
    const [first, late] = await Promise.all([serverForTest(), serverForTest()]);
    let hasCome = false;
    const blind = ({ prompt }) => ({ body: { ...completion("OK"), usage: { prompt_tokens: prompt.length } } });
    late.answerCheck = (call) => (hasCome ? blind(call) : { status: 503, body: "starting" });
    first.answer = async (call) => {
      hasCome = true;
      await sleep(300);
      return byContent(call);
    };
    const serving = { ...spread(first, late), concurrency: 1 };
    const started = await startEvaluation(api, { dataset, server: first, serving });
    await until(() => first.calls.length > 0);
    expect(await ended(api, started)).toMatchObject({
      state: "failed",
      failure: { message: expect.stringContaining(late.url) },
    });
    expect(late.calls).toEqual([]);
  });
});
