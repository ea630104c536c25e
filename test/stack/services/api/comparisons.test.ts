import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { startModelServer } from "../../../support/stand-ins/model-server.ts";
import { clientsOf } from "../../../support/teams.ts";

const cwd = scratch();
const right = ({ prompt }) => askedIn(prompt).truth;
const wrong = (call) => (right(call) === "A" ? "B" : "A");

let platform;
let api;
let server;
let dataset;
let baseline;
let candidate;

async function evaluated(answer, options = {}) {
  server.answer = answer;
  return (await evaluate(api, { dataset, server, ...options })).evaluation.id;
}

async function exported(id, format) {
  await writeFile(
    join(cwd, `${id}.${format}`),
    await fetch(`${platform.url}/v1/evaluations/${id}/results?format=${format}`).then(({ body }) => body),
  );
  return `${id}.${format}`;
}

async function byCli(...args) {
  const { code, stdout, stderr } = await runCli(["compare", ...args, "--server", platform.url, "--json"], { cwd });
  expect(stdout, stderr).not.toBe("");
  return { code, comparison: JSON.parse(stdout) };
}

/** Without what names the way that it came. */
function content({ id: _id, createTime: _time, baseline, candidate, ...rest }) {
  return { ...rest, baseline: { ...baseline, files: [] }, candidate: { ...candidate, files: [] } };
}

beforeAll(async () => {
  [platform, server] = await Promise.all([startEmbedded(), startModelServer()]);
  api = platform.api;
  const { path, videos } = await makeNumberedDataset({ clips: 10 });
  dataset = (await api.createDataset({ path, videos })).id;
  baseline = await evaluated(right);
  candidate = await evaluated((call) =>
    call.images.length > 2 && askedIn(call.prompt).video < 7 ? wrong(call) : right(call),
  );
});
afterAll(() => Promise.all([platform.stop(), server.close()]));

test("REST, gRPC, ids, files and one of each give the same comparison", async () => {
  const stored = await api.createComparison({ baseline, candidate });
  expect(stored).toMatchObject({
    baseline: { evaluation: baseline, revision: 1 },
    candidate: { evaluation: candidate, revision: 1 },
    gate: { verdict: "fail" },
    overall: { pMean: { baseline: 100, candidate: expect.closeTo(30) } },
    flips: { items: 14, lost: 42, gained: 0 },
  });
  expect(await api.getComparison({ id: stored.id })).toEqual(stored);

  const clients = clientsOf(platform);
  const overGrpc = await clients
    .connect(undefined, "gRPC")
    .createComparison({ baseline, candidate })
    .finally(clients.close);
  expect(content(overGrpc)).toEqual(content(stored));

  const [before, after] = [await exported(baseline, "csv"), await exported(candidate, "parquet")];
  for (const names of [
    [baseline, candidate],
    [before, after],
    [baseline, after],
  ]) {
    const { code, comparison } = await byCli(...names);
    expect(content(comparison)).toEqual(content(stored));
    expect(code).toBe(10);
  }
});

test("an idempotency key stores one comparison, and lists page and leave out the flipped items", async () => {
  const request = { baseline: candidate, candidate: baseline, maxFlips: 3 };
  const [first, again] = await Promise.all([1, 2].map(() => api.createComparison(request, { idempotencyKey: "k" })));
  expect(again).toEqual(first);
  expect(first.flips.listed).toHaveLength(3);
  const bounded = await api.createComparison({ candidate: baseline, gate: { rules: [{ metric: "pMean", min: 70 }] } });
  expect(bounded.gate.verdict).toBe("pass");

  const page = await api.listComparisons({ candidate: baseline, pageSize: 1 });
  expect(page.comparisons).toEqual([bounded]);
  expect(await api.listComparisons({ candidate: baseline, pageToken: page.nextPageToken })).toEqual({
    comparisons: [{ ...first, flips: { ...first.flips, listed: [] } }],
  });
});

test("other settings are refused by name, or compared on the common part", async () => {
  const request = { baseline, candidate: await evaluated(right, { settings: { ...SMALL, limitClips: 4 } }) };
  await expect(api.createComparison(request)).rejects.toMatchObject({
    reason: "NOT_COMPARABLE",
    problems: [{ message: expect.stringContaining("limitClips") }, { message: expect.stringContaining("12 items") }],
  });
  expect(await api.createComparison({ ...request, commonPart: true })).toMatchObject({ items: 8, itemsLeftOut: 12 });
});

test("a running evaluation is refused, a stopped one cannot pass even as a file, and a retry is a new revision", async () => {
  server.answer = (call) => (askedIn(call.prompt).item === "q0-0" ? undefined : right(call));
  server.root = "other-weights";
  const { id } = await startEvaluation(api, { dataset, server });
  for await (const { trialsDone } of api.watchEvaluation({ id })) if (trialsDone > 0) break;
  await expect(api.createComparison({ baseline, candidate: id })).rejects.toMatchObject({ reason: "REPORT_NOT_READY" });
  await ended(api, await api.cancelEvaluation({ id }));

  const stopped = await api.createComparison({ baseline, candidate: id });
  // A second obstacle depends on whether the stop fell within an item's trials.
  expect([stopped.gate.verdict, stopped.gate.obstacles[0].reason]).toEqual(["inconclusive", "STOPPED"]);
  const { code, comparison } = await byCli(baseline, await exported(id, "jsonl"));
  expect(content(comparison)).toEqual(content(stopped));
  expect(code).toBe(11);

  server.answer = right;
  await ended(api, await api.retryEvaluation({ id }));
  const gate = { rules: [{ metric: "pMean", tolerance: 30 }] };
  expect(await api.createComparison({ baseline, candidate: id, gate })).toMatchObject({
    candidate: { revision: 2 },
    gate: { verdict: "pass" },
  });
  expect(await api.getComparison({ id: stopped.id })).toEqual(stopped);
});
