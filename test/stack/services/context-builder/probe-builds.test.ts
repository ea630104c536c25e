import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readDataset } from "../../../../core/formats/dataset.ts";
import { runCli } from "../../../support/cli.ts";
import { evaluate, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { completion, holdAfter, serverForTest } from "../../../support/stand-ins/model-server.ts";
import {
  buildEnded,
  FALSE_ANSWER,
  jobOf,
  LEAK,
  makeFootage,
  scriptedModels,
} from "../../../support/stand-ins/probe-models.ts";
import { chunksOf, outcomeOf } from "../../../support/teams.ts";
import { until } from "../../../support/until.ts";

const [videos, oneVideo] = [scratch(), scratch()];
let platform;
let api;
let models = 0;

beforeAll(async () => {
  await mkdir(join(videos, "more"));
  await Promise.all([
    makeFootage(videos, "a.mp4", [{ pattern: "a" }, { pattern: "flash", seconds: 1 }, { pattern: "b" }]),
    makeFootage(videos, "bad.mp4", [{ pattern: "c", still: true }, { soft: true }]),
    makeFootage(videos, "more/again.mp4", [{ pattern: "b", seconds: 2.25 }]),
  ]);
  await copyFile(join(videos, "more/again.mp4"), join(oneVideo, "v.mp4"));
  platform = await startEmbedded({ environment: { FRAMEGAUGE_MODEL_API_KEY: "the-default-key" } });
  api = platform.api;
});
afterAll(() => platform.stop());

async function orderFor(server, serving = {}) {
  const model = `crew-${++models}`;
  await api.createCheckpoint({
    model,
    name: "1",
    serving: { endpoints: [server.url], servedModel: server.model, ...serving },
  });
  return { videos: oneVideo, captioner: { model, checkpoint: "1" } };
}

const countsOf = ({ steps }) =>
  Object.fromEntries(steps.map(({ step, entered, dropped, faults }) => [step, [entered, dropped, faults]]));

test("the command drops what was planted, and its reviewed dataset can be evaluated", async () => {
  const server = await serverForTest({ answer: scriptedModels });
  const flags = ["--videos", videos, "--endpoint", server.url, "--model", server.model, "--server", platform.url];
  const { code, stdout, stderr, cwd } = await runCli(["probes", "build", ...flags, "--json"]);
  expect(code, stderr).toBe(0);
  const { build, dataset } = JSON.parse(stdout);
  const { id } = build;
  expect(countsOf(build)).toEqual({
    cut: [6, 1, 0],
    motion: [5, 1, 0],
    sharpness: [4, 1, 0],
    duplicates: [3, 1, 0],
    captions: [2, 0, 0],
    questions: [12, 2, 0],
    blind: [10, 2, 0],
    support: [8, 2, 0],
    distractors: [6, 0, 0],
  });
  expect(build.usage.calls).toBe(server.calls.length);
  expect(server.calls.at(-1).headers.authorization).toBe("Bearer the-default-key");
  expect(server.calls.filter((call) => jobOf(call) === "blind").flatMap(({ images }) => images)).toEqual([]);
  const { drops } = await api.listProbeDrops({ id });
  expect(drops.filter(({ step }) => step !== "questions")).toMatchObject([
    { step: "cut", video: "a.mp4", start: 2.5, end: 3.375 },
    { step: "motion", video: "bad.mp4", start: 0 },
    { step: "sharpness", video: "bad.mp4", start: 2.5 },
    { step: "duplicates", video: "more/again.mp4", reason: 'It looks like "a.mp4" from 3.5 s to 5.875 s.' },
    ...Array(2).fill({ step: "blind", question: expect.stringContaining(LEAK), fault: false }),
    ...Array(2).fill({ step: "support", answer: FALSE_ANSWER, reason: "The video does not support it. No giraffe." }),
  ]);

  const file = { name: "questions.jsonl", bytes: await readFile(join(cwd, "built-probes/questions.jsonl")) };
  const { items, problems } = await readDataset(file);
  expect([problems, items.length, dataset.items]).toEqual([[], 6, 6]);
  for (const { question, options, truth, strata } of items) {
    expect(question).toMatch(/^Consider the scene that shows view \w+\. How many/);
    expect(options.toSorted()).toEqual(["-5", "2", "3", "4"]);
    expect(options["ABCD".indexOf(truth)]).toBe("3");
    expect(strata).toEqual({ label_source: "model-labelled" });
  }

  const [first, second, third] = (await api.listProbeCandidates({ id })).candidates;
  const importSheet = async (text) =>
    api.importProbeSheet({ id, sha256: (await api.uploadFile(chunksOf(text))).sha256 });
  const rows = `id,decision\n${first.id},reject\n${second.id},accept\n`;
  await expect(importSheet(`${rows}${third.id},maybe\n`)).rejects.toMatchObject({
    problems: [{ row: 4, field: "decision" }],
  });
  expect(await api.getProbeBuild({ id })).toMatchObject({ accepted: 0, rejected: 0 });
  await api.reviewProbeCandidate({ id, candidate: third.id, decision: "edit", question: "How many dots?" });
  expect(await importSheet(rows)).toMatchObject({ candidates: 6, accepted: 1, edited: 1, rejected: 1 });
  expect(await api.createProbeDataset({ id, reviewedOnly: true })).toMatchObject({ items: 2 });

  server.answer = () => "A";
  const settings = { protocol: "budget", budgets: ["1f", "2f"], where: { label_source: "user-reviewed" } };
  const { evaluation } = await evaluate(api, { dataset: (await api.createProbeDataset({ id })).id, server, settings });
  expect(evaluation).toMatchObject({ state: "completed", trials: 4 });
});

test("a reply that fails or cannot be read is a fault, and only those are asked again", async () => {
  const server = await serverForTest({
    answer(call) {
      if (jobOf(call) === "support" && call.prompt.includes("CP marks")) return "Looks fine to me!";
      if (jobOf(call) === "distractors" && call.prompt.includes("RR marks")) return { status: 500, body: "no" };
      return scriptedModels(call);
    },
  });
  const order = await orderFor(server, { maxAttempts: 1 });
  const { id, ...faulty } = await buildEnded(api, await api.createProbeBuild(order));
  expect(countsOf(faulty)).toMatchObject({ support: [4, 1, 1], distractors: [2, 0, 1] });
  expect((await api.listProbeDrops({ id })).drops.filter(({ fault }) => fault).map(({ reason }) => reason)).toEqual([
    `The checker's reply is not the JSON that was asked for: "Looks fine to me!"`,
    expect.stringMatching(/^The writer gave no reply/),
  ]);
  const [{ id: candidate }] = (await api.listProbeCandidates({ id })).candidates;
  const accepted = await api.reviewProbeCandidate({ id, candidate, decision: "accept" });

  Object.assign(server, { answer: scriptedModels, calls: [] });
  expect(await buildEnded(api, await api.createProbeBuild(order))).toMatchObject({
    id,
    state: "completed",
    candidates: 3,
  });
  expect(server.calls.map(jobOf)).toEqual(["support", "distractors", "distractors"]);
  const { candidates } = await api.listProbeCandidates({ id });
  expect(candidates[0]).toEqual(accepted);
  expect(new Set(candidates.map(({ answer }) => answer)).size).toBe(3);
  expect(await api.createProbeBuild(order)).toMatchObject({ id, state: "completed" });
});

test("a build that failed or was cancelled goes on when it is asked for again", async () => {
  const server = await serverForTest({
    answer: (call) => (jobOf(call) === "caption" ? scriptedModels(call) : { status: 401, body: "who?" }),
  });
  const order = await orderFor(server, { concurrency: 1 });
  const { id, ...failed } = await buildEnded(api, await api.createProbeBuild(order));
  expect(failed).toMatchObject({ state: "failed", failure: { message: expect.stringMatching(/^The writer: /) } });

  Object.assign(server, { answer: scriptedModels, calls: [] });
  const release = holdAfter(server, 2);
  await api.createProbeBuild(order);
  await until(() => server.calls.length === 3);
  expect(await api.getProbeBuild({ id })).toMatchObject({ state: "running", step: "questions" });
  expect(await api.cancelProbeBuild({ id })).toMatchObject({ state: "cancelled" });
  release();
  expect(await buildEnded(api, await api.createProbeBuild(order))).toMatchObject({
    id,
    state: "completed",
    candidates: 3,
  });
  // Only the call that was in flight when the gateway heard of the cancel may have been made twice.
  const distinct = new Set(server.calls.map(({ fingerprint }) => fingerprint));
  expect(server.calls.length - distinct.size).toBeLessThanOrEqual(1);
  expect(server.calls.map(jobOf)).not.toContain("caption");
  expect((await api.listProbeBuilds({})).builds[0].id).toBe(id);
});

test("bad input is refused before any call", async () => {
  const server = await serverForTest();
  const order = await orderFor(server);
  const broken = scratch();
  const refusal = (changes) => api.createProbeBuild({ ...order, ...changes }).catch((error) => error);
  expect((await refusal({ videos: broken })).problems).toMatchObject([{ message: "the folder holds no video files" }]);
  await writeFile(join(broken, "empty.mp4"), "");
  expect((await refusal({ videos: broken })).problems).toEqual([{ file: "empty.mp4", message: "The file is empty." }]);
  expect((await refusal({ settings: { maxClipSeconds: 3 } })).problems).toMatchObject([{ field: "maxClipSeconds" }]);
  expect(
    await outcomeOf(api.createProbeBuild({ ...order, writer: { model: "nobody", checkpoint: "1" } })),
  ).toMatchObject({ reason: "WRITER_UNKNOWN" });
  expect(server.calls).toEqual([]);
});

test("a build on two servers gives neither the default key", async () => {
  const servers = await Promise.all([1, 2].map(() => serverForTest({ answer: scriptedModels })));
  const [order, other] = [await orderFor(servers[0]), await orderFor(servers[1])];
  const { id } = await api.createProbeBuild({ ...order, writer: other.captioner });
  await until(async () => (await api.getProbeBuild({ id })).state !== "running");
  expect(servers.map(({ calls }) => [...new Set(calls.map(({ headers }) => headers.authorization))])).toEqual([
    [undefined],
    [undefined],
  ]);
});

test("a build stops at its spending cap, and goes on under a higher one without asking anything twice", async () => {
  const usage = { prompt_tokens: 1, completion_tokens: 1 };
  const server = await serverForTest({ answer: (call) => ({ body: { ...completion(scriptedModels(call)), usage } }) });
  await expect(api.createProbeBuild({ ...(await orderFor(server)), spendingCap: 1 })).rejects.toMatchObject({
    reason: "PRICE_MISSING",
  });
  const order = await orderFor(server, { price: { input: 0, output: 1_000_000 }, concurrency: 1 });
  const capped = await buildEnded(api, await api.createProbeBuild({ ...order, spendingCap: 12 }));
  expect([capped.failure.reason, capped.usage.cost]).toEqual(["SPENDING_CAP_REACHED", 12]);
  const lifted = await buildEnded(api, await api.createProbeBuild({ ...order, spendingCap: 1000 }));
  expect([lifted.id, lifted.state]).toEqual([capped.id, "completed"]);
  expect(new Set(server.calls.map(({ fingerprint }) => fingerprint)).size).toBe(server.calls.length);
});
