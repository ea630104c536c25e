// The gateway as one model server sees it. routing.test.ts has replicas and outages.
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { groupBy } from "../../../../core/base/collections.ts";
import { readResults } from "../../../../core/formats/results.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { completion, holdAfter, serverForTest } from "../../../support/stand-ins/model-server.ts";
import { until } from "../../../support/until.ts";

/** 8 trials: one clip's 2 items, under 4 conditions. */
const ONE_CLIP = { ...SMALL, limitClips: 1 };

let platform;
let api;
let dataset;

beforeAll(async () => {
  const making = makeNumberedDataset();
  platform = await startEmbedded({ environment: { UNLISTED_KEY: "secret" } });
  api = platform.api;
  const { path, videos } = await making;
  dataset = (await api.createDataset({ path, videos })).id;
});
afterAll(() => platform.stop());

const right = ({ prompt }) => askedIn(prompt).truth;
/** After faults, the gateway asks a question without frames to see whether the server still works. */
const isTrial = ({ images }) => images.length > 0;
const attemptsAt = ({ calls }) =>
  [...groupBy(calls.filter(isTrial), (call) => call.fingerprint).values()].map(({ length }) => length);
const trialsOf = async ({ id }) => (await api.listTrials({ id })).trials;

test("the calls in flight reach the concurrency and never pass it, over all evaluations of a checkpoint", async () => {
  const server = await serverForTest();
  const release = holdAfter(server, 0);
  const options = { dataset, server, checkpoint: "bounded", serving: { concurrency: 3 } };
  const started = [
    await startEvaluation(api, options),
    await startEvaluation(api, { ...options, settings: { ...SMALL, maxTokens: 9 } }),
  ];
  await until(async () => (await api.getEvaluation({ id: started[1].id })).waitingFor.includes("model"));
  await until(() => server.inFlight >= 3);
  release();
  for (const evaluation of started) await ended(api, evaluation);
  expect([server.mostInFlight, server.calls.length]).toEqual([3, 64]);
});

const FAULTS = {
  "a 429": [
    () => ({ status: 429, headers: { "retry-after": "0.01" }, body: { error: "slow down" } }),
    /429: slow down/,
  ],
  "a 500": [() => ({ status: 500, body: "<h1>Oops</h1>" }), /500: <h1>Oops/],
  "a reset": [({ response }) => void response.socket.resetAndDestroy(), /ECONNRESET|hang up/],
  "a reply that breaks off": [
    ({ response }) => void response.writeHead(200, { "content-length": 99 }).write("{", () => response.destroy()),
    /middle of the reply/,
  ],
  "a reply that is no JSON": [() => ({ body: "A" }), /not a chat completion/],
  "a reply without choices": [() => ({ body: { choices: [] } }), /not a chat completion/],
  "an aborted generation": [() => ({ body: completion("A", { finish_reason: "abort" }) }), /not a chat completion/],
};

test.each(Object.keys(FAULTS))("%s is retried, and is a failure, never a score, if it lasts", async (name) => {
  const [fault, failure] = FAULTS[name];
  // The first question's calls fail once, and the second's always.
  const server = await serverForTest({
    answer(call) {
      if (!isTrial(call)) return "OK";
      const isRepeat = server.calls.filter(({ fingerprint }) => fingerprint === call.fingerprint).length > 1;
      return isRepeat && call.prompt.includes("Question 0") ? right(call) : fault(call);
    },
  });
  const { evaluation, report } = await evaluate(api, {
    dataset,
    server,
    settings: ONE_CLIP,
    serving: { maxAttempts: 2 },
  });
  expect(Math.min(...attemptsAt(server))).toBe(2);
  // A rate limit costs a fifth of an attempt.
  expect(Math.max(...attemptsAt(server))).toBeLessThanOrEqual(name === "a 429" ? 10 : 2);
  expect(report).toMatchObject({ complete: false, outcomes: { correct: 4, wrong: 0, unparsed: 0, failed: 4 } });
  expect(report.position.sMeta).toBe(100);
  expect((await trialsOf(evaluation)).at(-1).failure).toMatch(failure);
});

test("a reply that never comes is failed at the deadline, and its connection is closed", async () => {
  const server = await serverForTest({ answer: (call) => (isTrial(call) ? undefined : "OK") });
  const serving = { timeoutSeconds: 0.5, maxAttempts: 1 };
  const { evaluation, report } = await evaluate(api, { dataset, server, settings: ONE_CLIP, serving });
  expect(report).toMatchObject({ complete: false, items: 0, outcomes: { wrong: 0, unparsed: 0, failed: 8 } });
  expect(report.position.sMeta).toBeUndefined();
  expect((await trialsOf(evaluation))[0].failure).toContain("no reply within 0.5 s");
  await until(() => server.calls.every(({ response }) => response.closed));
});

test.each([
  ["failed", () => ({ status: 400, body: { error: { message: "an image is malformed" } } })],
  ["wrong", (call) => (right(call) === "A" ? "B" : "A")],
  ["unparsed", () => ({ body: completion(null) })],
  ["truncated", () => ({ body: completion("Let me think", { finish_reason: "length" }) })],
  ["refused", () => ({ body: completion("", { finish_reason: "content_filter" }) })],
])("a 400 or an answer is asked for once: %s", async (outcome, answer) => {
  const server = await serverForTest({ answer });
  const { report } = await evaluate(api, { dataset, server, settings: ONE_CLIP });
  expect([report.outcomes[outcome], server.calls.length]).toEqual([8, 8]);
});

test("a checkpoint that is posted again takes its running evaluation to the new server", async () => {
  const [old, current] = await Promise.all([serverForTest(), serverForTest()]);
  const release = holdAfter(old, 0);
  const options = { dataset, checkpoint: "moved", serving: { concurrency: 1 } };
  const started = await startEvaluation(api, { ...options, server: old });
  await until(() => old.inFlight === 1);
  const serving = { endpoints: [current.url], concurrency: 2 };
  await api.createCheckpoint({ model: current.model, name: "moved", serving });
  await until(() => current.calls.length > 0 || old.calls.length > 1);
  release();
  await ended(api, started);
  expect([old.calls.length, current.calls.length]).toEqual([1, 31]);
});

test("two evaluations of one checkpoint at once ask for each reply once", async () => {
  const server = await serverForTest();
  const release = holdAfter(server, 0);
  const options = { dataset, server, checkpoint: "shared" };
  const started = [await startEvaluation(api, options), await startEvaluation(api, options)];
  for (const { id } of started) await until(async () => (await api.getEvaluation({ id })).waitingFor.includes("model"));
  release();
  for (const evaluation of started) await ended(api, evaluation);
  expect(attemptsAt(server)).toEqual(Array(32).fill(1));
  expect(await trialsOf(started[0])).toEqual(await trialsOf(started[1]));
});

test("a checkpoint's replies are reused later, and another checkpoint's are asked for anew", async () => {
  const server = await serverForTest();
  const first = await evaluate(api, { dataset, server, checkpoint: "same" });
  const again = await evaluate(api, { dataset, server, checkpoint: "same" });
  expect(server.calls).toHaveLength(32);
  expect(again.report.position).toEqual(first.report.position);
  await evaluate(api, { dataset, server, checkpoint: "other" });
  expect(server.calls).toHaveLength(64);
});

test("a reply is kept as it was written, whatever its characters, and exports in every format", async () => {
  const tails = [
    "\0",
    "\\u0000",
    "\u2028\x1b[2J",
    "👩‍🚀 答案",
    "\ud83d",
    "\udc00 and",
    `\ud83d${"é".repeat(50)}`,
    "\uffff",
  ];
  const written = [];
  const answer = (call) => written[written.push(`Answer: ${right(call)}\n${tails[written.length]}`) - 1];
  const server = await serverForTest({ answer });
  const options = { dataset, server, checkpoint: "odd", settings: ONE_CLIP };
  // The second evaluation reads them from the store.
  for (const { evaluation, report } of [await evaluate(api, options), await evaluate(api, options)]) {
    expect(report.outcomes.correct).toBe(8);
    const kept = (await trialsOf(evaluation)).map(({ reply }) => reply.text);
    expect(kept.sort()).toEqual(written.map((text) => text.toWellFormed()).sort());
  }
  const [{ id }] = (await api.listEvaluations({ checkpoint: "odd" })).evaluations;
  for (const format of ["csv", "tsv", "jsonl", "xlsx", "parquet"]) {
    const pieces = [];
    for await (const { data } of api.exportResults({ id, format })) pieces.push(data);
    const files = [{ name: `trials.${format}`, bytes: Buffer.concat(pieces) }];
    const [{ results }] = await readResults([{ path: files[0].name, files }], {});
    expect(results.map(({ outcome }) => outcome)).toEqual(Array(8).fill("correct"));
  }
});

test("a server's variable is not sent as a key unless its operator has listed it", async () => {
  const server = await serverForTest();
  await expect(startEvaluation(api, { dataset, server, serving: { apiKeyEnv: "UNLISTED_KEY" } })).rejects.toMatchObject(
    {
      problems: [{ message: expect.stringContaining("FRAMEGAUGE_SECRETS") }],
    },
  );
});

test.each([
  ["is spoilt", 20, (path) => writeFile(path, "no video")],
  ["is replaced by another", 24, async (path) => writeFile(path, await readFile(path.replace("v1", "v0")))],
  ["is gone", 28, (path) => rm(path)],
])("a video that %s after registration fails its trials, until it is back", async (_, frameWidth, damage) => {
  const { path, videos } = await makeNumberedDataset({ clips: 2, questions: 1 });
  const { id: dataset } = await api.createDataset({ path, videos });
  const video = join(videos, "v1.mp4");
  const original = await readFile(video);
  await damage(video);
  const server = await serverForTest({ answer: right });
  // At a size of its own, so that no frame is in the store yet.
  const settings = { ...SMALL, positions: 2, frameWidth };
  const { evaluation, report } = await evaluate(api, { dataset, server, settings });
  expect(report).toMatchObject({ complete: false, outcomes: { correct: 1, wrong: 0, unparsed: 0, failed: 5 } });
  expect(report.warnings[0].message).toContain('video "v1.mp4"');

  await writeFile(video, original);
  await api.retryEvaluation({ id: evaluation.id });
  expect((await ended(api, evaluation)).outcomes).toMatchObject({ correct: 6, failed: 0 });
  expect(server.calls).toHaveLength(6);
});
