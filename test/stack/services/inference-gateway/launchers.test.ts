import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startPlatform } from "../../../../server/platform.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { makeOpenEnded, soundJudge } from "../../../support/data/open-ended.ts";
import {
  AWKWARD_NAME,
  evaluateWeights,
  isGone,
  makeLaunchSite,
  TINY,
  untilWaitingFor,
  writeLaunchers,
} from "../../../support/launchers.ts";
import { ended, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { startLoraServer } from "../../../support/stand-ins/lora-server.ts";
import {
  byContent,
  completion,
  holdAfter,
  serverForTest,
  startModelServer,
} from "../../../support/stand-ins/model-server.ts";
import { until } from "../../../support/until.ts";

const SECRETS = {
  HUB_LOGIN: "passed-on-purpose",
  FRAMEGAUGE_MODEL_API_KEY: "the-gateways-own",
  VLLM_KEY: "lora-key-1",
};
const site = makeLaunchSite();
let platform;
let api;
let model;
let vllm;

beforeAll(async () => {
  model = await startModelServer();
  vllm = await startLoraServer(model, SECRETS.VLLM_KEY);
  const file = writeLaunchers({
    process: { ...site.process, slots: ["4,5"], passEnv: ["HUB_LOGIN"] },
    command: { ...site.command, passEnv: ["HUB_LOGIN"] },
    pair: { ...site.process, slots: 2 },
    hasty: { ...site.process, startSeconds: 0.1, markerSeconds: 0.1 },
    absent: { ...site.process, command: ["no-such-server", "{port}"], launchAttempts: 2 },
    lora: { kind: "lora", ...site.common, endpoint: vllm.url, apiKeyEnv: "VLLM_KEY" },
    theirs: { ...site.process, roots: { red: ["/red/secret-project"] } },
  });
  platform = await startEmbedded({
    environment: { FRAMEGAUGE_LAUNCHERS_FILE: file, PATH: process.env.PATH, ...SECRETS },
  });
  ({ api } = platform);
  const { path, videos } = await makeNumberedDataset({ clips: 3, questions: 1 });
  await api.createDataset({ path, videos });
});
afterAll(() => platform.stop().then(() => Promise.all([model.close(), vllm.close()])));

const released = (...paths) => until(() => site.launchesOf(...paths).every(isGone));
const stateOf = async (evaluation) => {
  const { state, failure } = await ended(api, evaluation);
  return failure ?? state;
};

/** An evaluation that holds a slot, in the middle of its calls, until `finish` is called. */
async function occupy(launcher, { fate, serving } = {}) {
  const upstream = await serverForTest();
  const finish = holdAfter(upstream, 2);
  const path = site.writeWeights(upstream, { fate });
  const evaluation = await evaluateWeights(api, { launcher, path }, { serving });
  await until(() => upstream.calls.length > 2);
  return { evaluation, path, finish };
}

async function post(name, step, weights) {
  await api.createCheckpoint({ model: name, name: `step-${step}`, step, weights });
  return async () => {
    let verdict;
    for await (verdict of api.watchVerdict({ model: name, checkpoint: `step-${step}` }));
    return verdict;
  };
}

async function evaluationOf(name, step) {
  const { evaluations } = await api.listEvaluations({ model: name });
  return evaluations.find(({ checkpoint }) => checkpoint === `step-${step}`);
}

describe.each(["process", "command"])("the %s launcher", (launcher) => {
  test("serves a whole suite with one launch, which gets the path as it is and none of the gateway's secrets", async () => {
    const entries = [1, 2].map((seed) => ({ name: `s${seed}`, dataset: "numbered", settings: { ...TINY, seed } }));
    await api.setSuite({ model: launcher, entries });
    const path = site.writeWeights(model, { name: AWKWARD_NAME });
    await (await post(launcher, 1, { launcher, path }))();

    const { evaluations } = await api.listEvaluations({ model: launcher });
    expect(evaluations.map(({ state, outcomes }) => [state, outcomes.failed])).toEqual(Array(2).fill(["completed", 0]));
    const launches = site.launchesOf(path);
    expect(launches).toHaveLength(1);
    expect(launches[0].env).toMatchObject({ HUB_LOGIN: SECRETS.HUB_LOGIN, GPU: launcher === "process" ? "4,5" : "0" });
    expect(JSON.stringify(launches[0].env)).not.toMatch(/FRAMEGAUGE_|VLLM_KEY|VITEST/);
    expect(JSON.stringify(model.calls.map(({ headers }) => headers))).not.toContain(SECRETS.FRAMEGAUGE_MODEL_API_KEY);
    await released(path);
  });

  test("shows the end of the log of a server that cannot start, without secrets", async () => {
    const path = site.writeWeights(model, { fate: "crash" });
    const failure = await stateOf(await evaluateWeights(api, { launcher, path }));
    expect(failure.reason).toBe("LAUNCH_FAILED");
    expect(failure.message).toContain("log:\nloading with [secret]\nCUDA out of memory");
    await released(path);
  });

  test("tells of a server that dies, and a retry launches the same checkpoint again", async () => {
    const { evaluation, path, finish } = await occupy(launcher);
    process.kill(site.launchesOf(path)[0].pid, "SIGKILL");
    expect(await stateOf(evaluation)).toEqual({ reason: "SERVER_DIED", message: expect.stringContaining("loading") });

    finish();
    expect(await stateOf(await api.retryEvaluation({ id: evaluation.id }))).toBe("completed");
    expect(site.launchesOf(path)).toHaveLength(2);
    expect((await api.getReport({ id: evaluation.id })).provenance.server.serves).toBe(path);
    await released(path);
  });

  test("releases a server on a cancellation, even one that ignores SIGTERM and never answers", async () => {
    const { evaluation, path } = await occupy(launcher, { fate: "deaf" });
    expect(site.launchesOf(path).map(isGone)).toEqual([false]);
    await api.cancelEvaluation({ id: evaluation.id });
    await released(path);
  });
});

describe("a launch", () => {
  test("that never gets healthy ends at its deadline", async () => {
    const path = site.writeWeights(model, { fate: "hang" });
    expect((await stateOf(await evaluateWeights(api, { launcher: "hasty", path }))).reason).toBe("LAUNCH_TIMEOUT");
    await released(path);
  });

  test("that lives on but stops answering shows its log too", async () => {
    const { evaluation, path, finish } = await occupy("process", { serving: { concurrency: 1, outageSeconds: 0 } });
    writeFileSync(join(path, "sick"), "");
    finish();
    expect(await stateOf(evaluation)).toEqual({ reason: "OUTAGE", message: expect.stringContaining("log:\nloading") });
    await released(path);
  });

  test("of a program that does not exist names it", async () => {
    const evaluation = await evaluateWeights(api, { launcher: "absent", path: site.writeWeights(model) });
    expect((await stateOf(evaluation)).message).toContain("no-such-server ENOENT");
  });

  test("is released at the spending cap, and made again when that is lifted", async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 1 };
    const upstream = await serverForTest({ answer: (call) => ({ body: { ...completion(byContent(call)), usage } }) });
    const path = site.writeWeights(upstream);
    const serving = { concurrency: 1, price: { input: 1000, output: 0 } };
    const evaluation = await evaluateWeights(api, { launcher: "process", path }, { serving, spendingCap: 1.5 });
    await untilWaitingFor(api, evaluation, "a spending cap");
    await released(path);
    await api.setSpendingCap({ id: evaluation.id });
    expect(await stateOf(evaluation)).toBe("completed");
    expect(site.launchesOf(path)).toHaveLength(2);
  });

  test("shows why the scheduler holds it, and outlasts a scheduler that is down", async () => {
    const [full, down] = [join(site.jobs, "full"), join(site.jobs, "down")];
    writeFileSync(full, "");
    const evaluation = await evaluateWeights(api, { launcher: "command", path: site.writeWeights(model) });
    await untilWaitingFor(api, evaluation, "to be scheduled (Resources)");
    writeFileSync(down, "");
    await untilWaitingFor(api, evaluation, "the controller is down");
    for (const file of [full, down]) rmSync(file);
    expect(await stateOf(evaluation)).toBe("completed");
  });

  test("that the scheduler refuses is tried again", async () => {
    writeFileSync(join(site.jobs, "quota"), "");
    const evaluation = await evaluateWeights(api, { launcher: "command", path: site.writeWeights(model) });
    await untilWaitingFor(api, evaluation, "too many jobs");
    rmSync(join(site.jobs, "quota"));
    expect(await stateOf(evaluation)).toBe("completed");
  });

  test("is released while the judge is still at work", async () => {
    const judge = await serverForTest({ answer: soundJudge, model: "judge" });
    // Its controls are graded first.
    const finish = holdAfter(judge, 3);
    await api.createCheckpoint({ model: "judge", name: "1", serving: { endpoints: [judge.url] } });
    const open = await api.createDataset(await makeOpenEnded(await makeNumberedDataset({ clips: 3, questions: 1 })));
    const path = site.writeWeights(await serverForTest({ answer: () => "Numbers rise" }));
    await api.createCheckpoint({ model: "judged", name: "1", weights: { launcher: "process", path } });
    const settings = { ...TINY, judge: { model: "judge", checkpoint: "1" } };
    const { id } = await api.createEvaluation({ model: "judged", checkpoint: "1", dataset: open.id, settings });
    await until(() => site.launchesOf(path).length > 0);
    await released(path);
    expect((await api.getEvaluation({ id })).state).toBe("running");
    finish();
    expect([await stateOf({ id }), site.launchesOf(path).length]).toEqual(["completed", 1]);
  });

  test("follows a checkpoint that moves from endpoints to weights", async () => {
    const first = await serverForTest();
    const path = site.writeWeights(model);
    first.root = path;
    holdAfter(first, 2);
    const names = { model: "mover", name: "c" };
    await api.createCheckpoint({ ...names, serving: { endpoints: [first.url], servedModel: first.model } });
    const evaluation = await api.createEvaluation({
      model: "mover",
      checkpoint: "c",
      dataset: "numbered",
      settings: TINY,
    });
    await until(() => first.calls.length > 2);
    await api.createCheckpoint({ ...names, weights: { launcher: "process", path } });
    expect(await stateOf(evaluation)).toBe("completed");
  });
});

describe("the queue", () => {
  test("fills each slot once, goes in order, and fails weights that were deleted meanwhile", async () => {
    const holders = [await occupy("pair"), await occupy("pair")];
    expect(holders.map(({ path }) => site.launchesOf(path)[0].env.GPU)).toEqual(["0", "1"]);
    const paths = [1, 2, 3].map(() => site.writeWeights(model));
    const queued = [];
    for (const [index, path] of paths.entries()) {
      queued.push(await evaluateWeights(api, { launcher: "pair", path }));
      await untilWaitingFor(api, queued[index], `a slot of the launcher "pair" (${2 + index} ahead)`);
    }
    rmSync(paths[1], { recursive: true });
    expect((await stateOf(queued[1])).reason).toBe("WEIGHTS_GONE");
    expect(site.launchesOf(...paths)).toEqual([]);

    holders[1].finish();
    expect([await stateOf(queued[0]), await stateOf(queued[2])]).toEqual(["completed", "completed"]);
    expect(site.launchesOf(...paths).map(({ weights, env }) => [weights, env.GPU])).toEqual([
      [paths[0], "1"],
      [paths[2], "1"],
    ]);
    holders[0].finish();
    expect(await stateOf(holders[0].evaluation)).toBe("completed");
  });

  test("gives no slot to weights without their marker, and does not wait for it for ever", async () => {
    const path = site.writeWeights(model);
    const unfinished = await evaluateWeights(api, { launcher: "process", path, marker: "DONE" });
    await untilWaitingFor(api, unfinished, `the marker DONE in ${path}`);
    const whole = await evaluateWeights(api, { launcher: "process", path: site.writeWeights(model) });
    expect(await stateOf(whole)).toBe("completed");
    expect(site.launchesOf(path)).toEqual([]);
    writeFileSync(join(path, "DONE"), "");
    expect(await stateOf(unfinished)).toBe("completed");

    const never = await evaluateWeights(api, { launcher: "hasty", path: join(site.root, "never"), marker: "DONE" });
    expect((await stateOf(never)).reason).toBe("MARKER_MISSING");
  });

  test("keeps only a model's latest whole checkpoint, by step, and takes a retry of another", async () => {
    await api.setSuite({
      model: "fast",
      entries: [{ name: "s", dataset: "numbered", settings: TINY }],
      keepLatestOnly: true,
    });
    const holder = await occupy("process");
    const weights = (more) => ({ launcher: "process", path: site.writeWeights(model), ...more });
    const first = await post("fast", 100, weights());
    await post("fast", 400, weights({ marker: "DONE" }));
    const unfinished = await evaluationOf("fast", 400);
    onTestFinished(() => api.cancelEvaluation({ id: unfinished.id }));
    await untilWaitingFor(api, unfinished, "the marker");
    await post("fast", 300, weights());
    const late = await post("fast", 200, weights());
    expect([(await first()).state, (await late()).state]).toEqual(["skipped", "skipped"]);

    const superseded = await ended(api, await evaluationOf("fast", 100));
    const retried = await api.retryEvaluation({ id: superseded.id });
    await untilWaitingFor(api, retried, "a slot");
    holder.finish();
    expect([await stateOf(await evaluationOf("fast", 300)), await stateOf(retried)]).toEqual([
      "completed",
      "completed",
    ]);
  });
});

describe("the LoRA launcher", () => {
  test("loads each checkpoint under a name of its own, and unloads it", async () => {
    const paths = [site.writeWeights(model, { name: AWKWARD_NAME }), site.writeWeights(model)];
    for (const path of paths)
      expect(await stateOf(await evaluateWeights(api, { launcher: "lora", path }))).toBe("completed");
    expect(vllm.loads.map(({ lora_path }) => lora_path)).toEqual(paths);
    expect([...vllm.asked]).toEqual(vllm.loads.map(({ lora_name }) => lora_name));
    expect(vllm.asked.size).toBe(2);
    await until(() => vllm.adapters.size === 0);
  });

  test("loads an adapter again after vLLM has lost it, as the same weights", async () => {
    const { answer } = model;
    const finish = holdAfter(model, 2);
    const before = model.calls.length;
    const weights = { launcher: "lora", path: site.writeWeights(model) };
    const evaluation = await evaluateWeights(api, weights, { serving: { concurrency: 1 } });
    await until(() => model.calls.length > before + 2);
    vllm.adapters.clear();
    expect((await stateOf(evaluation)).reason).toBe("SERVER_DIED");
    model.answer = answer;
    finish();
    expect(await stateOf(await api.retryEvaluation({ id: evaluation.id }))).toBe("completed");
  });

  test("says why vLLM refused an adapter", async () => {
    const path = join(site.root, "empty");
    mkdirSync(path);
    const failure = await stateOf(await evaluateWeights(api, { launcher: "lora", path }));
    expect(failure).toEqual({ reason: "LAUNCH_FAILED", message: expect.stringContaining("No adapter found") });
  });
});

test("the platform inside a user's command reads the launcher file, and does not start on a bad one", async () => {
  const environment = { FRAMEGAUGE_LAUNCHERS_FILE: writeLaunchers({ one: { ...site.process, slots: 0 } }) };
  await expect(
    startPlatform({ dataDir: scratch(), environment, personal: { worksOn: () => true } }),
  ).rejects.toMatchObject({
    problems: [{ field: "launchers.one.slots" }],
  });
});

describe("bad weights", () => {
  const refusalOf = (weights, options) =>
    evaluateWeights(api, { launcher: "process", ...weights }, options).then(
      () => "accepted",
      ({ problems }) => problems.map(({ message }) => message).join(),
    );

  test.each([
    [{ path: "--help" }, "must be absolute"],
    [{ path: `${site.root}/a/../b` }, 'without ".."'],
    [{ path: `${site.root}/a\nb` }, "control characters"],
    [{ path: `${site.root}-sibling/a` }, "outside your roots"],
    [{ path: `${site.root}/nothing` }, "There is nothing at"],
    [{ path: site.root, marker: "../DONE" }, "plain name"],
    [{ path: site.root, marker: "" }, "plain name"],
  ])("%j are refused up front", async (weights, words) => {
    expect(await refusalOf(weights)).toContain(words);
  });

  test("include those that a link leads out of the roots, but not those that one leads within", async () => {
    const [outside, inner, within] = [scratch(), site.writeWeights(model), site.writeWeights(model)];
    symlinkSync(outside, join(site.root, "out"));
    symlinkSync(outside, join(inner, "shard"));
    for (const path of [join(site.root, "out"), join(site.root, "out/to-come"), inner]) {
      expect(await refusalOf({ path, marker: "DONE" })).toContain("A symbolic link");
    }
    symlinkSync(within, join(site.root, "latest"));
    symlinkSync(within, join(within, "itself"));
    await ended(api, await evaluateWeights(api, { launcher: "process", path: join(site.root, "latest") }));
    expect(site.launchesOf(within)).toHaveLength(1);
  });

  test("reveal nothing of another team's launcher", async () => {
    const theirs = await refusalOf({ launcher: "theirs", path: "/red/secret-project/a" });
    expect(theirs).toContain('There is no launcher "theirs"');
    expect(theirs.replace("theirs", "none")).toBe(await refusalOf({ launcher: "none", path: "/a" }));
  });
});
