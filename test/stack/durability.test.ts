import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connectApi } from "../../client/rest.ts";
import { sha256 } from "../../core/base/digest.ts";
import { uploadKey } from "../../platform/blobs/blobs.ts";
import { freePort } from "../../scripts/cluster/child.ts";
import { runCli, startCli } from "../support/cli.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../support/platform.ts";
import { afterPowerCut } from "../support/power-cut.cjs";
import { scratch } from "../support/scratch.ts";
import { holdAfter, serverForTest } from "../support/stand-ins/model-server.ts";
import { chunksOf } from "../support/teams.ts";
import { until } from "../support/until.ts";

const watchingSyncs = (copy) => ({
  SYNCED_COPY: copy,
  NODE_OPTIONS: `--require ${join(import.meta.dirname, "../support/power-cut.cjs")}`,
});

async function open(dataDir = scratch()) {
  const platform = await startEmbedded({ dataDir });
  onTestFinished(platform.stop);
  return platform;
}

async function uploadDataset(api) {
  const { path, videos } = await makeNumberedDataset();
  const send = async (file) => (await api.uploadFile(chunksOf(readFileSync(file)))).sha256;
  const names = await Promise.all(readdirSync(videos).map(async (name) => [name, await send(join(videos, name))]));
  const upload = { file: "numbered.jsonl", sha256: await send(path), videos: Object.fromEntries(names) };
  return { videos, dataset: (await api.createDataset({ upload })).id };
}

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.parentPath, entry.name) : [],
  );

test("a power cut loses no upload, no report, no accepted evaluation and no backup", async () => {
  const [disk, copy, port, server] = [scratch(), scratch(), await freePort(), await serverForTest()];
  const serve = startCli(["serve", "--port", port, "--grpc-port", 0, "--data-dir", join(disk, "data")], {
    env: watchingSyncs(copy),
  });
  onTestFinished(() => serve.child.kill("SIGKILL"));
  const { api, close } = connectApi(`http://127.0.0.1:${port}`);
  await until(() => api.getIdentity({}).catch(() => false));
  const { dataset } = await uploadDataset(api);
  const first = await evaluate(api, { dataset, server });
  server.calls.length = 0;
  const release = holdAfter(server, 9);
  const second = await startEvaluation(api, { dataset, server, serving: { concurrency: 2 } });
  await until(() => server.calls.length === 11);
  const justAccepted = await startEvaluation(api, { dataset, server: await serverForTest() });
  serve.child.kill("SIGKILL");
  await Promise.all([serve.done, close()]);
  release();

  const after = scratch();
  afterPowerCut(copy, disk, after);
  // Frames are not worth a sync, so the rest of the test shows that they are made again.
  expect(filesUnder(after).filter((file) => file.endsWith(".jpg") && statSync(file).size > 0)).toEqual([]);
  const restarted = await startEmbedded({ dataDir: join(after, "data") });
  expect(await restarted.api.getReport({ id: first.evaluation.id })).toEqual(first.report);
  for (const accepted of [second, justAccepted]) {
    expect(await ended(restarted.api, accepted)).toMatchObject({
      state: "completed",
      revision: 1,
      outcomes: first.report.outcomes,
    });
  }
  expect(server.calls).toHaveLength(32 + 2);
  await restarted.stop();

  const [backups, backupCopy, afterBackup] = [scratch(), scratch(), scratch()];
  chmodSync(join(after, "data"), 0o755);
  const backup = await runCli(["backup", join(backups, "one"), "--data-dir", join(after, "data")], {
    env: watchingSyncs(backupCopy),
  });
  expect(backup.code, backup.stderr).toBe(0);
  expect(statSync(join(backups, "one")).mode & 0o077).toBe(0);
  afterPowerCut(backupCopy, backups, afterBackup);
  expect(await (await open(join(afterBackup, "one"))).api.getReport({ id: first.evaluation.id })).toEqual(first.report);
});

test("damaged frames never reach the model, and a damaged upload is mended by sending it again", async () => {
  const [{ api, dataDir }, server] = [await open(), await serverForTest()];
  const { dataset, videos } = await uploadDataset(api);
  const first = await evaluate(api, { dataset, server });
  const frames = filesUnder(join(dataDir, "blobs/default/frames"));
  const damageFrames = () => {
    for (const [index, file] of frames.entries())
      writeFileSync(file, index % 2 ? "" : readFileSync(file).fill(7, 200, 210));
  };
  damageFrames();
  expect((await evaluate(api, { dataset, server })).report.position).toEqual(first.report.position);
  expect(frames.filter((file) => !file.includes(sha256(readFileSync(file))))).toEqual([]);

  const video = readFileSync(join(videos, "v1.mp4"));
  const stored = join(dataDir, "blobs", uploadKey("default", sha256(video)));
  writeFileSync(stored, "");
  await api.uploadFile(chunksOf(video));
  expect(readFileSync(stored)).toEqual(video);

  writeFileSync(stored, Buffer.from(video).fill(7, 1200, 1210));
  const { evaluation } = await evaluate(api, { dataset, server, settings: { ...SMALL, frameWidth: 66 } });
  const { trials } = await api.listTrials({ id: evaluation.id, outcome: "failed" });
  expect(trials[0].failure).toContain("Its upload has been damaged on the server. Send it again.");
  expect((await api.findMissingUploads({ sha256: [sha256(video)] })).sha256).toHaveLength(1);
  await api.uploadFile(chunksOf(video));
  expect((await ended(api, await api.retryEvaluation({ id: evaluation.id }))).outcomes.failed).toBe(0);
});

test("a data folder is closed to other users, also one that was open, and has a page secret of its own", async () => {
  const tokens = [];
  for (const dataDir of [join(scratch(), "new"), join(scratch(), "new")]) {
    const { api, stop } = await startEmbedded({ dataDir });
    for (const name of ["a", "b"]) await api.createModel({ name });
    tokens.push((await api.listModels({ pageSize: 1 })).nextPageToken);
    await stop();
    expect(statSync(dataDir).mode & 0o077).toBe(0);
    if (tokens.length === 1) continue;
    for (const name of ["database", "blobs"]) chmodSync(join(dataDir, name), 0o755);
    await open(dataDir);
    expect(readdirSync(dataDir).filter((name) => statSync(join(dataDir, name)).mode & 0o077)).toEqual([]);
  }
  expect(tokens[0]).not.toBe(tokens[1]);
});
