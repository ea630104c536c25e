import { randomUUID } from "node:crypto";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Lifecycle } from "../../platform/base/lifecycle.ts";
import { startServers } from "../../scripts/cluster/cluster.ts";
import { runCli } from "../support/cli.ts";
import { query, SHORT_LEASES } from "../support/cluster/cluster.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { ended, evaluate, startEmbedded, startEvaluation } from "../support/platform.ts";
import { outputOf } from "../support/release-tools.ts";
import { scratch } from "../support/scratch.ts";
import { byContent, startModelServer } from "../support/stand-ins/model-server.ts";
import { chunksOf } from "../support/teams.ts";
import { until } from "../support/until.ts";

const ANSWERED = 5;

/** Leaves one evaluation of an uploaded dataset finished, and another stuck after a few replies. */
async function work(api) {
  const [files, server] = await Promise.all([makeNumberedDataset({ questions: 1 }), startModelServer()]);
  onTestFinished(server.close);
  const upload = async (path) => (await api.uploadFile(chunksOf(readFileSync(path)))).sha256;
  const videos = {};
  for (const { video } of files.rows) videos[video] = await upload(join(files.videos, video));
  const { id: dataset } = await api.createDataset({
    upload: { file: "a.jsonl", sha256: await upload(files.path), videos },
  });
  const finished = await evaluate(api, { dataset, server });
  let answered = 0;
  server.answer = (call) => (answered++ < ANSWERED ? byContent(call) : undefined);
  const running = await startEvaluation(api, { dataset, server, serving: { concurrency: 1 } });
  await until(() => answered > ANSWERED);
  return { server, finished, running };
}

async function expectRestored(api, { server, finished, running }, goOn = () => undefined) {
  expect(await api.getReport({ id: finished.evaluation.id })).toEqual(finished.report);
  await goOn();
  expect(await ended(api, running)).toMatchObject({ state: "completed", outcomes: { failed: 0 } });
  expect((await api.getReport({ id: running.id })).position).toEqual(finished.report.position);
  expect(server.calls.length).toBeLessThanOrEqual(running.trials - ANSWERED + 1);
}

function answerAgain({ server }) {
  server.answer = byContent;
  server.calls.length = 0;
}

test("a data folder is copied only at rest, and the copy goes on, deletes and collects", async () => {
  const environment = { FRAMEGAUGE_DRAIN_SECONDS: "1" };
  const first = await startEmbedded({ environment });
  const state = await work(first.api);
  const dataDir = join(scratch(), "copy");
  const backUp = () => runCli(["backup", dataDir, "--data-dir", first.dataDir]);
  expect(await backUp()).toMatchObject({ code: 2, stderr: expect.stringContaining("is in use") });
  await first.stop();
  expect(await backUp()).toMatchObject({ code: 0 });
  expect(await backUp()).toMatchObject({ code: 2, stderr: expect.stringContaining("exists already") });
  rmSync(first.dataDir, { recursive: true });

  answerAgain(state);
  const restored = await startEmbedded({ dataDir, environment });
  await expectRestored(restored.api, state).finally(restored.stop);

  const deleted = await runCli(["delete", "model", state.server.model, "--cascade", "--data-dir", dataDir]);
  expect(deleted.stderr).toContain("Deleted 1 model, 2 checkpoints, 2 evaluations.");
  const collected = await runCli(["collect", "--unused-days", 0, "--data-dir", dataDir]);
  expect(collected.stdout).toMatch(/^frames +8 +[\d.]+ kB +0 +0 B$/m);
}, 600_000);

test("a cluster is restored from a dump and its blobs, on new topics", async () => {
  const lifecycle = new Lifecycle();
  onTestFinished(() => lifecycle.stop());
  const { postgres, kafka } = await startServers(lifecycle);
  async function deployment(name) {
    await query(postgres.url, `create database ${name}`);
    return {
      ...SHORT_LEASES,
      FRAMEGAUGE_DRAIN_SECONDS: "1",
      FRAMEGAUGE_DATABASE_URL: new URL(`/${name}`, postgres.url).href,
      FRAMEGAUGE_KAFKA_BROKERS: kafka.broker,
      FRAMEGAUGE_KAFKA_TOPIC_PREFIX: name,
      FRAMEGAUGE_KAFKA_PARTITIONS: "1",
      FRAMEGAUGE_BLOBS: scratch(),
      FRAMEGAUGE_INTERNAL_TOKEN: randomUUID(),
    };
  }
  const [lost, fresh] = [await deployment("lost"), await deployment("fresh")];
  const first = await startEmbedded({ dataDir: scratch(), environment: lost });
  const state = await work(first.api);
  const dump = join(scratch(), "framegauge.dump");
  await outputOf("pg_dump", ["--format=custom", `--file=${dump}`, lost.FRAMEGAUGE_DATABASE_URL]);
  cpSync(lost.FRAMEGAUGE_BLOBS, fresh.FRAMEGAUGE_BLOBS, { recursive: true });
  await first.stop();

  await outputOf("pg_restore", ["--no-owner", `--dbname=${fresh.FRAMEGAUGE_DATABASE_URL}`, dump]);
  const { api, stop } = await startEmbedded({ dataDir: scratch(), environment: fresh });
  lifecycle.onStop(stop);
  const { id } = state.running;
  await expectRestored(api, state, async () => {
    await ended(api, await api.cancelEvaluation({ id }));
    answerAgain(state);
    await api.retryEvaluation({ id });
  });

  await api.deleteModel({ model: state.server.model, cascade: true });
  const left = ["scorer.trials", "context_builder.batches", "inference_gateway.replies", "inference_gateway.targets"];
  const text = left.map((table) => `select 1 from ${table}`).join(" union ");
  await until(async () => (await query(fresh.FRAMEGAUGE_DATABASE_URL, text)).length === 0);
}, 600_000);
