import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { runCli } from "../../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { serverForTest, startModelServer } from "../../../support/stand-ins/model-server.ts";

const settings = { positions: 2, framesPerClip: 1, frameWidth: 64, frameHeight: 48 };
const right = ({ prompt }) => askedIn(prompt).truth;
const wrong = (call) => (right(call) === "A" ? "B" : "A");
/** Sees the probe alone, and nothing in a context. */
const blinded = (call) => (call.images.length === 1 ? right(call) : wrong(call));

/** Twelve clips on which nothing changed show a loss of under 23 points. */
const gate = { rules: [{ metric: "meanAccuracy", tolerance: 25 }] };

let platform;
let api;
let good;
let bad;
let files;
let entry;

beforeAll(async () => {
  [platform, good, bad] = await Promise.all([
    startEmbedded(),
    startModelServer({ answer: right }),
    startModelServer({ answer: blinded }),
  ]);
  ({ api } = platform);
  files = await makeNumberedDataset({ clips: 12, questions: 1 });
  await api.createDataset({ path: files.path, videos: files.videos });
  entry = { name: "quick", dataset: "numbered", settings, gate };
});
afterAll(() => Promise.all([platform.stop(), good.close(), bad.close()]));

function post(model, step, server, more = {}) {
  server.root = `/weights/${model}/${step}`;
  const serving = { endpoints: [server.url], servedModel: server.model };
  return api.createCheckpoint({ model, name: `step-${step}`, step, serving, ...more });
}

async function verdictOf({ model, name }) {
  let verdict;
  for await (verdict of api.watchVerdict({ model, checkpoint: name }));
  return verdict;
}

const judged = ({ entries: [{ judgements }] }) =>
  Object.fromEntries(judgements.map(({ reference, against, result }) => [reference, [against?.checkpoint, result]]));
const NONE = [undefined, undefined];

describe("a posted checkpoint", () => {
  beforeAll(() => api.setSuite({ model: "m", entries: [entry], baseline: { model: "m", checkpoint: "step-100" } }));

  test("that has nothing to be held against says so, and does not pass", async () => {
    const verdict = await verdictOf(await post("m", 100, good, { fingerprint: "aaa" }));
    expect(verdict).toMatchObject({ state: "decided", result: "inconclusive", step: 100, revision: 1 });
    expect(verdict.summary).toBe(
      "quick: This checkpoint is the baseline. No earlier checkpoint has been evaluated on this entry.",
    );
  });

  test("is held against the baseline and against its parent", async () => {
    const same = await verdictOf(await post("m", 200, good));
    expect([same.result, judged(same)]).toEqual([
      "pass",
      { baseline: ["step-100", "pass"], parent: ["step-100", "pass"] },
    ]);
    const worse = await verdictOf(await post("m", 300, bad));
    expect([worse.result, judged(worse)]).toEqual([
      "fail",
      { baseline: ["step-100", "fail"], parent: ["step-200", "fail"] },
    ]);
    const comparison = await api.getComparison({ id: worse.entries[0].judgements[1].comparison });
    expect(comparison.overall.pMean).toMatchObject({ baseline: 100, candidate: 0 });
  });

  test("that is no worse than its parent still fails by the baseline", async () => {
    const verdict = await verdictOf(await post("m", 400, bad));
    expect([verdict.result, judged(verdict)]).toEqual([
      "fail",
      { baseline: ["step-100", "fail"], parent: ["step-300", "pass"] },
    ]);
  });

  test("may name its parent", async () => {
    expect(judged(await verdictOf(await post("m", 500, good, { parent: "step-100" }))).parent).toEqual([
      "step-100",
      "pass",
    ]);
    await expect(post("m", 600, good, { parent: "step-1" })).rejects.toMatchObject({ reason: "CHECKPOINT_NOT_FOUND" });
  });

  test("changes nothing when it is posted again, unless its fingerprint differs", async () => {
    const state = async () => [
      await api.listEvaluations({ model: "m" }),
      await api.getVerdict({ model: "m", checkpoint: "step-100" }),
    ];
    const before = await state();
    await post("m", 100, good, { fingerprint: "aaa" });
    await expect(post("m", 100, good, { fingerprint: "bbb" })).rejects.toMatchObject({
      code: "conflict",
      reason: "CHECKPOINT_CONFLICT",
    });
    expect(await state()).toEqual(before);
  });

  test("may have another model's baseline, and cannot pass while that has no evaluation", async () => {
    await api.setSuite({ model: "fork", entries: [entry], baseline: { model: "m", checkpoint: "step-100" } });
    expect(judged(await verdictOf(await post("fork", 1, good)))).toEqual({
      baseline: ["step-100", "pass"],
      parent: NONE,
    });
    await api.setSuite({ model: "fork", entries: [entry], baseline: { model: "m", checkpoint: "lost" } });
    const verdict = await verdictOf(await post("fork", 2, good));
    expect([verdict.result, judged(verdict)]).toEqual([
      "inconclusive",
      { baseline: ["lost", "inconclusive"], parent: ["step-1", "pass"] },
    ]);
  });
});

test("without a baseline, losses that each pass add up against the best earlier checkpoint", async () => {
  const model = "slipping";
  const rules = [{ metric: "meanAccuracy", tolerance: 35 }];
  await api.setSuite({ model, entries: [{ ...entry, gate: { rules } }] });
  const server = await serverForTest();
  const verdicts = [];
  for (const lost of [1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]) {
    server.answer = (call) => (askedIn(call.prompt).video < lost ? blinded(call) : right(call));
    verdicts.push(await verdictOf(await post(model, verdicts.length, server)));
  }
  expect(verdicts.slice(1).map((verdict) => judged(verdict).parent[1])).toEqual(Array(12).fill("pass"));
  expect([verdicts.at(-1).result, judged(verdicts.at(-1)).best]).toEqual(["fail", ["step-1", "fail"]]);
});

test("a checkpoint that finishes before its parent waits for it", async () => {
  await api.setSuite({ model: "racing", entries: [entry] });
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const slow = await startModelServer({ answer: (call) => released.then(() => right(call)) });
  await post("racing", 1, slow);
  const later = await post("racing", 2, bad);
  await vi.waitFor(async () => {
    const verdict = await api.getVerdict({ model: "racing", checkpoint: later.name });
    expect(verdict).toMatchObject({
      state: "pending",
      summary: expect.stringContaining('The reference "step-1": 0 of 36 trials'),
    });
  }, 120_000);
  release();
  expect(judged(await verdictOf(later))).toEqual({ baseline: NONE, parent: ["step-1", "fail"] });
  await slow.close();
});

test("fixed bounds judge a first checkpoint, and a retry makes a new revision of the verdict", async () => {
  await api.setSuite({ model: "bounded", entries: [{ ...entry, gate: { rules: [{ metric: "pMean", min: 77 }] } }] });
  const flaky = await startModelServer({
    answer: (call) => (askedIn(call.prompt).video === 0 ? { status: 400, body: "no" } : right(call)),
  });
  const checkpoint = await post("bounded", 1, flaky);
  const first = await verdictOf(checkpoint);
  expect(first).toMatchObject({ result: "inconclusive", revision: 1 });

  flaky.answer = right;
  await ended(api, await api.retryEvaluation({ id: first.entries[0].evaluation }));
  const second = await verdictOf(checkpoint);
  expect(second).toMatchObject({ result: "pass", revision: 2, entries: [{ reportRevision: 2 }] });
  expect(judged(second).bounds).toEqual([undefined, "pass"]);
  await flaky.close();
});

test("a verdict is decided again when its baseline comes late, and when that is retried", async () => {
  await api.setSuite({ model: "early", entries: [entry], baseline: { model: "late", checkpoint: "step-1" } });
  await api.setSuite({ model: "late", entries: [entry] });
  const checkpoint = await post("early", 1, good);
  expect(await verdictOf(checkpoint)).toMatchObject({ result: "inconclusive", revision: 1 });

  const flaky = await startModelServer({
    answer: (call) => (askedIn(call.prompt).video < 3 ? { status: 400, body: "no" } : right(call)),
  });
  const baseline = await verdictOf(await post("late", 1, flaky));
  expect(await verdictOf(checkpoint)).toMatchObject({ result: "inconclusive", revision: 2 });
  flaky.answer = right;
  await ended(api, await api.retryEvaluation({ id: baseline.entries[0].evaluation }));
  expect(await verdictOf(checkpoint)).toMatchObject({ result: "pass", revision: 3 });
  await flaky.close();
});

test("an entry with everySteps runs once in each stretch, and a cancelled evaluation is no pass", async () => {
  await api.setSuite({ model: "sparse", entries: [{ ...entry, everySteps: 500 }] });
  const silent = await startModelServer({ answer: () => undefined });
  const cancelled = await post("sparse", 100, silent);
  await api.cancelEvaluation({ id: (await api.listEvaluations({ model: "sparse" })).evaluations[0].id });
  expect(await verdictOf(cancelled)).toMatchObject({
    result: "inconclusive",
    summary: "quick: The evaluation was cancelled.",
  });

  const verdicts = [];
  for (const step of [300, 499, 700]) verdicts.push(await verdictOf(await post("sparse", step, good)));
  expect(verdicts.map(({ state }) => state)).toEqual(["decided", "skipped", "decided"]);
  expect(judged(verdicts[2]).parent).toEqual(["step-300", "pass"]);
  await silent.close();
});

test("the CLI sets a suite from a file, posts, waits, and exits by the verdict", async () => {
  const file = join(dirname(files.path), "suite.yaml");
  const entries = [{ name: "quick", dataset: "numbered.jsonl", videos: "videos", settings }];
  await writeFile(file, stringify({ baseline: "first", entries }));
  const run = (...args) =>
    runCli([...args, "--model", "by-cli", "--server", platform.url], { env: { XDG_CACHE_HOME: scratch() } });
  const postTo = (server, ...args) => run("post", "--endpoint", server.url, "--served-model", server.model, ...args);

  expect((await run("suite", "set", file)).code).toBe(0);
  expect((await postTo(good, "--checkpoint", "first", "--step", 1, "--label", "run=a")).code).toBe(0);
  const worse = await postTo(bad, "--checkpoint", "second", "--step", 2, "--wait");
  expect(worse).toMatchObject({
    code: 10,
    stdout: expect.stringMatching(
      /^by-cli @ second: fail\n {2}quick {2}fail {2}ev-\w+\n {4}Against the baseline "first"/,
    ),
  });
  const first = await run("verdict", "--checkpoint", "first", "--wait", "--json");
  expect([first.code, JSON.parse(first.stdout).result]).toEqual([11, "inconclusive"]);
  expect((await api.getCheckpoint({ model: "by-cli", checkpoint: "first" })).labels).toEqual({ run: "a" });
});

test("a suite's problems come at once, and a post that cannot run stores nothing", async () => {
  const entries = [
    { ...entry, dataset: "unknown" },
    { ...entry, name: "long", settings: { positions: 50 } },
    { ...entry, name: "gated", gate: { rules: [{ metric: "pRan" }] } },
    entry,
  ];
  const refusal = await api.setSuite({ model: "m", entries }).catch((error) => error);
  expect(refusal.problems.map(({ field }) => field)).toEqual(["entries.0", "entries.1", "entries.2", "entries.3"]);

  await expect(post("m", 900, { url: good.url, model: "absent" })).rejects.toMatchObject({
    reason: "ENDPOINT_UNUSABLE",
  });
  await expect(api.getCheckpoint({ model: "m", checkpoint: "step-900" })).rejects.toMatchObject({ code: "not-found" });
  await post("m", 900, good, { skipSuite: true });
  await expect(api.getVerdict({ model: "m", checkpoint: "step-900" })).rejects.toMatchObject({
    reason: "VERDICT_NOT_FOUND",
  });
});
