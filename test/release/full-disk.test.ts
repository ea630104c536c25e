import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { writeOutput } from "../../cli/files/output-files.ts";
import { createLog } from "../../platform/observability/log.ts";
import { withoutId } from "../support/cluster/cluster.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { byContent, startModelServer } from "../support/stand-ins/model-server.ts";
import { chunksOf } from "../support/teams.ts";
import { until } from "../support/until.ts";

/** A tmpfs in a namespace of its own, which needs no privilege and goes with its process. */
async function smallDisk(megabytes) {
  const folder = scratch();
  const script = `mount -t tmpfs -o size=${megabytes}m none "$0" && echo mounted && exec cat`;
  const holder = spawn("unshare", ["-Urm", "sh", "-c", script, folder], { stdio: ["pipe", "pipe", "inherit"] });
  const refused = once(holder, "exit").then(() => "refused");
  if ((await Promise.race([once(holder.stdout, "data"), refused])) === "refused") {
    throw new Error("This test needs user namespaces, to mount a small tmpfs.");
  }
  const path = `/proc/${holder.pid}/root${folder}`;
  const filler = join(path, "filler");
  return {
    path,
    fill() {
      const { bavail, bsize } = statfsSync(path);
      expect(() => writeFileSync(filler, Buffer.alloc((bavail + 1) * bsize))).toThrow(/ENOSPC/);
    },
    free: () => rmSync(filler, { force: true }),
    close: () => holder.stdin.end(),
  };
}

let disks;
let platform;
let server;
let dataset;
let expected;
const start = () => startEmbedded({ dataDir: disks.data.path, environment: { FRAMEGAUGE_BLOBS: disks.blobs.path } });
const waitsFor = ({ id }, words) =>
  until(async () => words.test((await platform.api.getEvaluation({ id })).waitingFor));

beforeAll(async () => {
  disks = { data: await smallDisk(160), blobs: await smallDisk(80), temporary: await smallDisk(1) };
  const { path, videos } = await makeNumberedDataset();
  [platform, server] = await Promise.all([start(), startModelServer()]);
  dataset = (await platform.api.createDataset({ path, videos })).id;
  expected = (await evaluate(platform.api, { dataset, server })).report.position;
});
afterAll(async () => {
  for (const disk of Object.values(disks)) disk.free();
  await Promise.all([platform.stop(), server.close()]);
  for (const disk of Object.values(disks)) disk.close();
});

async function expectWhole(evaluation) {
  expect(await ended(platform.api, evaluation)).toMatchObject({ state: "completed", outcomes: { failed: 0 } });
  expect(withoutId(await platform.api.getReport({ id: evaluation.id })).position).toEqual(expected);
}

test("frames wait for room, and an upload is refused", async () => {
  rmSync(join(disks.blobs.path, "default"), { recursive: true });
  disks.blobs.fill();
  await expect(platform.api.uploadFile(chunksOf("a file"))).rejects.toMatchObject({ reason: "DISK_FULL" });
  const evaluation = await startEvaluation(platform.api, { dataset, server });
  await waitsFor(evaluation, /disk that holds frames and uploads is full/);
  disks.blobs.free();
  await expectWhole(evaluation);
});

test("an upload that outgrows the disk leaves nothing", async () => {
  await expect(platform.api.uploadFile(chunksOf(Buffer.alloc(90 * 2 ** 20)))).rejects.toMatchObject({
    reason: "DISK_FULL",
  });
  expect(readdirSync(disks.blobs.path, { recursive: true }).filter((name) => name.endsWith(".partial"))).toEqual([]);
});

test("a full TMPDIR is not blamed on the video", async () => {
  rmSync(join(disks.blobs.path, "default"), { recursive: true });
  disks.temporary.fill();
  // Room for the filter graph, and not for the frames.
  writeFileSync(join(disks.temporary.path, "filler"), Buffer.alloc(2 ** 20 - 8192));
  vi.stubEnv("TMPDIR", disks.temporary.path);
  onTestFinished(() => void vi.unstubAllEnvs());
  const evaluation = await startEvaluation(platform.api, { dataset, server, settings: SMALL });
  await waitsFor(evaluation, /no space left|is full/i);
  disks.temporary.free();
  await expectWhole(evaluation);
});

test("the database waits for room with its replies, and does not open without", async () => {
  const before = server.calls.length;
  server.answer = (call) => {
    if (server.calls.length >= before + 5) {
      server.answer = byContent;
      disks.data.fill();
    }
    return byContent(call);
  };
  const evaluation = await startEvaluation(platform.api, { dataset, server });
  await waitsFor(evaluation, /disk that holds the database/);
  await expect(platform.api.createModel({ name: "new" })).rejects.toMatchObject({ reason: "DISK_FULL" });
  disks.data.free();
  await expectWhole(evaluation);
  expect(server.calls.length - before).toBeLessThanOrEqual(evaluation.trials);

  await platform.stop();
  disks.data.fill();
  await expect(start()).rejects.toMatchObject({ reason: "DISK_FULL" });
  disks.data.free();
  platform = await start();
  await expectWhole(evaluation);
});

test("an output file keeps its earlier content, and the log goes on", async () => {
  const file = (name) => join(disks.temporary.path, name);
  await writeOutput(file("results.csv"), "earlier");
  const log = createLog("info", file("log.jsonl"));
  disks.temporary.fill();
  log.info("without room");
  await expect(writeOutput(file("results.csv"), "x".repeat(10_000))).rejects.toMatchObject({ reason: "DISK_FULL" });
  expect(readFileSync(file("results.csv"), "utf8")).toBe("earlier");
  expect(readdirSync(disks.temporary.path).sort()).toEqual(["filler", "log.jsonl", "results.csv"]);
  disks.temporary.free();
  log.info("with room");
  expect(readFileSync(file("log.jsonl"), "utf8")).toMatch(/without room.*\n.*with room/);
});
