// One caller cannot stop the server, or starve the others. bench/speed/strain.ts measures how long they wait.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { range } from "../../core/base/collections.ts";
import { callInProcess } from "../../platform/jobs/threads.ts";
import { runCli } from "../support/cli.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { ffmpegIn } from "../support/data/videos.ts";
import { ended, startEmbedded, startEvaluation } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { holdAfter, serverForTest } from "../support/stand-ins/model-server.ts";
import { adminKeyOf, bootstrapKeys, clientsOf, outcomeOf, PROTOCOLS } from "../support/teams.ts";
import { until } from "../support/until.ts";
import { parquet } from "../unit/core/formats/files.ts";

let platform;
let files;

beforeAll(async () => {
  [platform, files] = await Promise.all([startEmbedded(), makeNumberedDataset()]);
});
afterAll(() => platform.stop());

async function problemsOf(name, content) {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return (await platform.api.checkDataset({ path, videos: files.videos })).problems.map(({ message }) => message);
}

test("a small Parquet file whose rows share one long question is refused", async () => {
  const question = "x".repeat(19_000);
  const { bytes } = parquet(
    "d.parquet",
    range(15_000).map(() => ({ id: "q", video: "v0.mp4", question, answer: "x" })),
  );
  expect(bytes.length).toBeLessThan(100_000);
  expect(await problemsOf("d.parquet", bytes)).toEqual(["The file unpacks to more than the limit of 256 MiB."]);
});

test("a cell past the limit is named with its row", async () => {
  expect(await problemsOf("d.csv", `id,video,question,answer\nq,v0.mp4,${"x".repeat(1_000_001)},x\n`)).toEqual([
    "A cell has 1,000,001 characters; the limit is 1,000,000 characters.",
  ]);
});

test("a reader that dies fails its own call alone", async () => {
  // This input is no source, so the reader throws and its process ends with no answer, as one does at the memory cap.
  const call = callInProcess("readRows", [null], new AbortController().signal);
  await expect(call).rejects.toMatchObject({
    code: "too-large",
    message: expect.stringContaining("2048 MiB of memory"),
  });
  expect((await fetch(`${platform.url}/readyz`)).status).toBe(200);
});

test("1.5 million rows are refused in a heap that could not hold them", async () => {
  const path = join(scratch(), "rows.jsonl");
  for (const _ of range(15)) appendFileSync(path, '{"item":"q","condition":"1","score":1}\n'.repeat(100_000));
  const { code, stderr } = await runCli(["analyze", path], { env: { NODE_OPTIONS: "--max-old-space-size=48" } });
  expect([code, stderr]).toEqual([2, expect.stringContaining("more than the limit of 1,000,000 rows")]);
});

test("a video of too many pixels is refused", async () => {
  await ffmpegIn(files.videos, "-f lavfi -i color=s=6400x6400 -frames:v 1 -preset ultrafast huge.mp4");
  expect(await problemsOf("d.jsonl", JSON.stringify({ ...files.rows[0], video: "huge.mp4" }))).toEqual([
    'video "huge.mp4": The video is too large: a frame may have 40,000,000 pixels.',
  ]);
});

test("a large estimate comes from another thread, with the same figures", async () => {
  const path = join(scratch(), "many.jsonl");
  writeFileSync(
    path,
    range(2000)
      .map((id) => JSON.stringify({ ...files.rows[id % 8], id: `${id}` }))
      .join("\n"),
  );
  const { id: dataset } = await platform.api.createDataset({ path, videos: files.videos });
  const estimate = (settings) => platform.api.estimateEvaluation({ dataset, settings });
  expect(await estimate({ positions: 4 })).toMatchObject({ trials: 10_000, framesSent: 2000 * 6 * (1 + 4 * 4) });
  await expect(estimate({ positions: 5 })).rejects.toMatchObject({ reason: "PLAN_IMPOSSIBLE" });
});

test("watchers of one evaluation share their reads, and all see it end", async () => {
  const { api } = platform;
  const server = await serverForTest();
  const release = holdAfter(server, 0);
  const { id: dataset } = await api.createDataset({ path: files.path, videos: files.videos });
  const evaluation = await startEvaluation(api, { dataset, server });
  const watchers = range(200).map(() => api.watchEvaluation({ id: evaluation.id })[Symbol.asyncIterator]());
  await Promise.all(watchers.map((watcher) => watcher.next()));

  const { Worker } = await import("node:worker_threads");
  const sent = vi.spyOn(Worker.prototype, "postMessage");
  const reads = () =>
    sent.mock.calls.filter(([{ text }]) => /^select \* from "api"."evaluations" where \("team"/.test(text)).length;
  await until(() => reads() >= 5);
  // Were they not shared, one round would make 200.
  expect(reads()).toBeLessThan(100);
  sent.mockRestore();
  release();
  const states = watchers.map((watcher) =>
    ended({ watchEvaluation: () => ({ [Symbol.asyncIterator]: () => watcher }) }, evaluation),
  );
  expect(new Set((await Promise.all(states)).map(({ state }) => state))).toEqual(new Set(["completed"]));
});

test("calls without a valid key are limited, and a key that works is not", async () => {
  const environment = { FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("red"), FRAMEGAUGE_MAX_BAD_KEYS_PER_SECOND: "1" };
  const shared = await startEmbedded({ environment });
  const clients = clientsOf(shared);
  onTestFinished(() => clients.close().then(shared.stop));
  await clients.connect(adminKeyOf("red")).getIdentity({});
  const stranger = clients.connect("wrong", "gRPC");
  await until(async () => (await outcomeOf(stranger.getIdentity({}))).reason === "TOO_MANY_BAD_KEYS");
  await until(async () => (await fetch(`${shared.url}/v1/identity`)).status === 429);
  for (const protocol of PROTOCOLS)
    expect(await clients.connect(adminKeyOf("red"), protocol).getIdentity({})).toMatchObject({ team: "red" });
});

test.each([
  ["no program", undefined, "which is no program"],
  ["too old", "echo 'ffmpeg version 4.2.7\n  libavutil      56. 31.100' >&2", "is version 4.2.7, which is too old"],
  ["without an encoder", "echo 'ffmpeg version 7.1\n  libavutil      59. 39.100' >&2", "was built without mjpeg"],
])("a server does not start on an FFMPEG_PATH that is %s", async (_, script, words) => {
  const path = join(scratch(), "ffmpeg");
  if (script) writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const { code, stderr } = await runCli(["serve", "--port", 0], { env: { FFMPEG_PATH: path } });
  expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
});
