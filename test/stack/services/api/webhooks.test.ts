// Webhooks and the history, which carry the same metrics.

import { spawnSync } from "node:child_process";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { CALIBRATION_FINGERPRINT } from "../../../../core/evaluation/serving/calibration.ts";
import { runCli } from "../../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { completion, holdAfter, serverForTest, startModelServer } from "../../../support/stand-ins/model-server.ts";
import { receiverForTest, SIGNING_SECRET, SIGNING_VARIABLES } from "../../../support/stand-ins/webhook-receiver.ts";
import { outcomeOf } from "../../../support/teams.ts";
import { until } from "../../../support/until.ts";

const settings = { positions: 2, framesPerClip: 1, frameWidth: 64, frameHeight: 48 };
const right = ({ prompt }) => askedIn(prompt).truth;
const wrong = (call) => (right(call) === "A" ? "B" : "A");
const blinded = (call) => (call.images.length === 1 ? right(call) : wrong(call));
const refusing = (status, headers) => (response) => response.writeHead(status, headers).end();
const NEW_SECRET = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
const environment = {
  ...SIGNING_VARIABLES,
  FRAMEGAUGE_SECRETS: "SIGNING,HOOK_URL,SHORT,UNSET,ROTATING",
  ROTATING: `${SIGNING_SECRET} ${NEW_SECRET}`,
  SHORT: "whsec_c2hvcnQ=",
  FRAMEGAUGE_WEBHOOK_RETRY_SECONDS: "0.01,0.01",
  FRAMEGAUGE_WEBHOOK_TIMEOUT_SECONDS: "600",
};

let platform;
let api;
let good;

beforeAll(async () => {
  [platform, good] = await Promise.all([startEmbedded({ environment }), startModelServer({ answer: right })]);
  ({ api } = platform);
  const { path, videos } = await makeNumberedDataset({ clips: 12, questions: 1 });
  await api.createDataset({ path, videos });
});
afterAll(() => Promise.all([platform.stop(), good.close()]));

async function restart(changes) {
  await platform.stop();
  platform = await startEmbedded({ dataDir: platform.dataDir, environment: { ...environment, ...changes } });
  ({ api } = platform);
}

async function hook(request) {
  const webhook = await api.createWebhook({ secretEnv: "SIGNING", ...request });
  onTestFinished(() => api.deleteWebhook({ id: webhook.id }));
  return webhook;
}

const logOf = async ({ id }) => (await api.listWebhookDeliveries({ id })).deliveries;

async function settled(webhook, count = 1) {
  await until(async () => (await logOf(webhook)).filter(({ state }) => state !== "pending").length >= count);
  return logOf(webhook);
}

const start = (model, server = good, more = {}) =>
  startEvaluation(api, { model, server, dataset: "numbered", settings, ...more });

async function judge(model, step, server) {
  server.root = `/weights/${model}/${step}`;
  const serving = { endpoints: [server.url], servedModel: server.model };
  await api.createCheckpoint({ model, name: `step-${step}`, step, serving, labels: { run: "é" } });
  let verdict;
  for await (verdict of api.watchVerdict({ model, checkpoint: `step-${step}` }));
  return verdict;
}

describe("a suite's checkpoints", () => {
  test("are announced, signed, with the metrics of their history", async () => {
    const [all, verdicts, other] = await Promise.all([receiverForTest(), receiverForTest(), receiverForTest()]);
    const ofAll = await hook({ url: all.url });
    const ofVerdicts = await hook({ url: verdicts.url, model: "m", events: ["verdict.decided"] });
    const ofOther = await hook({ url: other.url, model: "other" });
    const entries = [{ name: "quick", dataset: "numbered", settings }];
    const gate = { rules: [{ metric: "meanAccuracy", tolerance: 25 }] };
    await api.setSuite({ model: "m", entries, gate, baseline: { model: "m", checkpoint: "step-100" } });
    await judge("m", 100, good);
    const verdict = await judge("m", 1000, await serverForTest({ answer: blinded }));
    await judge("m", 200, good);

    const log = await settled(ofAll, 6);
    expect(log.map(({ id }) => id).sort()).toEqual(all.requests.map(({ headers }) => headers["webhook-id"]).sort());
    expect(await settled(ofVerdicts, 3)).toHaveLength(3);
    expect(await logOf(ofOther)).toEqual([]);

    const { points } = await api.getHistory({ model: "m" });
    expect(points.map(({ step, metrics }) => [step, metrics.verdict])).toEqual([
      [100, 0],
      [200, 1],
      [1000, -1],
    ]);
    const { metrics } = points[2];
    expect(metrics).toMatchObject({ "quick/s_meta": 100, "quick/rs_2": 0, "quick/p_mean_vs_baseline": -100 });
    const common = { team: "default", model: "m", checkpoint: "step-1000", step: 1000, labels: { run: "é" } };
    expect(verdicts.messages().find(({ data }) => data.step === 1000)).toEqual({
      type: "verdict.decided",
      timestamp: expect.any(String),
      data: { ...common, revision: 1, calibration: false, metrics, verdict },
    });
    const { data } = all.messages().find(({ type, data }) => type === "evaluation.ended" && data.step === 1000);
    expect(data).toMatchObject({ ...common, evaluation: { state: "completed" }, metrics: { "quick/p_mean": 0 } });
    expect(metrics).toMatchObject(data.metrics);

    const [{ body, headers }] = all.requests;
    expect(() => new Webhook(SIGNING_SECRET).verify(`${body} `, headers)).toThrow("signature");
  });

  test("page by step, with those that have none last, and a calibration says so", async () => {
    const answer = (call) => ({ body: { ...completion(right(call)), system_fingerprint: CALIBRATION_FINGERPRINT } });
    await api.setSuite({ model: "m", entries: [] });
    await ended(api, await start("m", await serverForTest({ answer }), { checkpoint: "stepless" }));
    await api.createCheckpoint({ model: "m", name: "never-run", step: 150, serving: { endpoints: [good.url] } });
    const first = await api.getHistory({ model: "m", pageSize: 2 });
    const rest = await api.getHistory({ model: "m", pageSize: 2, pageToken: first.nextPageToken });
    const names = [...first.points, ...rest.points].map(({ checkpoint }) => checkpoint);
    expect([names, rest.nextPageToken]).toEqual([["step-100", "step-200", "step-1000", "stepless"], undefined]);
    expect(rest.points[1]).toMatchObject({ calibration: true, metrics: { calibration: 1 } });
    expect(rest.points[1].metrics).not.toHaveProperty("verdict");
    expect(await outcomeOf(api.getHistory({ model: "absent" }))).toMatchObject({ reason: "MODEL_NOT_FOUND" });
  });

  test("are printed by the history command", async () => {
    const { stdout } = await runCli(["history", "--model", "m", "--json", "--server", platform.url]);
    expect(JSON.parse(stdout)).toEqual(await api.getHistory({ model: "m" }));
  });
});

test("a cancelled evaluation has no metrics and no point, and its retry is another revision", async () => {
  const [receiver, server] = await Promise.all([receiverForTest(), serverForTest({ answer: right })]);
  const webhook = await hook({ url: receiver.url, model: "retried" });
  const release = holdAfter(server, 20);
  const { id } = await start("retried", server);
  await until(() => server.calls.length > 20);
  await ended(api, await api.cancelEvaluation({ id }));
  expect(await api.getHistory({ model: "retried" })).toEqual({ points: [] });
  await api.retryEvaluation({ id });
  expect(await api.getHistory({ model: "retried" })).toEqual({ points: [] });
  release();
  await settled(webhook, 2);

  const [cancelled, completed] = receiver.messages().map(({ data }) => data);
  expect([cancelled.revision, cancelled.evaluation.state, cancelled.metrics]).toEqual([1, "cancelled", {}]);
  expect([completed.revision, completed.evaluation.state]).toEqual([2, "completed"]);
  const { points } = await api.getHistory({ model: "retried" });
  expect(points).toMatchObject([{ reports: [{ evaluation: id, revision: 2 }], metrics: completed.metrics }]);
});

test("a failed evaluation says why", async () => {
  const [receiver, server] = await Promise.all([receiverForTest(), serverForTest()]);
  server.answer = server.answerCheck = () => ({ status: 401, body: { error: { message: "no" } } });
  const webhook = await hook({ url: receiver.url });
  await start("failing", server);
  await settled(webhook);
  expect(receiver.messages()[0].data.evaluation).toMatchObject({ state: "failed", failure: expect.anything() });
});

test("attempts are bounded and alike, follow no redirect, and wait for no other receiver", async () => {
  const [silent, elsewhere] = await Promise.all([receiverForTest(() => undefined), receiverForTest()]);
  const moved = await receiverForTest(refusing(307, { location: elsewhere.url }));
  const [ofSilent, ofMoved] = [await hook({ url: silent.url }), await hook({ url: moved.url })];
  await start("bounded");

  const [{ id, state, attempts }] = await settled(ofMoved);
  expect([state, attempts.map(({ status }) => status)]).toEqual(["failed", [307, 307, 307]]);
  expect(moved.messages()).toHaveLength(3);
  expect(new Set(moved.requests.map(({ headers, body }) => headers["webhook-id"] + body))).toEqual(
    new Set([id + moved.requests[0].body]),
  );
  expect(elsewhere.requests).toEqual([]);
  expect(await logOf(ofSilent)).toMatchObject([{ state: "pending", attempts: [] }]);

  await api.deleteWebhook({ id: ofSilent.id });
  expect(await logOf(ofSilent)).toMatchObject([{ state: "cancelled" }]);
  expect((await api.listWebhooks({})).webhooks).toEqual([ofMoved]);
});

test.each([
  [{ url: "http://user:hunter2@127.0.0.1/" }, "give urlEnv"],
  [{ url: "http://127.0.0.1/?token=hunter2" }, "give urlEnv"],
  [{ url: "hunter2" }, "http or https"],
  [{ url: undefined }, "either it or urlEnv"],
  [{ secretEnv: "whsec_hunter2" }, "not its value"],
  [{ secretEnv: "PATH" }, "FRAMEGAUGE_SECRETS"],
  [{ secretEnv: "UNSET" }, "not set where api runs"],
  [{ secretEnv: "SHORT" }, "24 to 64 bytes"],
  [{ url: undefined, urlEnv: "SIGNING" }, "must hold an http or https URL"],
  [{ events: ["verdict"] }, "verdict.decided"],
])("refuses %j", async (changes, why) => {
  const outcome = await outcomeOf(api.createWebhook({ url: good.url, secretEnv: "SIGNING", ...changes }));
  expect(outcome).toMatchObject({ reason: "WEBHOOK_INVALID", problems: [{ message: expect.stringContaining(why) }] });
  expect(JSON.stringify(outcome)).not.toMatch(new RegExp(`hunter2|${SIGNING_SECRET.slice(6, 30)}`));
});

test("a delivery outlives a restart, meets a deadline, and leaves no secret behind", async () => {
  const receiver = await receiverForTest(() => undefined);
  const HOOK_URL = `${receiver.url.replace("//", "//me:pass%40hunter2@")}?token=hunter2`;
  await restart({
    HOOK_URL,
    FRAMEGAUGE_WEBHOOK_TIMEOUT_SECONDS: "0.2",
    FRAMEGAUGE_WEBHOOK_RETRY_SECONDS: Array(500).fill(0.5).join(),
  });
  const webhook = await hook({ urlEnv: "HOOK_URL" });
  await start("restarted");
  await until(async () => (await logOf(webhook))[0]?.attempts.length > 0);
  await restart({
    HOOK_URL,
    FRAMEGAUGE_WEBHOOK_RETRY_SECONDS: Array(500).fill(0.5).join(),
    FRAMEGAUGE_WEBHOOK_TIMEOUT_SECONDS: "2",
  });
  receiver.answer = (response) => response.end("hunter2");

  const [delivery, ...others] = await settled(webhook);
  expect([delivery.state, delivery.attempts[0].failure, others]).toEqual(["delivered", "no answer in 0.2 s", []]);
  expect(new Set(receiver.requests.map(({ headers }) => headers["webhook-id"]))).toEqual(new Set([delivery.id]));
  expect(receiver.requests.at(-1)).toMatchObject({
    path: "/hook?token=hunter2",
    headers: { authorization: `Basic ${btoa("me:pass@hunter2")}` },
  });
  expect(JSON.stringify([webhook, delivery])).not.toContain("hunter2");
  const stored = (text) => spawnSync("grep", ["-rqF", text, platform.dataDir]).status;
  expect([delivery.id, "hunter2", SIGNING_SECRET.slice(6)].map(stored)).toEqual([0, 1, 1]);
});

test("a command's own platform delivers before it stops", async () => {
  const [receiver, files] = await Promise.all([receiverForTest(), makeNumberedDataset({ clips: 3, questions: 1 })]);
  const dataDir = scratch();
  const cli = (...args) => runCli([...args, "--data-dir", dataDir], { env: { SIGNING: SIGNING_SECRET } });
  const id = (await cli("webhooks", "create", "--url", receiver.url, "--secret-env", "SIGNING")).stdout.trim();
  const inputs = ["--dataset", files.path, "--videos", files.videos, "--endpoint", good.url, "--model", good.model];
  expect(await cli("run", ...inputs, "--positions", 2, "--frames-per-clip", 1)).toMatchObject({ code: 0 });
  expect(receiver.messages()).toMatchObject([{ data: { evaluation: { state: "completed" } } }]);
  expect((await cli("webhooks", "deliveries", id)).stdout).toMatch(/^msg-\w+ {2}delivered .*\n.* HTTP 200\n$/);
});

describe("by the Standard Webhooks spec", () => {
  test("410 removes the webhook, and is not tried again", async () => {
    const receiver = await receiverForTest(refusing(410));
    const webhook = await hook({ url: receiver.url, model: "gone" });
    await ended(api, await start("gone"));
    expect(await settled(webhook)).toMatchObject([{ state: "failed", attempts: [{ status: 410 }] }]);
    await until(async () => !(await api.listWebhooks({})).webhooks.some(({ id }) => id === webhook.id));
  });

  test("Retry-After puts the next attempt off", async () => {
    const receiver = await receiverForTest(refusing(429, { "retry-after": "3600" }));
    const webhook = await hook({ url: receiver.url, model: "busy" });
    await ended(api, await start("busy"));
    await until(async () => (await logOf(webhook))[0]?.attempts.length);
    const [{ attempts, nextAttemptTime }] = await logOf(webhook);
    expect(attempts).toMatchObject([{ retryAfterSeconds: 3600 }]);
    expect(Date.parse(nextAttemptTime) - Date.parse(attempts[0].time)).toBeGreaterThanOrEqual(3_599_000);
  });

  test("during a rotation, either secret verifies a message", async () => {
    const receiver = await receiverForTest();
    const { id } = await hook({ url: receiver.url, secretEnv: "ROTATING" });
    expect(await api.testWebhook({ id })).toMatchObject({ status: 200 });
    const [{ body, headers }] = receiver.requests;
    for (const secret of [SIGNING_SECRET, NEW_SECRET])
      expect(new Webhook(secret).verify(body, headers).type).toBe("webhook.test");
  });
});
