// Speed changes no result.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { collect } from "../../../cli/evaluation/results.ts";
import { groupBy, range } from "../../../core/base/collections.ts";
import { askedIn, makeNumberedDataset } from "../../support/data/numbered-dataset.ts";
import { evaluate, SMALL, startEmbedded } from "../../support/platform.ts";
import { byContent, serverForTest } from "../../support/stand-ins/model-server.ts";

let platform;
let dataset;

beforeAll(async () => {
  const starting = startEmbedded();
  const { path, videos } = await makeNumberedDataset({ clips: 6 });
  platform = await starting;
  dataset = (await platform.api.createDataset({ path, videos })).id;
});
afterAll(() => platform.stop());

/** Replies come out of order, since each takes a time that depends on its request. */
async function run(settings, { replicas, concurrency }) {
  const answer = (call) => sleep(Number.parseInt(call.fingerprint.at(-1), 16), byContent(call));
  const servers = await Promise.all(range(replicas).map(() => serverForTest({ answer })));
  const serving = { endpoints: servers.map(({ url }) => url), concurrency };
  const { evaluation, report } = await evaluate(platform.api, { dataset, server: servers[0], settings, serving });
  const { provenance: _provenance, ...figures } = report;
  const lines = String(await collect(platform.api.exportResults({ id: evaluation.id, format: "jsonl" })));
  const rows = lines.trim().split("\n").map(JSON.parse);
  return {
    servers,
    results: {
      requests: servers.flatMap(({ calls }) => calls.map(({ body }) => JSON.stringify(body))).sort(),
      figures,
      rows: rows.map(({ checkpoint: _checkpoint, provenance: _provenance, latency_seconds: _latency, ...row }) => row),
    },
  };
}

test.each([
  ["position", SMALL, 48],
  ["budget", { protocol: "budget", budgets: ["text", "2f", "4f"] }, 36],
])(
  "%s: many calls at once on replicas give the requests and the report of one at a time",
  async (_, settings, trials) => {
    const plain = await run(settings, { replicas: 1, concurrency: 1 });
    const fast = await run(settings, { replicas: 3, concurrency: 12 });
    expect(plain.servers[0].mostInFlight).toBe(1);
    expect(fast.servers.map(({ calls }) => calls.length)).not.toContain(0);
    expect(plain.results.requests).toHaveLength(trials);
    expect(plain.results.figures.outcomes).toSatisfy(({ correct, wrong }) => correct > 0 && wrong > 0);
    expect(fast.results).toEqual(plain.results);
  },
);

test("a clip's trials go together, position by position from the last, and then the probe alone", async () => {
  const [{ calls }] = (await run(SMALL, { replicas: 1, concurrency: 1 })).servers;
  const videos = calls.map(({ prompt }) => askedIn(prompt).video);
  expect(videos).toEqual([...new Set(videos)].flatMap((video) => Array(8).fill(video)));
  for (const ofClip of groupBy(calls, ({ prompt }) => askedIn(prompt).video).values()) {
    const [probe] = ofClip.at(-1).images;
    const places = ofClip.map(({ images }) => `${images.findIndex((one) => one.equals(probe))} of ${images.length}`);
    expect(places).toEqual(["4 of 6", "2 of 6", "0 of 6", "0 of 2"].flatMap((place) => [place, place]));
  }
});
