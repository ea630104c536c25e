// Each round is one evaluation that meets each kind of fault once, in a seeded order. `make chaos` runs ten.
import { readFile, writeFile } from "node:fs/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connectApi } from "../../client/rest.ts";
import { range } from "../../core/base/collections.ts";
import { seededRandom } from "../../core/statistics/random.ts";
import { startCluster } from "../../scripts/cluster/cluster.ts";
import {
  eventually,
  isTrial,
  query,
  readMetric,
  SHORT_LEASES,
  withoutId,
  withoutLatency,
} from "../support/cluster/cluster.ts";
import { faultsOf, gatedFfmpeg, Pace, tapEvents } from "../support/cluster/faults.ts";
import { askedIn, makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { byContent, startModelServer } from "../support/stand-ins/model-server.ts";

const ROUNDS = Number(process.env.CHAOS_ROUNDS || 1);
const SEED = process.env.CHAOS_SEED || "0";
const ROUND_DEADLINE_MS = 1_800_000;
const CONCURRENCY = 4;
const TRIALS = 256;

const ffmpeg = gatedFfmpeg();
const totals = { faults: 0, trials: 0, failedForGood: 0, repeatedCalls: 0, allowedRepeats: 0 };
let cluster;
let embedded;
let client;
let server;
let events;
let dataset;

beforeAll(async () => {
  const { path, videos, rows } = await makeNumberedDataset({ clips: 10, questions: 8 });
  // Two videos are every probe's background, so that only the last batch needs the last probe's video.
  const probes = rows.filter(({ video }) => !["v0.mp4", "v1.mp4"].includes(video));
  await writeFile(
    path,
    probes.map((row) => `${JSON.stringify({ ...row, backgrounds: ["v0.mp4", "v1.mp4"] })}\n`),
  );
  const environment = { ...SHORT_LEASES, PATH: ffmpeg.path, TMPDIR: scratch() };
  cluster = await startCluster({ replicas: { "inference-gateway": 2 }, environment });
  [embedded, server, events] = await Promise.all([
    startEmbedded(),
    startModelServer(),
    tapEvents(cluster.postgres.url),
  ]);
  client = connectApi(cluster.replicas[0].url, new AbortController().signal);
  for (const { api } of [embedded, client]) dataset = (await api.createDataset({ path, videos })).id;
});
afterAll(async () => {
  ffmpeg.release();
  await client?.close();
  await server?.close();
  await Promise.all([cluster?.stop(), embedded?.stop()]);
  console.log(`Seed ${SEED}: ${JSON.stringify(totals)}`);
});

/** About one call in sixteen is refused, always the same ones. */
function answerOrRefuse(call) {
  if (!isTrial(call)) return "A";
  return call.fingerprint.endsWith("0") ? { status: 400, body: { error: { message: "Refused." } } } : byContent(call);
}

const sql = (text) => query(cluster.postgres.url, text);
const laneHolder = () =>
  eventually(async () => (await sql("select token from platform.leases where name like 'lane:%'"))[0].token);

async function resultsOf(api, id) {
  const { trials } = await api.listTrials({ id, pageSize: 1000 });
  return { report: withoutId(await api.getReport({ id })), trials: trials.map(withoutLatency) };
}

async function everyEventHandled() {
  expect(await sql("select topic from platform.outbox")).toEqual([]);
  for (const { service, url } of cluster.replicas) {
    if (service !== "reporting") expect(await readMetric(url, "framegauge_kafka_lag_events"), service).toBe(0);
  }
}

test.each(range(ROUNDS))(
  "round %i: after every kind of fault, the results are those of an undisturbed run",
  async (round) => {
    const { api } = client;
    const random = seededRandom("chaos", SEED, round);
    // A new frame size, so that no frame is stored yet.
    const settings = { ...SMALL, seed: random.below(1000), frameWidth: 64 + 2 * round };
    const subject = { dataset, server, settings, checkpoint: `round-${round}` };
    server.answer = answerOrRefuse;
    const calm = await evaluate(embedded.api, { ...subject, serving: { concurrency: 1 } });
    const expected = await resultsOf(embedded.api, calm.evaluation.id);
    const calmCalls = server.calls.splice(0).filter(isTrial);
    expect(calmCalls).toHaveLength(TRIALS);
    expect(expected.report.outcomes.failed).toBeGreaterThan(0);

    const pace = new Pace();
    server.answer = async (call) => {
      if (isTrial(call)) await pace.admit(call);
      return answerOrRefuse(call);
    };
    ffmpeg.hold(`v${askedIn(calmCalls.at(-1).prompt).video}.mp4`);
    // Until the events are reordered, answers reach the scorer before the plan does.
    await events.hold("evaluation.planned");
    const { id } = await startEvaluation(api, { ...subject, serving: { concurrency: CONCURRENCY } });

    const faults = faultsOf({ cluster, events, ffmpeg, pace, random, id });
    // The context-builder comes first, while it still has work.
    const [first, ...others] = Object.keys(faults);
    let handovers = 0;
    for (const name of [first, ...random.shuffled(others)]) {
      console.log(`Round ${round}: ${name}`);
      const holder = await laneHolder();
      const { strike, fix } = await faults[name]();
      pace.allow(CONCURRENCY + random.below(6));
      await pace.spent();
      pace.allow(CONCURRENCY);
      await strike();
      pace.allow(3 * CONCURRENCY);
      await fix();
      await pace.spent();
      await eventually(async () => {
        for (const { url } of cluster.replicas) expect((await fetch(`${url}/readyz`)).status, url).toBe(200);
        expect(await api.getEvaluation({ id })).toMatchObject({ state: "running" });
      });
      if ((await laneHolder()) !== holder) handovers += 1;
      totals.faults += 1;
    }
    pace.allow(TRIALS);
    expect(await ended(api, { id })).toMatchObject({ state: "completed", revision: 1, trialsDone: TRIALS });
    await events.repeatShuffled(id, random);
    await eventually(everyEventHandled);

    expect(await resultsOf(api, id)).toEqual(expected);
    expect((await api.getEvaluation({ id })).outcomes).toEqual(expected.report.outcomes);
    expect(await sql("select topic, error from platform.parked")).toEqual([]);
    const asked = server.calls
      .splice(0)
      .filter(isTrial)
      .map(({ fingerprint }) => fingerprint);
    expect(new Set(asked)).toEqual(new Set(calmCalls.map(({ fingerprint }) => fingerprint)));
    // A fault that left the checkpoint's calls with the same worker may repeat none of them.
    expect(asked.length - TRIALS).toBeLessThanOrEqual(handovers * CONCURRENCY);

    totals.trials += TRIALS;
    totals.failedForGood += expected.report.outcomes.failed;
    totals.repeatedCalls += asked.length - TRIALS;
    totals.allowedRepeats += handovers * CONCURRENCY;
  },
  ROUND_DEADLINE_MS,
);

test("through it all, every line of every service's log is JSON", async () => {
  for (const { child } of cluster.replicas) {
    const lines = (await readFile(child.program.log, "utf8")).trimEnd().split("\n");
    for (const line of lines) expect(() => JSON.parse(line), line).not.toThrow();
  }
});
