// A training run of the calibration model, watched by a real Prometheus. The tests follow one another.
import { join } from "node:path";
import supertest from "supertest";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { generateProbes } from "../../../../calibration/probes/generate.ts";
import { startCalibrationServer } from "../../../../calibration/server.ts";
import { PACKAGE_ROOT } from "../../../../protos/schema.ts";
import { startEmbedded } from "../../../support/platform.ts";
import { committedDashboards, promtool, readYaml, startPrometheus } from "../../../support/prometheus.ts";
import { scratch } from "../../../support/scratch.ts";
import { serverForTest } from "../../../support/stand-ins/model-server.ts";
import { receiverForTest, SIGNING_VARIABLES } from "../../../support/stand-ins/webhook-receiver.ts";

const token = "a-metrics-token-for-tests";
const model = "run-7";
const settings = { positions: 4, framesPerClip: 2, frameWidth: 160, frameHeight: 120 };
const UNBIASED = [100, 100];
const DRIFT_ALERTS = 'ALERTS{alertname="FramegaugeDrift"}';

let platform;
let api;
let prometheus;

beforeAll(async () => {
  const generating = generateProbes({ folder: scratch(), clips: 16 });
  platform = await startEmbedded({ environment: { ...SIGNING_VARIABLES, FRAMEGAUGE_METRICS_TOKEN: token } });
  ({ api } = platform);
  // The shipped job, with the one process standing for two replicas in place of those that DNS would name.
  const [{ job_name }] = readYaml(join(PACKAGE_ROOT, "deploy/prometheus/prometheus.yaml")).scrape_configs;
  const static_configs = ["one", "two"].map((instance) => ({
    targets: [new URL(platform.url).host],
    labels: { instance, component: "scorer" },
  }));
  prometheus = await startPrometheus({ job_name, static_configs }, { token });

  const { dataset: path, videos } = await generating;
  const entries = [{ name: "quick", dataset: (await api.createDataset({ path, videos })).id, settings }];
  // Sixteen clips cannot show that a loss is under the default 5 points.
  const gate = { rules: [{ metric: "meanAccuracy", tolerance: 18 }] };
  await api.setSuite({ model, entries, gate, baseline: { model, checkpoint: "step-100" } });
});
afterAll(() => Promise.all([prometheus?.stop(), platform?.stop()]));

/** On a busy machine a scrape may time out, which leaves a gap. */
const eventually = (read) => expect.poll(read, { timeout: 120_000, interval: 250 });
const valuesOf = async (expression) => (await prometheus.query(expression)).map(({ value }) => value);

function post(step, server, own = model) {
  const serving = { endpoints: [server.url], servedModel: server.model };
  return api.createCheckpoint({ model: own, name: `step-${step}`, step, serving });
}

async function verdictOf({ model, name }) {
  let verdict;
  for await (verdict of api.watchVerdict({ model, checkpoint: name }));
  return verdict;
}

async function judge(step, curve) {
  const server = await startCalibrationServer({ curve });
  onTestFinished(server.close);
  return verdictOf(await post(step, server));
}

/** The drift alerts, once the rules have run in full on a scrape that is later than this call and holds the step. */
async function alertsAt(step) {
  const [now] = await valuesOf("vector(time())");
  await eventually(() => valuesOf(`count(timestamp(framegauge_verdict_step) > ${now})`)).toEqual([2]);
  await eventually(() => valuesOf("entry:framegauge_verdict_step:max")).toEqual([step]);
  const [seen] = await valuesOf("vector(time())");
  await eventually(() => valuesOf(`timestamp(entry:framegauge_verdict_step:max) > ${seen + 1}`)).toHaveLength(1);
  return (await prometheus.query(DRIFT_ALERTS)).map(({ reference, alertstate }) => `${reference} ${alertstate}`).sort();
}

test("the baseline has nothing to be held against, and raises no alert", async () => {
  expect((await judge(100, [94, 94])).result).toBe("inconclusive");
  expect(await alertsAt(100)).toEqual([]);
});

test.each([
  ["A sound checkpoint", 200, "pass"],
  ["The same weights under another name", 300, "inconclusive"],
])("%s, at step %i, is a %s and raises no alert", async (_, step, result) => {
  expect((await judge(step, UNBIASED)).result).toBe(result);
  expect(await alertsAt(step)).toEqual([]);
  expect(await valuesOf('count_over_time(ALERTS{alertname=~"Framegauge(Drift|BiasGrew)"}[1h])')).toEqual([]);
});

test("worse ones fail it, raise the alert, and are announced by a signed webhook", async () => {
  const receiver = await receiverForTest();
  const webhook = await api.createWebhook({ url: receiver.url, secretEnv: "SIGNING", events: ["verdict.decided"] });
  onTestFinished(() => api.deleteWebhook({ id: webhook.id }));

  expect((await judge(400, [100, 5, 5, 100])).result).toBe("fail");
  expect(await alertsAt(400)).toEqual(["baseline firing", "parent firing"]);
  expect(await valuesOf('ALERTS{alertname="FramegaugeBiasGrew"}')).toEqual([1, 1]);
  // Too little worse than its parent to fail by that, which is how slow drift looks.
  const verdict = await judge(500, [100, 0, 0, 100]);
  expect(verdict.result).toBe("fail");
  expect(await alertsAt(500)).toEqual(["baseline firing"]);

  await eventually(() => receiver.messages()).toMatchObject([
    { type: "verdict.decided", data: { checkpoint: "step-400", verdict: { result: "fail" } } },
    { type: "verdict.decided", data: { checkpoint: "step-500", verdict: { result: "fail" } } },
  ]);

  const { difference, interval } = (await api.getComparison({ id: verdict.entries[0].judgements[0].comparison }))
    .overall.pMean;
  const exported = (name, matcher = "") => valuesOf(`100 * entry:framegauge_position_mean_${name}:max${matcher}`);
  expect(interval.high).toBeLessThan(0);
  await eventually(async () => [
    await exported("change_ratio"),
    await exported("change_bound_ratio", '{bound="lower"}'),
    await exported("change_bound_ratio", '{bound="upper"}'),
  ]).toEqual([difference, interval.low, interval.high].map((points) => [expect.closeTo(points, 9)]));
  // Five checkpoints and two replicas make one series.
  expect(await prometheus.get("series", { "match[]": "entry:framegauge_position_mean_ratio:max" })).toHaveLength(1);
});

test("a checkpoint that is never judged leaves the alert firing", async () => {
  const checkpoint = await post(600, await serverForTest({ answer: () => undefined }));
  const { awaitedEvaluations } = await api.getVerdict({ model, checkpoint: checkpoint.name });
  await api.cancelEvaluation({ id: awaitedEvaluations[0] });
  expect((await verdictOf(checkpoint)).result).toBe("inconclusive");
  await eventually(() =>
    valuesOf('min(framegauge_event_duration_seconds_count{service="scorer", topic="verdict.decided"})'),
  ).toEqual([6]);
  expect(await alertsAt(500)).toEqual(["baseline firing"]);
});

test("a suite of budgets is judged too, and its figures reach the gauges, the history and the webhook", async () => {
  const [receiver, server] = await Promise.all([receiverForTest(), startCalibrationServer({ curve: UNBIASED })]);
  onTestFinished(server.close);
  const webhook = await api.createWebhook({ url: receiver.url, secretEnv: "SIGNING", events: ["verdict.decided"] });
  onTestFinished(() => api.deleteWebhook({ id: webhook.id }));
  const [{ dataset }] = (await api.getSuite({ model })).entries;
  const grid = { protocol: "budget", budgets: ["text", "1f@20k", "2f@20k"] };
  await api.setSuite({
    model: "run-8",
    entries: [{ name: "grid", dataset, settings: grid }],
    baseline: { model: "run-8", checkpoint: "step-1" },
  });
  for (const step of [1, 2]) await verdictOf(await post(step, server, "run-8"));

  const { metrics, reports } = (await api.getHistory({ model: "run-8" })).points[1];
  const { budget } = await api.getReport({ id: reports[0].evaluation });
  const { accuracy } = budget.conditions.find(({ condition }) => condition === "2f@20k");
  expect(metrics).toMatchObject({
    "grid/oracle": budget.oracle,
    "grid/accuracy_2f_20k": accuracy,
    "grid/confusion_vs_baseline": 0,
  });
  await eventually(() => receiver.messages().find(({ data }) => data.step === 2)?.data.metrics).toEqual(metrics);
  await eventually(() => valuesOf('entry:framegauge_condition_accuracy_ratio:max{condition="2f@20k"}')).toEqual([
    accuracy / 100,
  ]);
});

test.each([
  ["framegauge-drift", { team: "default", model, suite_entry: "quick" }],
  ["framegauge-budget", { team: "default", model: "run-8", suite_entry: "grid" }],
  ["framegauge-health", {}],
])("every query of %s returns data, with the labels that its legend names", async (uid, offered) => {
  const chosen = { __rate_interval: "1h" };
  const fillIn = (text) => text.replace(/\$(\w+)/g, (_, name) => chosen[name]);
  const { templating, panels } = committedDashboards().find((dashboard) => dashboard.uid === uid);
  for (const { name, query } of templating.list) {
    const [, series, label] = /^label_values\((.+), (\w+)\)$/.exec(query) ?? [];
    if (series) [chosen[name]] = await prometheus.get(`label/${label}/values`, { "match[]": fillIn(series) });
  }
  expect(chosen).toMatchObject(offered);

  const targets = panels.flatMap((panel) => panel.targets ?? []);
  expect(targets.length).toBeGreaterThan(10);
  async function withoutData() {
    const empty = [];
    for (const { expr, legendFormat } of targets) {
      const labels = [...legendFormat.matchAll(/{{(\w+)}}/g)].map(([, label]) => label);
      const series = await prometheus.query(fillIn(expr));
      if (!series.some((one) => Number.isFinite(one.value) && labels.every((label) => label in one))) empty.push(expr);
    }
    return empty;
  }
  await eventually(withoutData).toEqual([]);
});

test("every rule runs, on metrics that exist", async () => {
  const rules = (await prometheus.get("rules")).groups.flatMap((group) => group.rules);
  expect(rules.filter(({ health }) => health !== "ok")).toEqual([]);
  const named = rules.flatMap(({ name, query }) => `${name} ${query}`.match(/[\w:]*framegauge_[\w:]+/g) ?? []);
  const stored = await prometheus.get("label/__name__/values");
  expect(named).toContain("framegauge_gate_result");
  // These are there only with a repeat control or open-ended items, and so /metrics has just their help.
  const { text } = await supertest(platform.url).get("/metrics").auth(token, { type: "bearer" });
  const isOptional = (name) =>
    /headroom_noise|regression_rate/.test(name) && text.includes(`# HELP ${name.replace(/^entry:|:max$/g, "")} `);
  expect(named.filter((name) => !stored.includes(name) && !isOptional(name))).toEqual([]);
});

test("promtool finds no fault in /metrics", async () => {
  const { text } = await supertest(platform.url).get("/metrics").auth(token, { type: "bearer" }).expect(200);
  await expect(promtool(["check", "metrics"], text)).resolves.toBe("");
  await expect(promtool(["check", "metrics"], text.replaceAll("_step", "_step_total"))).rejects.toThrow(/_total/);
});
