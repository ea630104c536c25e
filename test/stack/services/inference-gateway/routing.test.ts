import { setTimeout } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, evaluate, startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { byContent, startModelServer } from "../../../support/stand-ins/model-server.ts";

const TRIALS = 96;
const PATIENCE = { timeout: 120_000, interval: 50 };

let platform;
let api;
let dataset;
let undisturbed;
const servers = [];

async function replica(options) {
  servers.push(await startModelServer(options));
  return servers.at(-1);
}

const portOf = ({ url }) => Number(new URL(url).port);
const spread = (...replicas) => ({ endpoints: replicas.map(({ url }) => url) });
const waitsFor = ({ id }, words) =>
  vi.waitFor(async () => expect((await api.getEvaluation({ id })).waitingFor).toContain(words), PATIENCE);

/** Answers until its nth call, and then goes away with that call unanswered. */
async function dyingAt(nth, options) {
  const server = await replica(options);
  server.answer = (call) => (server.calls.length >= nth ? void server.close() : byContent(call));
  return server;
}

beforeAll(async () => {
  platform = await startEmbedded();
  ({ api } = platform);
  const { path, videos } = await makeNumberedDataset({ clips: 6, questions: 4 });
  dataset = (await api.createDataset({ path, videos })).id;
  undisturbed = (await evaluate(api, { dataset, server: await replica() })).report;
});
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));
afterAll(() => platform.stop());

function expectUndisturbed({ outcomes, position, complete }) {
  expect({ outcomes, position, complete }).toEqual({
    outcomes: undisturbed.outcomes,
    position: undisturbed.position,
    complete: true,
  });
}

describe("replicas", () => {
  test("with one slow and one that dies halfway, no trial fails", async () => {
    const fast = await replica();
    const slow = await replica({ answer: (call) => setTimeout(1000, byContent(call)) });
    const dying = await dyingAt(TRIALS / 6);
    // The fast replica holds its last trials back, so that the other is sure to die during the run.
    fast.answer = async (call) => {
      if (fast.calls.length > TRIALS / 3)
        await vi.waitFor(() => expect(dying.calls.length).toBeGreaterThanOrEqual(TRIALS / 6), PATIENCE);
      return byContent(call);
    };
    const serving = { ...spread(fast, slow, dying), concurrency: 3, maxAttempts: 1 };
    const { report } = await evaluate(api, { dataset, server: fast, serving });

    expectUndisturbed(report);
    expect(slow.calls.length).toBeGreaterThan(0);
    expect(slow.calls.length).toBeLessThan(fast.calls.length);
    expect(fast.calls.length + slow.calls.length + dying.calls.length).toBeLessThanOrEqual(TRIALS + 3);
  });

  test("a replica that comes back is used again", async () => {
    const dying = await dyingAt(1);
    // It slows down as the trials run out, so that they last however long the other takes to return.
    const delay = () => (returned?.calls.length ? 0 : steady.calls.length ** 2);
    const steady = await replica({ answer: (call) => setTimeout(delay(), byContent(call)) });
    let returned;
    const started = await startEvaluation(api, {
      dataset,
      server: steady,
      serving: { ...spread(steady, dying), concurrency: 2 },
    });
    await vi.waitFor(() => expect(steady.calls.length).toBeGreaterThan(3), PATIENCE);
    returned = await replica({ port: portOf(dying) });

    await ended(api, started);
    expectUndisturbed(await api.getReport({ id: started.id }));
    expect(returned.calls.length).toBeGreaterThan(0);
  });

  test("a replica that lists its model but fails every call is taken out", async () => {
    const healthy = await replica({ answer: (call) => setTimeout(20, byContent(call)) });
    const broken = await replica();
    broken.answer = () => {
      broken.answerCheck = broken.answer;
      return { status: 500, body: { error: { message: "engine dead" } } };
    };
    const { report } = await evaluate(api, {
      dataset,
      server: healthy,
      serving: { ...spread(healthy, broken), concurrency: 2 },
    });
    expectUndisturbed(report);
    expect(broken.calls.length).toBeGreaterThan(0);
    expect(broken.calls.length).toBeLessThan(8);
  });
});

describe("a server under strain", () => {
  test("gets fewer calls at once when it sheds load, and no trial fails", async () => {
    const server = await replica();
    let refused = 0;
    server.answer = (call) => {
      if (server.inFlight <= 2) return setTimeout(10, byContent(call));
      refused += 1;
      return { status: 429, headers: { "retry-after": "0.01" }, body: "too many" };
    };
    const { report } = await evaluate(api, { dataset, server, serving: { concurrency: 16 } });
    expectUndisturbed(report);
    expect(refused).toBeGreaterThan(0);
    expect(refused).toBeLessThan(TRIALS);
  });

  test("is left alone for as long as Retry-After says", async () => {
    const server = await replica();
    let quiet = false;
    let disturbed = 0;
    server.answer = (call) => {
      if (quiet) disturbed += 1;
      if (server.calls.length !== 3) return byContent(call);
      quiet = true;
      setTimeout(1000).then(() => {
        quiet = false;
      });
      return { status: 429, headers: { "retry-after": "2" }, body: "slow down" };
    };
    const { report } = await evaluate(api, { dataset, server, serving: { concurrency: 1, maxAttempts: 1 } });
    expectUndisturbed(report);
    expect(disturbed).toBe(0);
    expect(server.calls).toHaveLength(TRIALS + 1);
  });

  test("that asks for an hour's rest leaves its batches to another replica", async () => {
    const [limited, idle] = [await replica(), await replica()];
    limited.answer = (call) =>
      limited.calls.length === 3 ? { status: 429, headers: { "retry-after": "3600" }, body: "later" } : byContent(call);
    const { report } = await evaluate(api, {
      dataset,
      server: idle,
      serving: { ...spread(limited, idle), concurrency: 4 },
    });
    expectUndisturbed(report);
    expect(limited.calls.length).toBeGreaterThanOrEqual(3);
  });

  test("that stops the evaluation still has its replies in flight kept", async () => {
    const server = await replica();
    server.answer = (call) =>
      server.calls.length === 3 ? { status: 401, body: "no" } : setTimeout(1500, byContent(call));
    const { evaluation } = await evaluate(api, { dataset, server, serving: { concurrency: 3 } });
    expect(evaluation.state).toBe("failed");
    expect((await api.getUsage({ id: evaluation.id })).calls).toBe(server.calls.length + server.checks.length - 1);
  });

  test("that refuses the key stops the evaluation at once", async () => {
    const server = await replica({ answer: () => ({ status: 401, body: { error: { message: "key revoked" } } }) });
    const { evaluation, report } = await evaluate(api, { dataset, server, serving: { concurrency: 2 } });
    expect(evaluation).toMatchObject({ state: "failed", failure: { message: expect.stringContaining("key revoked") } });
    expect(server.calls.length).toBeLessThanOrEqual(2);
    expect(report).toMatchObject({ complete: false, outcomes: { wrong: 0, failed: 0 } });
  });
});

describe("an outage", () => {
  test("pauses the evaluation, which says so and goes on when the server is back", async () => {
    const server = await dyingAt(10);
    const started = await startEvaluation(api, { dataset, server, serving: { maxAttempts: 1 } });
    await waitsFor(started, `to come back (${server.url}`);
    await replica({ port: portOf(server) });

    expect(await ended(api, started)).toMatchObject({ state: "completed", revision: 1 });
    expectUndisturbed(await api.getReport({ id: started.id }));
  });

  test("stops it at the deadline with no trial failed, and a retry asks for only the rest", async () => {
    const server = await dyingAt(10);
    const { evaluation } = await evaluate(api, { dataset, server, serving: { concurrency: 1, outageSeconds: 1 } });
    expect(evaluation).toMatchObject({ state: "failed", failure: { reason: "OUTAGE" }, outcomes: { failed: 0 } });

    const back = await replica({ port: portOf(server) });
    await ended(api, await api.retryEvaluation({ id: evaluation.id }));
    expectUndisturbed(await api.getReport({ id: evaluation.id }));
    expect(back.calls).toHaveLength(TRIALS - 9);
  });

  test("is not brought about by a post with an endpoint that does not answer", async () => {
    const [server, gone] = [await replica(), await replica()];
    await gone.close();
    const names = { model: server.model, name: "staying" };
    const { serving } = await api.createCheckpoint({ ...names, serving: spread(server) });
    await expect(api.createCheckpoint({ ...names, serving: spread(gone) })).rejects.toMatchObject({
      reason: "ENDPOINT_UNUSABLE",
    });
    expect((await api.getCheckpoint({ model: names.model, checkpoint: names.name })).serving).toEqual(serving);
  });

  test("ends when the checkpoint is posted with another endpoint", async () => {
    const server = await dyingAt(10);
    const started = await startEvaluation(api, { dataset, server, checkpoint: "moving" });
    await waitsFor(started, "to come back");
    await api.createCheckpoint({ model: server.model, name: "moving", serving: spread(await replica()) });
    await ended(api, started);
    expectUndisturbed(await api.getReport({ id: started.id }));
  });
});

describe("one checkpoint, one set of weights", () => {
  const failure = { reason: "WEIGHTS_DIFFER", message: expect.stringMatching(/step-2.*step-1|step-1.*step-2/) };

  test("the report says what the server served", async () => {
    const { report } = await evaluate(api, { dataset, server: await replica({ root: "/weights/step-1" }) });
    expect(report.provenance.server.serves).toContain("/weights/step-1");
  });

  test("replicas that serve different weights are refused before any trial", async () => {
    const [one, other] = [await replica({ root: "step-1" }), await replica({ root: "step-2" })];
    const { evaluation } = await evaluate(api, { dataset, server: one, serving: spread(one, other) });
    expect(evaluation).toMatchObject({ state: "failed", failure });
    expect([...one.calls, ...other.calls]).toEqual([]);
  });

  test("a swap between the request and the first call is noticed", async () => {
    const server = await replica();
    const roots = ["step-1"];
    Object.defineProperty(server, "root", { get: () => roots.shift() ?? "step-2" });
    expect((await evaluate(api, { dataset, server })).evaluation).toMatchObject({ state: "failed", failure });
    expect(server.calls).toEqual([]);
  });

  test("a server that comes back with other weights gets no trial", async () => {
    const server = await dyingAt(10, { root: "step-1" });
    const started = await startEvaluation(api, { dataset, server });
    await waitsFor(started, "to come back");
    const impostor = await replica({ port: portOf(server), root: "step-2" });
    expect(await ended(api, started)).toMatchObject({ state: "failed", failure });
    expect(impostor.calls).toEqual([]);
  });

  test("a swap that fails no call is noticed at the reconnect, and no reply since the last check is kept", async () => {
    const server = await replica({ root: "step-1", keepAlive: false });
    server.answer = (call) => {
      if (server.calls.length > 10) server.root = "step-2";
      return byContent(call);
    };
    const { evaluation } = await evaluate(api, { dataset, server, serving: { concurrency: 1 } });
    expect(evaluation).toMatchObject({ state: "failed", failure });
    expect([server.calls.length, evaluation.trialsDone <= 10]).toEqual([11, true]);
  });

  test("stored replies are not passed off as new weights' until they are discarded", async () => {
    const server = await replica({ root: "step-1" });
    const names = { model: server.model, checkpoint: "reused" };
    const first = await evaluate(api, { dataset, server, ...names });
    server.root = "step-2";
    const { evaluation } = await evaluate(api, { dataset, server, ...names });
    expect(evaluation).toMatchObject({ state: "failed", failure, trialsDone: 0 });

    expect(await api.discardReplies(names)).toEqual({ replies: TRIALS });
    await expect(api.retryEvaluation({ id: evaluation.id })).rejects.toMatchObject({ reason: "REPLIES_DISCARDED" });
    expectUndisturbed((await evaluate(api, { dataset, server, ...names })).report);
    expect(server.calls).toHaveLength(2 * TRIALS);
    expect(await api.getReport({ id: first.evaluation.id })).toEqual(first.report);
  });

  test("replies cannot be discarded from under a running evaluation", async () => {
    const server = await replica({ answer: () => new Promise(() => {}) });
    const { id } = await startEvaluation(api, { dataset, server, checkpoint: "busy" });
    await expect(api.discardReplies({ model: server.model, checkpoint: "busy" })).rejects.toMatchObject({
      reason: "CHECKPOINT_IN_USE",
    });
    await api.cancelEvaluation({ id });
  });
});
