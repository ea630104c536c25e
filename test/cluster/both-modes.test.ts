import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { eventually, isTrial, MODES, startInMode, withoutId, withoutLatency } from "../support/cluster/cluster.ts";
import { askedIn, makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { makeOpenEnded, soundJudge } from "../support/data/open-ended.ts";
import { ended, evaluate, SMALL, startEvaluation } from "../support/platform.ts";
import { byContent, startModelServer } from "../support/stand-ins/model-server.ts";

const platforms = {};

beforeAll(async () => {
  const [small, huge] = await Promise.all([makeNumberedDataset(), makeNumberedDataset({ clips: 6, questions: 200 })]);
  for (const mode of MODES) {
    const platform = await startInMode(mode);
    const register = async (name, { path, videos }) => (await platform.api.createDataset({ name, path, videos })).id;
    platforms[mode] = Object.assign(platform, {
      small: await register("small", small),
      huge: await register("huge", huge),
    });
  }
});
afterAll(() => Promise.all(Object.values(platforms).map(({ stop }) => stop())));

async function newServer(options) {
  const server = await startModelServer(options);
  onTestFinished(server.close);
  return server;
}

test("one evaluation gives the same report and the same trials in both modes", async () => {
  const server = await newServer();
  const results = [];
  for (const { api, small } of Object.values(platforms)) {
    const { evaluation, report } = await evaluate(api, { dataset: small, server, checkpoint: "same" });
    const { trials } = await api.listTrials({ id: evaluation.id });
    results.push({ report: withoutId(report), trials: trials.map(withoutLatency) });
  }
  expect(results[0].trials).toHaveLength(32);
  expect(results[1]).toEqual(results[0]);
});

test("a planted grid is recovered in both modes", async () => {
  // Right or wrong under text, 2f, 4f and 8f.
  const planted = ["1111", "0111", "0011", "0011", "0110", "1000", "0101", "0000"];
  const server = await newServer({
    answer({ prompt, images }) {
      const { item, video, truth } = askedIn(prompt);
      const isRight = planted[2 * video + Number(item.at(-1))][[0, 2, 4, 8].indexOf(images.length)] === "1";
      return isRight ? truth : truth === "A" ? "B" : "A";
    },
  });
  const settings = { protocol: "budget", budgets: ["text", "2f", "4f", "8f"] };
  const reports = [];
  for (const { api, small } of Object.values(platforms)) {
    reports.push(withoutId((await evaluate(api, { dataset: small, server, settings, checkpoint: "grid" })).report));
  }
  expect(reports[0].budget).toMatchObject({
    conditions: [2, 4, 5, 5].map((correct) => ({ correct })),
    counts: { oracle: 7, confused: 3, overwritten: 1, terminalRegressions: 2 },
    headroom: 25,
  });
  expect(reports[1]).toEqual(reports[0]);
});

describe.each(MODES)("in %s mode, a small evaluation on another model overtakes", (mode) => {
  test.each([
    ["a huge one", (call) => new Promise((resolve) => setTimeout(resolve, 100, byContent(call)))],
    ["one whose model hangs", () => new Promise(() => undefined)],
    ["one whose model is down", () => ({ status: 503, body: "down" })],
  ])("%s", async (_name, answer) => {
    const { api, small, huge } = platforms[mode];
    const slow = await newServer({ model: "slow", answer: (call) => (isTrial(call) ? answer(call) : "A") });
    const { id } = await startEvaluation(api, {
      dataset: huge,
      server: slow,
      settings: SMALL,
      serving: { concurrency: 1 },
    });
    await eventually(() => expect(slow.calls.some(isTrial)).toBe(true));

    const { evaluation } = await evaluate(api, { dataset: small, server: await newServer({ model: "quick" }) });
    expect(evaluation).toMatchObject({ state: "completed", trialsDone: 32 });
    expect((await api.getEvaluation({ id })).state).toBe("running");
    await api.cancelEvaluation({ id });
  });
});

test("captions, a judge's grades and their rescoring are the same in both modes", async () => {
  const files = await makeOpenEnded(await makeNumberedDataset({ clips: 3, questions: 1 }));
  const server = await newServer({
    answer: ({ fingerprint }) => `Numbers rise in clip ${fingerprint.charCodeAt(0) % 3}`,
  });
  const others = {
    captioner: await newServer({ model: "captioner", answer: ({ fingerprint }) => fingerprint }),
    judge: await newServer({ model: "judge", answer: soundJudge }),
  };
  const results = [];
  for (const { api } of Object.values(platforms)) {
    const settings = { ...SMALL };
    for (const [model, { url }] of Object.entries(others)) {
      await api.createCheckpoint({ model, name: "1", serving: { endpoints: [url] } });
      settings[model] = { model, checkpoint: "1" };
    }
    const dataset = (await api.createDataset(files)).id;
    const { evaluation, report } = await evaluate(api, { dataset, server, settings, checkpoint: "two-stage" });
    const { id } = await ended(api, await api.rescoreEvaluation({ id: evaluation.id, metric: "rouge-l" }));
    results.push([report, await api.getReport({ id })].map(withoutId));
  }
  expect(results[0].map(({ outcomes }) => outcomes.scored)).toEqual([12, 12]);
  expect(results[1]).toEqual(results[0]);
});

test("in cluster mode, an early look stops a bad model after a third of its trials, and lets a good one go on", async () => {
  const { api } = platforms.cluster;
  const { path, videos } = await makeNumberedDataset({ clips: 30, questions: 1 });
  const dataset = (await api.createDataset({ name: "thirty", path, videos })).id;
  const settings = { protocol: "budget", budgets: ["1f"] };
  const stopEarly = { gate: { rules: [{ metric: "meanAccuracy", min: 90 }] } };
  const endings = [];
  for (const [checkpoint, answer] of Object.entries({ bad: () => "Z", good: ({ prompt }) => askedIn(prompt).truth })) {
    const server = await newServer({ model: "early", answer });
    await api.createCheckpoint({ model: "early", name: checkpoint, serving: { endpoints: [server.url] } });
    const request = { model: "early", checkpoint, dataset, settings, stopEarly, skipPreflight: true };
    const { state, failure } = await ended(api, await api.createEvaluation(request));
    endings.push([state, failure?.reason, server.calls.length]);
  }
  expect(endings).toEqual([
    ["cancelled", "GATE_FAILED", 10],
    ["completed", undefined, 30],
  ]);
});
