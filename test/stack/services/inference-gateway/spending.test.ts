import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { makeOpenEnded, soundJudge } from "../../../support/data/open-ended.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import {
  byContent,
  completion,
  holdAfter,
  serverForTest,
  startModelServer,
} from "../../../support/stand-ins/model-server.ts";

const TRIALS = 32;
/** With these, a call costs (600 × 2 + 400 × 0.5 + 10 × 60) ÷ 1,000,000 = 0.002. */
const usage = { prompt_tokens: 1000, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 400 } };
const price = { input: 2, cachedInput: 0.5, output: 60 };
const counting = (call) => ({ body: { ...completion(byContent(call)), usage } });

let platform;
let api;
let server;
let files;
let dataset;

beforeAll(async () => {
  [platform, server, files] = await Promise.all([startEmbedded(), startModelServer(), makeNumberedDataset()]);
  ({ api } = platform);
  dataset = (await api.createDataset({ path: files.path, videos: files.videos })).id;
});
beforeEach(() => {
  Object.assign(server, { answer: counting, calls: [] });
});
afterAll(() => Promise.all([platform.stop(), server.close()]));

async function start(spendingCap, serving = { price, concurrency: 1 }, name = `cap-${Math.random()}`) {
  const served = { endpoints: [server.url], ...serving };
  await api.createCheckpoint({ model: server.model, name, serving: served });
  return api.createEvaluation({
    model: server.model,
    checkpoint: name,
    dataset,
    settings: SMALL,
    spendingCap,
    skipPreflight: true,
  });
}

const paused = ({ id }) =>
  vi.waitFor(async () => {
    const evaluation = await api.getEvaluation({ id });
    expect(evaluation.paused).toBe(true);
    return evaluation;
  }, 120_000);

function runFlags() {
  const input = ["--dataset", files.path, "--videos", files.videos, "--endpoint", server.url, "--model", server.model];
  return ["run", ...input, "--positions", 3, "--frames-per-clip", 2, "--frame-size", "64x48"];
}

describe("usage", () => {
  test("counts tokens and cost, and of stored replies only the few that are asked again", async () => {
    const { id } = await ended(api, await start(undefined, { price }, "counted"));
    const used = await api.getUsage({ id });
    expect(used).toMatchObject({
      calls: TRIALS,
      callsWithoutCounts: 0,
      promptTokens: 32_000,
      cachedTokens: 12_800,
      completionTokens: 320,
    });
    expect(used.cost).toBeCloseTo(0.064, 10);
    expect(used.longestLatencySeconds).toBeGreaterThanOrEqual(used.meanLatencySeconds);

    const again = await ended(api, await start(undefined, { price }, "counted"));
    expect(await api.getUsage({ id: again.id })).toMatchObject({ calls: 8, promptTokens: 8000 });
  });

  test("has no cost without a price, and says how many replies gave no counts", async () => {
    server.answer = byContent;
    const used = await api.getUsage(await ended(api, await start(undefined, {})).then(({ id }) => ({ id })));
    expect(used).toMatchObject({ calls: TRIALS, callsWithoutCounts: TRIALS });
    expect(used.cost).toBeUndefined();
  });
});

describe("a spending cap", () => {
  test("pauses the evaluation, and a higher one lets it go on", async () => {
    const started = await start(0.019);
    const { id } = started;
    expect(await paused(started)).toMatchObject({ state: "running", waitingFor: "a spending cap above 0.019" });
    expect(server.calls).toHaveLength(10);

    expect(await api.setSpendingCap({ id, spendingCap: 0.039 })).toMatchObject({ paused: false });
    await paused(started);
    expect(server.calls).toHaveLength(20);

    await api.setSpendingCap({ id });
    expect(await ended(api, started)).toMatchObject({ state: "completed", trialsDone: TRIALS, paused: false });
    expect(server.calls).toHaveLength(TRIALS);
  });

  test("that the last call reaches holds nothing up", async () => {
    expect(await ended(api, await start(0.063))).toMatchObject({ state: "completed", trialsDone: TRIALS });
  });

  test("needs a price, and a server that counts tokens", async () => {
    await expect(start(1, {})).rejects.toMatchObject({ reason: "PRICE_MISSING" });
    server.answer = byContent;
    expect(await ended(api, await start(1))).toMatchObject({ state: "failed", failure: { reason: "COST_UNKNOWN" } });
    expect(server.calls).toHaveLength(1);
  });

  test("is not switched off by a post without a price", async () => {
    const release = holdAfter(server, 2);
    const started = await start(1, { price, concurrency: 1 }, "repriced");
    await api.createCheckpoint({ model: server.model, name: "repriced", serving: { endpoints: [server.url] } });
    server.answer = (call) => setTimeout(500, counting(call));
    release();
    expect(await ended(api, started)).toMatchObject({ state: "failed", failure: { reason: "COST_UNKNOWN" } });
  });

  test("covers all the runs of a sweep together", async () => {
    const serving = { endpoints: [server.url], price, concurrency: 1 };
    await api.createCheckpoint({ model: server.model, name: "swept", serving });
    const { runs } = await api.createSweep({
      dataset,
      settings: SMALL,
      checkpoints: [{ model: server.model, checkpoint: "swept" }],
      axes: { probeFrames: [1, 2, 3] },
      skipPreflight: true,
      spendingCap: 0.019,
    });
    const evaluations = runs.map(({ evaluation }) => evaluation);
    await Promise.all(evaluations.map(paused));
    // A run that begins late may make a call before it has read what the others have spent.
    expect(server.calls.length).toBeGreaterThanOrEqual(10);
    expect(server.calls.length).toBeLessThanOrEqual(12);
    await api.setSpendingCap({ id: evaluations[1].id });
    for (const evaluation of evaluations) expect((await ended(api, evaluation)).state).toBe("completed");
  });

  test("covers a judge where the model is free, and a rescoring", async () => {
    const judge = await serverForTest({ answer: (call) => ({ body: { ...completion(soundJudge(call)), usage } }) });
    const serving = { endpoints: [judge.url], servedModel: judge.model, price, concurrency: 1 };
    await api.createCheckpoint({ model: "judge", name: "1", serving });
    server.answer = ({ fingerprint }) => `Numbers rise ${fingerprint}`;
    const open = (await api.createDataset(await makeOpenEnded(files))).id;
    const name = { model: "judge", checkpoint: "1" };
    const options = { dataset: open, server, settings: { ...SMALL, judge: name }, spendingCap: 0.011 };
    const { id } = await paused(await startEvaluation(api, options));
    expect(judge.calls).toHaveLength(6);
    await ended(api, await api.setSpendingCap({ id }));

    const before = (await api.getUsage({ id })).calls;
    const spendingCap = (await api.getUsage({ id })).cost + 0.011;
    await paused(await api.rescoreEvaluation({ id, rubric: "Be strict.", spendingCap }));
    // The stored calls that are asked again go out together, and use the cap up.
    expect((await api.getUsage({ id })).calls - before).toBe(8);
    await api.cancelEvaluation({ id });
  });

  test("ends `run`, which goes on when it is repeated with a higher one", async () => {
    const flags = [
      ...runFlags(),
      "--data-dir",
      scratch(),
      "--price",
      "2,60,0.5",
      "--concurrency",
      1,
      "--skip-preflight",
    ];
    const capped = await runCli([...flags, "--spending-cap", 0.019]);
    expect(capped).toMatchObject({ code: 1, stderr: expect.stringContaining("paused at its spending cap of 0.019") });
    const lifted = await runCli([...flags, "--spending-cap", 1]);
    expect(lifted.code).toBe(0);
    // With the 8 stored calls that are asked again.
    expect(lifted.stderr).toContain("40,000 prompt tokens (16,000 cached), 400 completion tokens, a cost of 0.08.");
    expect(server.calls).toHaveLength(TRIALS);
  });
});

test("`run` starts anew once the replies of its stopped evaluation are discarded", async () => {
  const flags = [...runFlags(), "--server", platform.url, "--checkpoint", "discarded", "--skip-preflight"];
  const options = { env: { XDG_CACHE_HOME: scratch() } };
  server.answer = () => ({ status: 401, body: "no" });
  expect((await runCli(flags, options)).code).toBe(1);
  await api.discardReplies({ model: server.model, checkpoint: "discarded" });
  server.answer = counting;
  expect((await runCli(flags, options)).code).toBe(0);
});

describe("secrets", () => {
  test("are sent, and reach no file or output even when the server echoes them", async () => {
    const env = { MODEL_KEY: "sk-model/0123456789", PROXY_KEY: "Bearer proxy-9876543210" };
    server.answer = (call) => {
      const echo = `${call.headers.authorization} ${call.headers["x-proxy"]}`;
      return askedIn(call.prompt).video === 0 ? { status: 400, body: { error: { message: echo } } } : `A ${echo}`;
    };
    const dataDir = scratch();
    const references = ["--api-key-env", "MODEL_KEY", "--header-env", "X-Proxy=PROXY_KEY", "--header", "X-Team=vision"];
    const { code, stdout, stderr, cwd } = await runCli([...runFlags(), "--data-dir", dataDir, ...references], {
      env: { ...env, FRAMEGAUGE_LOG_LEVEL: "debug" },
    });

    expect(code).toBe(3);
    expect(server.calls[0].headers).toMatchObject({
      authorization: `Bearer ${env.MODEL_KEY}`,
      "x-proxy": env.PROXY_KEY,
      "x-team": "vision",
    });
    expect(stderr).toContain("Bearer [secret] Bearer [secret]");
    const written = [dataDir, cwd]
      .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name)));
    const holding = (text) => [Buffer.from(stdout + stderr), ...written].filter((bytes) => bytes.includes(text)).length;
    expect(holding("MODEL_KEY")).toBeGreaterThan(0);
    expect([holding("model/0123456789"), holding("proxy-9876543210")]).toEqual([0, 0]);
  });

  test.each([
    [{ headers: { Authorization: "Bearer abc" } }, "headers.Authorization"],
    [{ headers: { "x-api-key": "abc" } }, "headers.x-api-key"],
    [{ endpoints: ["http://me:abc@127.0.0.1/v1"] }, "endpoints.0"],
    [{ endpoints: ["http://127.0.0.1/v1?key=abc"] }, "endpoints.0"],
    [{ apiKeyEnv: "sk-abc" }, "apiKeyEnv"],
  ])("given by value, as in %j, are refused", async (serving, field) => {
    await expect(startEvaluation(api, { dataset, server, serving })).rejects.toMatchObject({ problems: [{ field }] });
  });

  test("that the operator has not listed cannot be named", async () => {
    const refusal = { problems: [{ message: expect.stringContaining("FRAMEGAUGE_SECRETS") }] };
    await expect(
      evaluate(api, { dataset, server, serving: { headerEnvs: { "x-leak": "HOME" } } }),
    ).rejects.toMatchObject(refusal);
  });
});
