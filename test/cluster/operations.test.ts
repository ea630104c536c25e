// What an operator sees of the cluster that `make cluster` starts, while parts of it go away.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { ChannelCredentials } from "@grpc/grpc-js";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connectApi } from "../../client/rest.ts";
import { connectRpc } from "../../platform/rpc/client.ts";
import { startCluster } from "../../scripts/cluster/cluster.ts";
import { runCli } from "../support/cli.ts";
import { eventually, isTrial, query, readMetric, SHORT_LEASES } from "../support/cluster/cluster.ts";
import { Pace } from "../support/cluster/faults.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { ended, startEvaluation } from "../support/platform.ts";
import { byContent, serverForTest, startModelServer } from "../support/stand-ins/model-server.ts";

const TRIALS = 32;
const CONCURRENCY = 4;
const token = randomUUID();
let cluster;
let client;
let dataset;

beforeAll(async () => {
  const { path, videos } = await makeNumberedDataset();
  cluster = await startCluster({ environment: { ...SHORT_LEASES, FRAMEGAUGE_METRICS_TOKEN: token } });
  client = connectApi(cluster.replicas[0].url, new AbortController().signal);
  dataset = (await client.api.createDataset({ path, videos })).id;
});
afterAll(async () => {
  await client?.close();
  await cluster?.stop();
});

const replica = (name) => cluster.replicas.find(({ service }) => service === name);
const metric = (service, name, ...labels) => readMetric(replica(service).url, `framegauge_${name}`, { labels, token });
const logOf = ({ child }) =>
  readFileSync(child.program.log, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** An evaluation whose first calls are held at the model. */
async function startHeld() {
  const pace = new Pace();
  const server = await startModelServer({
    answer: (call) => (isTrial(call) ? pace.admit(call).then(() => byContent(call)) : "A"),
  });
  onTestFinished(server.close);
  const { id } = await startEvaluation(client.api, { dataset, server, serving: { concurrency: CONCURRENCY } });
  const calls = () => server.calls.filter(isTrial).length;
  const waitsFor = (words) =>
    eventually(async () => expect((await client.api.getEvaluation({ id })).waitingFor).toMatch(words));
  await eventually(() => expect(calls()).toBe(CONCURRENCY));
  // Until api has heard that preflight is over, it would name that beside any fault.
  await waitsFor("the model's replies");
  return {
    id,
    calls,
    release: () => pace.allow(TRIALS),
    waitsFor,
    async completes() {
      expect(await ended(client.api, { id })).toMatchObject({ state: "completed", trialsDone: TRIALS });
      expect(calls()).toBe(TRIALS);
    },
  };
}

async function isServing({ grpcAddress: address }) {
  const rpc = connectRpc("ScorerService", {
    service: "any",
    address,
    credentials: ChannelCredentials.createInsecure(),
  });
  return rpc.isServing().finally(rpc.close);
}

/** Every service is alive, and ready unless `lacking` names what it lacks. */
function expectReadiness(lacking) {
  return eventually(async () => {
    for (const one of cluster.replicas) {
      expect((await fetch(`${one.url}/healthz`)).status).toBe(200);
      const isReady = !lacking || (lacking === "bus" && ["api", "reporting"].includes(one.service));
      const response = await fetch(`${one.url}/readyz`);
      expect(response.status, one.service).toBe(isReady ? 200 : 503);
      if (!isReady) expect((await response.json()).detail).toMatch(`${lacking}: `);
      expect(await isServing(one), one.service).toBe(isReady);
    }
  });
}

/** Sends the gateway SIGTERM, and lets the model answer only once the drain has begun. */
async function drainGateway(evaluation) {
  const gateway = replica("inference-gateway");
  const before = logOf(gateway).length;
  const exit = gateway.child.stop();
  await eventually(() =>
    expect(
      logOf(gateway)
        .slice(before)
        .map(({ msg }) => msg),
    ).toContain("stopping"),
  );
  expect((await fetch(`${gateway.url}/readyz`)).status).toBe(503);
  evaluation.release();
  expect(await exit).toBe(0);
  expect(evaluation.calls()).toBe(CONCURRENCY);
}

test("metrics need their token", async () => {
  for (const { url, service } of cluster.replicas) {
    expect((await fetch(`${url}/metrics`)).status).toBe(401);
    expect((await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}x` } })).status).toBe(401);
    expect(await metric(service, "outbox_events")).toBeTypeOf("number");
  }
});

test("an evaluation shows in each service's log, and in the metrics of rate, errors, latency, backlog and lag", async () => {
  const evaluation = await startHeld();
  const { id } = evaluation;
  expect(await metric("inference-gateway", "jobs_pending")).toBe(1);

  const blocker = new pg.Client(cluster.postgres.url);
  await blocker.connect();
  await blocker.query("begin; lock scorer.trials in exclusive mode");
  evaluation.release();
  await eventually(async () => expect(await metric("scorer", "kafka_lag_events", "calls.answered")).toBeGreaterThan(0));
  await blocker.end();
  await evaluation.completes();
  await eventually(async () => expect(await metric("scorer", "kafka_lag_events")).toBe(0));
  expect(await metric("inference-gateway", "jobs_pending")).toBe(0);

  await expect(client.api.getEvaluation({ id: "ev-none" })).rejects.toMatchObject({ code: "not-found" });
  for await (const _chunk of client.api.renderReport({ id }));
  for (const [service, name, ...labels] of [
    ["api", "request_duration_seconds_count", "POST /v1/evaluations", 'code="ok"'],
    ["api", "request_duration_seconds_count", 'code="not-found"'],
    ["scorer", "request_duration_seconds_sum", "ScorerService/getReport"],
    ["scorer", "event_duration_seconds_sum", "calls.answered", 'result="handled"'],
  ]) {
    expect(await metric(service, name, ...labels), `${name} ${labels}`).toBeGreaterThan(0);
  }
  for (const one of cluster.replicas)
    expect(logOf(one)).toContainEqual(expect.objectContaining({ service: one.service, evaluation: id }));
});

test("SIGTERM lets the calls in flight finish, and the status names the service that is away", async () => {
  const evaluation = await startHeld();
  await drainGateway(evaluation);
  await evaluation.waitsFor("the inference-gateway, which is not ready");
  await replica("inference-gateway").child.start();
  await evaluation.completes();
});

test("without Kafka, api takes work and serves reports, the status says why, and SIGTERM still drains", async () => {
  const evaluation = await startHeld();
  await cluster.kafka.child.stop("SIGKILL");
  await expectReadiness("bus");
  await evaluation.waitsFor(/^the event bus[^;]*$/);
  const [done] = (await client.api.listEvaluations({ state: "completed" })).evaluations;
  expect((await client.api.getReport({ id: done.id })).complete).toBe(true);
  const accepted = await startEvaluation(client.api, { dataset, server: await serverForTest() });
  await drainGateway(evaluation);
  expect(await metric("api", "outbox_events")).toBeGreaterThan(0);
  expect(await replica("scorer").child.stop()).toBe(0);

  await Promise.all([cluster.kafka, replica("inference-gateway"), replica("scorer")].map(({ child }) => child.start()));
  await expectReadiness();
  await evaluation.completes();
  expect((await ended(client.api, accepted)).state).toBe("completed");
});

test("without Postgres, nothing is ready, requests are told to try again, and SIGTERM still ends a service", async () => {
  await cluster.postgres.child.stop();
  await expectReadiness("database");
  await expect(client.api.listEvaluations({})).rejects.toMatchObject({ code: "unavailable" });
  expect(await metric("api", "outbox_events")).toBeUndefined();
  const scorer = replica("scorer");
  expect(await scorer.child.stop()).toBe(0);

  const before = logOf(scorer).length;
  const starting = scorer.child.start().catch(() => undefined);
  await eventually(() =>
    expect(
      logOf(scorer)
        .slice(before)
        .map(({ msg }) => msg),
    ).toContain("waiting for the database"),
  );
  expect(await scorer.child.stop()).toBe(0);
  await starting;

  await Promise.all([cluster.postgres, scorer].map(({ child }) => child.start()));
  await expectReadiness();
});

test("the status names a parked event, and its replay completes the evaluation", async () => {
  const evaluation = await startHeld();
  await query(cluster.postgres.url, "alter table scorer.trials add constraint bug check (false) not valid");
  evaluation.release();
  await evaluation.waitsFor(/replay parked event \d+, which the scorer could not handle/);
  expect(await metric("api", "parked_events")).toBeGreaterThan(0);

  await query(cluster.postgres.url, "alter table scorer.trials drop constraint bug");
  await eventually(async () => {
    await runCli(["parked", "replay", "--all"], { env: { FRAMEGAUGE_DATABASE_URL: cluster.postgres.url } });
    expect((await client.api.getEvaluation({ id: evaluation.id })).reportReady).toBe(true);
  });
  await evaluation.completes();
  expect(await metric("api", "parked_events")).toBe(0);
});

test("every service exits with 0 on SIGTERM, having logged nothing but JSON", async () => {
  expect(await Promise.all(cluster.replicas.map(({ child }) => child.stop()))).toEqual([0, 0, 0, 0, 0]);
  for (const one of cluster.replicas) expect(logOf(one).at(-1)).toMatchObject({ level: "info", msg: "stopped" });
});
