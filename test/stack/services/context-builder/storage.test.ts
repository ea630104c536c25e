import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { sha256 } from "../../../../core/base/digest.ts";
import { seal } from "../../../../platform/bus/envelope.ts";
import { encodeVideo } from "../../../../platform/media/ffmpeg.ts";
import * as backends from "../../../../server/backends.ts";
import { readMetric, withoutId } from "../../../support/cluster/cluster.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { makeOpenEnded } from "../../../support/data/open-ended.ts";
import { numberedFrame } from "../../../support/data/videos.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { byContent, startModelServer } from "../../../support/stand-ins/model-server.ts";
import { adminKeyOf, bootstrapKeys, chunksOf, clientsOf, outcomeOf } from "../../../support/teams.ts";
import { until } from "../../../support/until.ts";

// The platform's own database, and every event that it has sent.
const seen = { database: undefined, events: [] };
const { openBackends } = backends;
vi.spyOn(backends, "openBackends").mockImplementation(async (...given) => {
  const { database, transport, blobs } = await openBackends(...given);
  seen.database = database;
  const send = (events) => transport.send(events).then(() => void seen.events.push(...events));
  return { database, blobs, transport: { ...transport, send } };
});

let platform;
let clients;
let api;
let blue;
let files;
let server;
let dataset;
let blueEvaluation;

beforeAll(async () => {
  [files, server] = await Promise.all([makeNumberedDataset({ clips: 3, questions: 1 }), startModelServer()]);
  platform = await startEmbedded({
    environment: {
      FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("red", "blue"),
      FRAMEGAUGE_DATASET_ROOTS: `red:${files.videos}/..,blue:${files.videos}/..`,
    },
  });
  clients = clientsOf(platform);
  [api, blue] = ["red", "blue"].map((team) => clients.connect(adminKeyOf(team)));
  const place = { path: files.path, videos: files.videos };
  [{ id: dataset }] = await Promise.all([api.createDataset(place), blue.createDataset(place)]);
  blueEvaluation = (await evaluate(blue, { dataset, server, model: "run", checkpoint: "a" })).evaluation;
});
afterAll(async () => {
  await Promise.all([clients.close(), server.close()]);
  await platform.stop();
});

const rowsOf = async (text) => (await sql.raw(text).execute(seen.database)).rows;
const settled = () =>
  until(
    async () =>
      (await rowsOf("select 1 from platform.outbox union select 1 from inference_gateway.pending_cleanups")).length ===
      0,
  );

/** The tables in which any row has one of these texts. */
async function tablesWith(...texts) {
  await settled();
  const tables = await rowsOf(
    "select schemaname || '.' || tablename as name from pg_tables where schemaname !~ '^(pg_|information)' order by 1",
  );
  const found = [];
  for (const { name } of tables.filter(({ name }) => name !== "platform.leases")) {
    if ((await rowsOf(`select 1 from ${name} one where one::text ~ '${texts.join("|")}' limit 1`)).length > 0)
      found.push(name);
  }
  return found;
}

async function blockersOf(call) {
  const { reason, problems } = await outcomeOf(call);
  return [reason, ...problems.map(({ message }) => message)];
}

/** A model server that answers no trial until it is released. */
async function heldServer() {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const held = await startModelServer({ answer: (call) => released.then(() => byContent(call)) });
  onTestFinished(held.close);
  return Object.assign(held, { release });
}

async function post(name, step, at = server) {
  await api.createCheckpoint({ model: "run", name, step, serving: { endpoints: [at.url], servedModel: at.model } });
  return (await api.getVerdict({ model: "run", checkpoint: name })).entries[0].evaluation;
}

async function verdictOf(checkpoint) {
  let verdict;
  for await (verdict of api.watchVerdict({ model: "run", checkpoint }));
  return verdict;
}

test("a training run can be pruned and deleted, and no late event brings any of it back", async () => {
  const baseline = { model: "run", checkpoint: "a" };
  await api.setSuite({ model: "run", baseline, entries: [{ name: "entry", dataset, settings: SMALL }] });
  const [a, b] = [await post("a", 1), await post("b", 2)];
  await verdictOf("b");
  const held = await heldServer();
  const c = await post("c", 3, held);
  const remove = (checkpoint, cascade = true) => api.deleteCheckpoint({ model: "run", checkpoint, cascade });

  expect(await blockersOf(remove("c"))).toEqual(["CHECKPOINT_IN_USE", `Evaluation ${c} is running. Cancel it first.`]);
  expect(await blockersOf(remove("b"))).toEqual([
    "CHECKPOINT_IN_USE",
    `The verdict on run@c is pending, with ${b} as its parent.`,
  ]);
  held.release();
  const verdict = await verdictOf("c");
  expect(await blockersOf(remove("a"))).toEqual([
    "CHECKPOINT_IN_USE",
    'The suite of "run" has run@a as its baseline. Change the suite first.',
  ]);
  expect(await blockersOf(api.deleteEvaluation({ id: a }))).toEqual([
    "EVALUATION_IN_USE",
    `The verdict on run@a rests on ${a}. Delete that checkpoint instead.`,
    `The suite of "run" has ${a} as the baseline of "entry". Change the suite first.`,
  ]);
  expect(await blockersOf(api.deleteDataset({ id: dataset, cascade: true }))).toContain(
    `The suite of "run" runs ${dataset} as "entry". Change the suite first.`,
  );
  expect(await blockersOf(remove("b", false))).toEqual(["CASCADE_NEEDED"]);

  const { points } = await api.getHistory({ model: "run" });
  expect(await remove("b")).toMatchObject({ checkpoints: [{ model: "run", checkpoint: "b" }], evaluations: [b] });
  await settled();
  expect((await api.getHistory({ model: "run" })).points).toEqual([points[0], points[2]]);
  expect(await verdictOf("c")).toEqual(verdict);
  expect((await api.listComparisons({})).comparisons).toHaveLength(2);
  const [board] = (await api.getLeaderboard({})).boards;
  expect([a, b, c].map((id) => JSON.stringify(board).includes(id))).toEqual([true, false, true]);

  const gauges = () =>
    Promise.all(
      ["framegauge_verdict_step", "framegauge_checkpoint_step"].map((name) =>
        readMetric(platform.url, name, { labels: ['team="red"'] }),
      ),
    );
  expect(await gauges()).toEqual([3, 3]);
  await remove("c");
  await settled();
  expect(await gauges()).toEqual([1, 1]);

  const [{ id: checkpointId }] = await rowsOf("select id from api.checkpoints where team = 'red'");
  expect((await tablesWith(a, checkpointId)).length).toBeGreaterThan(10);
  await api.deleteModel({ model: "run", cascade: true });
  expect(await tablesWith(a, b, c, checkpointId)).toEqual(["platform.deleted"]);

  await api.createCheckpoint({ model: "run", name: "a", serving: { endpoints: [server.url] } });
  const target = { team: "red", checkpointId, version: 9, serving: { endpoints: [], headers: {}, headerEnvs: {} } };
  const late = [...seen.events.toReversed(), seal("checkpoint.moved", { target })];
  const calls = server.calls.length;
  const again = late.map(({ topic, evaluation, payload }) => ({ topic, evaluation, payload }));
  await seen.database.withSchema("platform").insertInto("outbox").values(again).execute();
  expect(await tablesWith(a, b, c, checkpointId)).toEqual(["platform.deleted"]);
  expect(await rowsOf("select error from platform.parked")).toEqual([]);
  expect(server.calls).toHaveLength(calls);
  expect(await gauges()).toEqual([undefined, undefined]);
  expect((await api.listCheckpoints({ model: "run" })).checkpoints).toHaveLength(1);
  expect((await blue.getHistory({ model: "run" })).points).toHaveLength(1);
});

test("replies that arrive after their checkpoint's deletion are not kept", async () => {
  const held = await heldServer();
  const { id } = await startEvaluation(api, { dataset, server: held, model: "slow" });
  await until(() => held.calls.length > 0);
  const [{ id: checkpointId }] = await rowsOf("select id from api.checkpoints where model = 'slow'");
  await api.cancelEvaluation({ id });
  await api.deleteModel({ model: "slow", cascade: true });
  held.release();
  expect(await tablesWith(id, checkpointId)).toEqual(["platform.deleted"]);
  expect(await rowsOf("select error from platform.parked")).toEqual([]);
});

test("a judge and a parent are held", async () => {
  const serving = { endpoints: [server.url], servedModel: server.model };
  await api.createCheckpoint({ model: "judge", name: "one", serving });
  await api.createCheckpoint({ model: "judge", name: "two", parent: "one", serving });
  const judge = { model: "judge", checkpoint: "one" };
  const open = await api.createDataset(await makeOpenEnded(files));
  await api.setSuite({ model: "judged", entries: [{ name: "open", dataset: open.id, settings: { ...SMALL, judge } }] });
  expect(await blockersOf(api.deleteCheckpoint(judge))).toEqual([
    "CHECKPOINT_IN_USE",
    'The suite of "judged" runs "open" with judge@one as its judge. Change the suite first.',
    'Checkpoint "two" names it as its parent. Delete that one first.',
  ]);
  await api.deleteModel({ model: "judged" });
  expect((await api.deleteModel({ model: "judge", cascade: true })).checkpoints).toHaveLength(2);
});

test("a sweep holds its evaluations, and they outlive it", async () => {
  const checkpoints = [{ model: "swept", checkpoint: "one" }];
  await api.createCheckpoint({
    model: "swept",
    name: "one",
    serving: { endpoints: [server.url], servedModel: server.model },
  });
  const axes = { lengths: [{ positions: 2 }, { positions: 3 }] };
  const sweep = await api.createSweep({ dataset, settings: SMALL, checkpoints, axes, skipPreflight: true });
  const [first, second] = await Promise.all(sweep.runs.map(({ evaluation }) => ended(api, evaluation)));
  expect(await blockersOf(api.deleteEvaluation({ id: first.id }))).toEqual([
    "EVALUATION_IN_USE",
    `${first.id} is a run of sweep ${sweep.id}. Delete the sweep first.`,
  ]);
  expect(await api.deleteSweep({ id: sweep.id })).toMatchObject({ sweeps: [sweep.id], evaluations: [] });
  await api.deleteEvaluation({ id: first.id });
  expect((await api.listEvaluations({})).evaluations).toEqual([second]);
  expect(await blockersOf(api.deleteDataset({ id: dataset }))).toEqual(["CASCADE_NEEDED"]);
  expect(await api.deleteDataset({ id: dataset, cascade: true })).toMatchObject({ evaluations: [second.id] });
  expect(await blockersOf(api.getDataset({ id: dataset }))).toEqual(["DATASET_NOT_FOUND"]);
  expect((await blue.getDataset({ id: dataset })).id).toBe(dataset);
});

const folderOf = (team) => join(platform.dataDir, "blobs", team);
const filesOf = (team) =>
  readdirSync(folderOf(team), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
const age = () => {
  const then = new Date(Date.now() - 30 * 86_400_000);
  for (const file of [...filesOf("red"), ...filesOf("blue")]) utimesSync(file, then, then);
};
const freed = async (request) =>
  Object.fromEntries(
    (await api.collectStorage(request)).kinds.flatMap(({ kind, freed }) => (freed.files ? [[kind, freed.files]] : [])),
  );

test("a collection frees what nothing uses, spares the rest, and costs no score", async () => {
  const upload = async (content) => (await api.uploadFile(chunksOf(content))).sha256;

  const videos = {};
  for (const { video } of files.rows) videos[video] = await upload(readFileSync(join(files.videos, video)));
  const table = { file: "uploaded.jsonl", sha256: await upload(readFileSync(files.path)), videos };
  const { id } = await api.createDataset({ upload: table });
  const options = { dataset: id, server, model: "kept", checkpoint: "one" };
  const first = await evaluate(api, options);
  await upload("asked about later");
  for (const [folder, name] of [
    ["uploads", "killed.partial"],
    ["mp4", `${sha256("unused")}.mp4`],
  ]) {
    mkdirSync(join(folderOf("red"), folder), { recursive: true });
    writeFileSync(join(folderOf("red"), folder, name), "x");
  }
  expect(await freed({ dryRun: true })).toEqual({});
  expect(await freed({ dryRun: true, unusedDays: 0 })).toEqual({ mp4s: 1 });
  age();
  expect(await freed({ dryRun: true, keepUploads: true })).toEqual({ mp4s: 1, drafts: 1 });
  await api.findMissingUploads({ sha256: [sha256("asked about later")] });
  expect(await freed({})).toEqual({ mp4s: 1, uploads: 1, drafts: 1 });

  // Reuse alone protects frames, as it must for another job that shares the folder.
  await api.deleteEvaluation({ id: first.evaluation.id });
  await api.deleteEvaluation({ id: (await evaluate(api, options)).evaluation.id });
  expect(await freed({})).toEqual({});
  age();
  expect(await freed({})).toEqual({ frames: 6, "frame-index": 9, uploads: 1 });
  expect(filesOf("red")).toHaveLength(3);

  let running = true;
  const evaluating = evaluate(api, { ...options, checkpoint: "two" }).finally(() => {
    running = false;
  });
  await until(async () => (await api.collectStorage({ unusedDays: 0 })) && !running);
  const again = await evaluating;
  expect(again.evaluation.outcomes.failed).toBe(0);
  expect(withoutId(again.report).position).toEqual(first.report.position);

  await api.deleteDataset({ id, cascade: true });
  await blue.deleteEvaluation({ id: blueEvaluation.id });
  age();
  await api.collectStorage({});
  expect(filesOf("red")).toEqual([]);
  expect(await rowsOf("select bytes::integer from context_builder.upload_totals")).toEqual([{ bytes: 0 }]);
  expect(filesOf("blue")).toHaveLength(15);
  expect(await outcomeOf(api.collectStorage({ unusedDays: -1 }))).toMatchObject({ reason: "REQUEST_INVALID" });
});

test("a probe build holds its checkpoint, videos and frames until it is deleted, and can be made again", async () => {
  const silent = await startModelServer({ answer: () => undefined });
  await api.createCheckpoint({
    model: "crew",
    name: "one",
    serving: { endpoints: [silent.url], servedModel: silent.model },
  });
  const path = join(files.videos, "long.mp4");
  await encodeVideo({ frames: Array(30).fill(numberedFrame(9, 5)), width: 64, height: 48, fps: 10, path });
  const { sha256: video } = await api.uploadFile(chunksOf(readFileSync(path)));
  const settings = { minMotion: 0, minSharpness: 0 };
  const request = { uploads: { "v.mp4": video }, captioner: { model: "crew", checkpoint: "one" }, settings };
  const { id } = await api.createProbeBuild(request);
  await until(async () => (await api.getProbeBuild({ id })).calls > 0);
  expect(await blockersOf(api.deleteProbeBuild({ id }))).toEqual(["BUILD_IN_USE"]);
  expect(await blockersOf(api.deleteModel({ model: "crew", cascade: true }))).toEqual([
    "MODEL_IN_USE",
    `Probe build ${id} is calling it. Cancel that first.`,
  ]);
  await api.cancelProbeBuild({ id });
  age();
  expect(await freed({})).toEqual({});
  await api.deleteProbeBuild({ id });
  expect(await freed({ dryRun: true })).toMatchObject({ frames: expect.any(Number), uploads: 1 });
  const again = await api.createProbeBuild(request);
  expect(again.id).not.toBe(id);
  await api.cancelProbeBuild({ id: again.id });
  await silent.close();
  expect(await tablesWith(id)).toEqual(["platform.deleted"]);
});
