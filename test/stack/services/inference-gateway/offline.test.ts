import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, evaluate, SMALL, startEmbedded, startOffline } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { completion, startModelServer } from "../../../support/stand-ins/model-server.ts";
import { until } from "../../../support/until.ts";

const TRIALS = 32;
let platform;
let api;
let server;
let files;
let dataset;

beforeAll(async () => {
  [platform, server, files] = await Promise.all([startEmbedded(), startModelServer(), makeNumberedDataset()]);
  ({ api } = platform);
  dataset = (await api.createDataset({ path: files.path, videos: files.videos })).id;
});
afterAll(() => Promise.all([platform.stop(), server.close()]));

const linesOf = (text) => text.split("\n").filter(Boolean);

async function exported(id) {
  let text = "";
  for await (const { data } of api.exportRequests({ id })) text += Buffer.from(data);
  return linesOf(text).map((line) => JSON.parse(line));
}

/** The lines that `vllm run-batch` would write. */
function runBatch(requests) {
  return Promise.all(
    requests.map(async ({ custom_id, url, body }) => {
      const answer = await fetch(new URL(url, server.url), { method: "POST", body: JSON.stringify(body) });
      const response = { status_code: 200, body: { ...(await answer.json()), model: body.model } };
      return { custom_id, response, error: null };
    }),
  );
}

const take = (id, replies) => api.importReplies({ id, lines: replies.map((reply) => JSON.stringify(reply)) });
const failing = ({ custom_id }) => ({
  custom_id,
  response: { status_code: 400 },
  error: { error: { message: "Too long" } },
});

test("missing and failed lines stay pending, and the report is that of a server", async () => {
  const id = await startOffline(api, { dataset });
  const requests = await exported(id);
  expect(requests).toHaveLength(TRIALS);
  const replies = await runBatch(requests);
  const empty = { ...replies[3], response: { status_code: 200, body: {} } };
  expect(await take(id, [failing(replies[2]), empty, ...replies.slice(4).toReversed(), replies[5]])).toEqual({
    imported: TRIALS - 4,
    repeated: 1,
    failed: [
      { row: 1, message: "Too long" },
      { row: 2, message: "It holds no completion." },
    ],
    refused: [],
    pending: 4,
  });
  expect(await exported(id)).toEqual(requests.slice(0, 4));
  expect(await take(id, replies)).toMatchObject({ imported: 4, repeated: TRIALS - 4, pending: 0 });

  expect(await ended(api, { id })).toMatchObject({ state: "completed", outcomes: { failed: 0 } });
  const [report, online] = [await api.getReport({ id }), await evaluate(api, { dataset, server })];
  expect(report.position.accuracies).toEqual(online.report.position.accuracies);
  expect(report.outcomes).toEqual(online.report.outcomes);
  expect(report.warnings.map(({ reason }) => reason)).toContain("REPLIES_IMPORTED");
  await expect(exported(id)).rejects.toMatchObject({ reason: "EVALUATION_ENDED" });
  await expect(exported(online.evaluation.id)).rejects.toMatchObject({ reason: "NOT_OFFLINE" });
});

test("lines of another evaluation, checkpoint or model are refused by name", async () => {
  const [id, other] = [await startOffline(api, { dataset }), await startOffline(api, { dataset })];
  const [[own], [foreign]] = await Promise.all(
    [id, other].map(async (one) => runBatch((await exported(one)).slice(0, 1))),
  );
  const renamed = { ...foreign, custom_id: foreign.custom_id.replace(other, id) };
  const misserved = { ...own, response: { status_code: 200, body: { ...completion("A"), model: "another" } } };
  const { imported, refused, pending } = await take(id, [foreign, renamed, misserved, (await exported(id))[0]]);
  expect([imported, pending]).toEqual([0, TRIALS]);
  expect(refused.map(({ message }) => message)).toEqual([
    `It belongs to "${other}", and not to ${id}.`,
    `${id} has exported no such call.`,
    'The model "another" wrote it, and this checkpoint is served as "offline".',
    expect.stringContaining("not a line of a batch's output"),
  ]);
});

test("the commands lead from one to the next, and a cancelled evaluation keeps its replies", async () => {
  const cwd = scratch();
  const cli = (...args) => runCli([...args, "--server", platform.url], { cwd });
  const data = ["--dataset", files.path, "--videos", files.videos, "--positions", 2, "--frames-per-clip", 1];
  const started = await cli("run", ...data, "--frame-size", "64x48", "--offline", "--model", "m", "--checkpoint", "s1");
  const [, id] = /export-requests (ev-\w+)/.exec(started.stderr);
  expect((await cli("export-requests", id, "in.jsonl")).stderr).toContain("vllm run-batch -i in.jsonl");
  const replies = await runBatch(linesOf(readFileSync(join(cwd, "in.jsonl"), "utf8")).map((line) => JSON.parse(line)));
  const lines = replies.map((reply) => JSON.stringify(reply));
  // As Windows saves it, from a job that was cut off.
  writeFileSync(join(cwd, "cut.jsonl"), `\uFEFF${lines.slice(0, 10).join("\r\n")}\r\n${lines[10].slice(0, 50)}`);
  expect(await cli("import-replies", id, "cut.jsonl")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Imported 10 replies.*14 calls are pending.*cut\.jsonl.*11/s),
  });

  await ended(api, await api.cancelEvaluation({ id }));
  expect((await cli("retry", id)).stderr).toContain(`export-requests ${id}`);
  expect((await cli("export-requests", id, "in.jsonl")).stderr).toContain("It holds 14 calls");
  writeFileSync(join(cwd, "out.jsonl"), lines.join("\n"));
  const done = await cli("import-replies", id, "out.jsonl", "--json");
  expect([done.code, JSON.parse(done.stdout).complete]).toEqual([0, true]);
  expect((await cli("import-replies", id, "out.jsonl")).code).toBe(0);
});

test("a checkpoint that is posted offline gets its verdict", async () => {
  await api.setSuite({ model: "far", entries: [{ name: "quick", dataset, settings: SMALL }] });
  const name = { model: "far", checkpoint: "s1" };
  const posted = await runCli(["post", "--offline", "--model=far", "--checkpoint=s1", "--server", platform.url]);
  const [, id] = /export-requests (ev-\w+)/.exec(posted.stderr);
  await take(id, await runBatch(await until(() => exported(id).catch(() => undefined))));
  await until(async () => (await api.getVerdict(name)).state === "decided");
  const early = { ...name, dataset, settings: SMALL, stopEarly: { baseline: id } };
  await expect(api.createEvaluation(early)).rejects.toMatchObject({ reason: "NEEDS_A_SERVER" });
});
