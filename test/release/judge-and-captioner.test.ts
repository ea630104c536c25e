// The slower checks of judges and captioners: the command line, crashes and launched servers.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sha256 } from "../../core/base/digest.ts";
import { runCli, startCli } from "../support/cli.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { makeOpenEnded, soundJudge } from "../support/data/open-ended.ts";
import { isGone, makeLaunchSite, TINY, writeLaunchers } from "../support/launchers.ts";
import { ended, startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { holdAfter, serverForTest } from "../support/stand-ins/model-server.ts";
import { until } from "../support/until.ts";

const openEnded = async () => makeOpenEnded(await makeNumberedDataset({ clips: 3, questions: 1 }));
const repeats = ({ calls }) => calls.length - new Set(calls.map(({ fingerprint }) => fingerprint)).size;

test("one command names a captioner and a judge, survives a crash at each, and is rescored", async () => {
  const { path, videos } = await openEnded();
  const captioner = await serverForTest({ model: "eyes", answer: ({ images }) => sha256(images[0]) });
  const model = await serverForTest({ answer: ({ fingerprint }) => `Numbers rise ${fingerprint}` });
  const judge = await serverForTest({ model: "org/judge", answer: soundJudge });
  const rubric = join(scratch(), "rubric.txt");
  writeFileSync(rubric, "\ufeffBe strict.\r\nBe fair.\r\n");
  const place = ["--data-dir", scratch(), "--json"];
  const command = `run --positions 3 --frames-per-clip 2 --frame-size 64x48 --model scripted --endpoint ${model.url}
    --captioner eyes --captioner-endpoint ${captioner.url} --judge org/judge --judge-endpoint ${judge.url}`.split(
    /\s+/,
  );
  command.push("--dataset", path, "--videos", videos, "--rubric", rubric, ...place);

  const lost = new Map();
  for (const [server, answered] of [
    [captioner, 2],
    [judge, 5],
  ]) {
    const release = holdAfter(server, answered);
    const { child, done } = startCli(command);
    await until(() => server.calls.length > answered);
    child.kill("SIGKILL");
    await done;
    lost.set(server, server.calls.length);
    release();
  }
  const finished = await runCli(command);
  expect(finished.code, finished.stderr).toBe(0);
  const report = JSON.parse(finished.stdout);
  expect(report).toMatchObject({ complete: true, outcomes: { scored: 12 }, position: { sMeta: expect.closeTo(60) } });
  expect(report.provenance).toMatchObject({ revision: 1, settings: { rubric: "Be strict.\nBe fair." } });
  expect(captioner.calls.length - repeats(captioner)).toBe(6);
  expect(repeats(captioner)).toBeLessThanOrEqual(lost.get(captioner));

  await Promise.all([model.close(), captioner.close(), judge.close()]);
  const rescored = await runCli(["rescore", report.provenance.evaluation, "--metric", "rouge-l", ...place]);
  expect(rescored.code, rescored.stderr).toBe(0);
  expect(JSON.parse(rescored.stdout)).toMatchObject({ position: { sMeta: 50 }, provenance: { revision: 2 } });
});

test("a launched judge is released with its evaluation, and never shares the model's launcher", async () => {
  const site = makeLaunchSite();
  const file = writeLaunchers({ first: site.process, second: site.process });
  const { api, stop } = await startEmbedded({
    environment: { FRAMEGAUGE_LAUNCHERS_FILE: file, PATH: process.env.PATH },
  });
  onTestFinished(stop);
  const { id: dataset } = await api.createDataset(await openEnded());
  const model = site.writeWeights(await serverForTest({ answer: () => "Numbers rise" }));
  const judge = site.writeWeights(await serverForTest({ answer: soundJudge }));
  const post = (name, launcher, path) => api.createCheckpoint({ model: name, name: "1", weights: { launcher, path } });
  const settings = { ...TINY, judge: { model: "judge", checkpoint: "1" } };
  const start = () => api.createEvaluation({ model: "m", checkpoint: "1", dataset, settings });

  await post("m", "first", model);
  await post("judge", "first", judge);
  await expect(start()).rejects.toMatchObject({ reason: "LAUNCHER_SHARED" });
  expect((await api.listEvaluations({})).evaluations).toEqual([]);

  await post("judge", "second", judge);
  expect(await ended(api, await start())).toMatchObject({ state: "completed", outcomes: { scored: 9 } });
  expect(site.launchesOf(model, judge).map(({ weights }) => weights)).toEqual([judge, model]);
  await until(() => site.launchesOf(model, judge).every(isGone));
});

test("a rescored checkpoint of a suite is held only against a baseline that is scored alike", async () => {
  const { api, stop } = await startEmbedded();
  onTestFinished(stop);
  const { id: dataset } = await api.createDataset(await openEnded());
  const { url, model } = await serverForTest({ answer: () => "Numbers rise" });
  await api.setSuite({
    model,
    entries: [{ name: "e", dataset, settings: TINY }],
    baseline: { model, checkpoint: "1" },
  });
  const entryOf = async (checkpoint) => {
    let verdict;
    for await (verdict of api.watchVerdict({ model, checkpoint }));
    return verdict.entries[0];
  };
  const rescore = async (checkpoint) =>
    ended(api, await api.rescoreEvaluation({ id: (await entryOf(checkpoint)).evaluation, metric: "rouge-l" }));
  for (const name of ["1", "2"]) await api.createCheckpoint({ model, name, serving: { endpoints: [url] } });
  expect((await entryOf("2")).judgements[0].comparison).toBeDefined();

  await rescore("2");
  const alone = await entryOf("2");
  expect(alone).toMatchObject({ reportRevision: 2, result: "inconclusive" });
  expect(alone.judgements[0].comparison).toBeUndefined();
  await rescore("1");
  expect((await entryOf("2")).judgements[0].comparison).toBeDefined();
});
