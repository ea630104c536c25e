import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sha256 } from "../../../../core/base/digest.ts";
import { grpcClient, restClient } from "../../../support/api-clients.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { SMALL, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { byContent, holdAfter, serverForTest } from "../../../support/stand-ins/model-server.ts";
import { until } from "../../../support/until.ts";

let platform;
let files;

beforeAll(async () => {
  [platform, files] = await Promise.all([startEmbedded(), makeNumberedDataset()]);
});
afterAll(() => platform.stop());

describe.each([
  { name: "REST", connect: restClient, invalid: 400, notFound: 404, conflict: 409, precondition: 422 },
  {
    name: "gRPC",
    connect: grpcClient,
    invalid: "INVALID_ARGUMENT",
    notFound: "NOT_FOUND",
    conflict: "ALREADY_EXISTS",
    precondition: "FAILED_PRECONDITION",
  },
])("over $name", ({ name, connect, ...statuses }) => {
  const model = `org/${name} model:7b`;
  let call;
  let dataset;

  beforeAll(async () => {
    const client = await connect(platform);
    call = client.call;
    dataset = await call("createDataset", { name, path: files.path, videos: files.videos });
    return client.close;
  });

  async function post(checkpoint, server, serving = {}) {
    const served = { endpoints: [server.url], servedModel: server.model, ...serving };
    await call("createCheckpoint", { model, name: checkpoint, step: 0, labels: { run: "a" }, serving: served });
    return { model, checkpoint, dataset: dataset.id, settings: SMALL };
  }
  const start = async (...given) => call("createEvaluation", await post(...given));
  const ended = async (id) => (await call("watchEvaluation", { id })).at(-1);
  const refused = (request, kind, reason) => expect(request).rejects.toMatchObject({ status: statuses[kind], reason });

  test("an evaluation goes from a dataset to a report, whose numbers trace back to replies and frames", async () => {
    expect(dataset).toMatchObject({ name, items: 8, clips: 4, videos: 4, tasks: ["even", "odd"] });
    expect(await call("getDataset", { id: name })).toEqual(dataset);
    // Right, except in the odd task when the probe is among others.
    const answer = ({ prompt, images }) =>
      /Question 1/.test(prompt) && images.length > 2 ? "?" : askedIn(prompt).truth;
    const server = await serverForTest({ answer });
    const { id, ...started } = await start("traced", server);
    expect(started).toMatchObject({ state: "running", revision: 1, trials: 32, trialsDone: 0, reportReady: false });
    expect(await call("getCheckpoint", { model, checkpoint: "traced" })).toMatchObject({
      step: 0,
      labels: { run: "a" },
    });

    const updates = await call("watchEvaluation", { id });
    const done = updates.map(({ trialsDone }) => trialsDone);
    expect(done).toEqual(done.toSorted((a, b) => a - b));
    expect(updates.at(-1)).toMatchObject({ state: "completed", trialsDone: 32, reportReady: true });
    expect(await call("getReport", { id })).toMatchObject({
      schemaVersion: 1,
      protocol: "position",
      complete: true,
      stoppedEarly: false,
      outcomes: { correct: 20, wrong: 0, unparsed: 12, truncated: 0, refused: 0, failed: 0 },
      position: { positions: [1, 2, 3], relativeScores: [50, 50, 50], sMeta: 100, pMean: 50, pRan: 0, pVar: 0 },
      provenance: { evaluation: id, model, datasetDigest: dataset.digest, settings: SMALL, calibration: false },
    });

    const { trials } = await call("listTrials", { id, item: "q2-0", condition: "2" });
    expect(trials).toMatchObject([{ outcome: "correct", score: 1, truth: "C", choice: "C", reply: { text: "C" } }]);
    const { messages, clips } = (await call("getTrial", { id, trial: trials[0].id })).manifest;
    expect(messages.map(({ role }) => role)).toEqual(["system", "user"]);
    expect(messages[1].parts.findIndex(({ probe }) => probe)).toBe(1);
    expect(clips[1]).toMatchObject({ video: "v2.mp4", frames: [{ index: 0 }, { index: 11, time: 1.1 }] });
    const hashes = clips.flatMap(({ frames }) => frames.map(({ hash }) => hash));
    expect(server.calls.map(({ images }) => images.map(sha256))).toContainEqual(hashes);
    const frame = await call("getFrame", { hash: hashes[0] });
    expect([frame.contentType, sha256(frame.data)]).toEqual(["image/jpeg", hashes[0]]);

    const page = await call("renderReport", { id });
    expect([page.contentType, String(page.data)]).toEqual(["text/html", expect.stringContaining(model)]);
    const lines = async (request) =>
      String((await call("exportResults", request)).data)
        .trim()
        .split("\n");
    expect(await lines({ id })).toHaveLength(33);
    expect((await lines({ id, format: "jsonl" })).map((line) => JSON.parse(line).item)).toHaveLength(32);

    await refused(call("retryEvaluation", { id }), "precondition", "NOTHING_TO_RETRY");
    await refused(call("cancelEvaluation", { id }), "precondition", "EVALUATION_ENDED");
    await refused(call("getTrial", { id, trial: "none" }), "notFound", "TRIAL_NOT_FOUND");
  });

  test("a cancelled evaluation has a partial report, and a retry finishes it", async () => {
    const server = await serverForTest();
    const release = holdAfter(server, 12);
    const { id } = await start("cancelled", server, { concurrency: 1 });
    await until(async () => (await call("getEvaluation", { id })).trialsDone === 12);
    await refused(call("getReport", { id }), "notFound", "REPORT_NOT_READY");
    await refused(call("retryEvaluation", { id }), "precondition", "EVALUATION_NOT_ENDED");

    expect(await call("cancelEvaluation", { id })).toMatchObject({ state: "cancelled" });
    expect(await ended(id)).toMatchObject({ state: "cancelled", trialsDone: 12 });
    expect(await call("cancelEvaluation", { id })).toMatchObject({ state: "cancelled" });
    const report = await call("getReport", { id });
    expect(report).toMatchObject({ complete: false, stoppedEarly: true, items: 2, itemsLeftOut: 6 });
    expect(report.warnings[0].reason).toBe("CANCELLED");
    await until(() => server.calls[12]?.response.closed);

    release();
    await call("retryEvaluation", { id });
    expect(await ended(id)).toMatchObject({ state: "completed", revision: 2, trialsDone: 32 });
    expect(await call("getReport", { id })).toMatchObject({ complete: true, stoppedEarly: false, items: 8 });
    expect(server.calls).toHaveLength(33);
  });

  test("a retry asks the failed trials alone, and makes a new revision of the report", async () => {
    const breaks = ({ prompt, images }) => askedIn(prompt).item === "q1-0" && images.length > 2;
    const server = await serverForTest({
      answer: (one) => (breaks(one) ? { status: 500, body: { error: "out of memory" } } : byContent(one)),
    });
    const { id } = await start("retried", server, { maxAttempts: 1 });
    expect(await ended(id)).toMatchObject({ state: "completed", outcomes: { failed: 3 } });
    const first = await call("getReport", { id });
    expect(first).toMatchObject({ complete: false, items: 7, itemsLeftOut: 1 });
    expect(first.warnings[0]).toEqual({ reason: "TRIALS_FAILED", message: expect.stringContaining("out of memory") });
    const { trials } = await call("listTrials", { id, outcome: "failed" });
    expect(trials.map(({ item, condition, score }) => [item, condition, score])).toEqual(
      ["1", "2", "3"].map((condition) => ["q1-0", condition, undefined]),
    );

    server.answer = byContent;
    expect(await call("retryEvaluation", { id })).toMatchObject({ state: "running", revision: 2, trialsDone: 29 });
    await ended(id);
    expect(server.calls.slice(32).map(breaks)).toEqual([true, true, true]);
    const second = await call("getReport", { id });
    expect(second).toMatchObject({ complete: true, items: 8, provenance: { revision: 2 } });
    expect(await call("getReport", { id, revision: 1 })).toEqual(first);
    const clean = await ended((await start("clean", server)).id);
    expect(second.position).toEqual((await call("getReport", { id: clean.id })).position);
  });

  test("a create that is repeated with its key happens once, and lists come in pages", async () => {
    const request = await post("keyed", await serverForTest());
    const key = `${name}-key`;
    const [first, twin] = await Promise.all([1, 2].map(() => call("createEvaluation", request, key)));
    const { id } = await ended(first.id);
    expect([twin.id, (await call("createEvaluation", request, key)).id]).toEqual([id, id]);
    const changed = { ...request, settings: { ...SMALL, seed: 1 } };
    await refused(call("createEvaluation", changed, key), "conflict", "IDEMPOTENCY_KEY_REUSED");
    const second = await ended((await call("createEvaluation", request)).id);

    async function pages(method, list, query) {
      const { [list]: entries, nextPageToken: pageToken } = await call(method, query);
      return [entries.map(({ id }) => id), ...(pageToken ? await pages(method, list, { ...query, pageToken }) : [])];
    }
    const own = { model, checkpoint: "keyed", state: "completed", pageSize: 1 };
    expect(await pages("listEvaluations", "evaluations", own)).toEqual([[second.id], [id]]);
    const trials = await pages("listTrials", "trials", { id, pageSize: 15 });
    expect(trials.map(({ length }) => length)).toEqual([15, 15, 2]);
    expect([trials.flat()]).toEqual(await pages("listTrials", "trials", { id }));
    expect((await call("listModels")).models).toContainEqual(await call("getModel", { model }));
    expect((await call("listDatasets")).datasets).toContainEqual(dataset);
    expect((await call("listCheckpoints", { model, pageSize: 1 })).checkpoints).toMatchObject([{ name: "keyed" }]);
  });

  test("a broken dataset is refused with every problem, each with its file and row", async () => {
    const path = join(scratch(), "broken.jsonl");
    const [first, second, third] = files.rows;
    const rows = [{ ...first, answer: "E" }, second, { ...third, video: "gone.mp4" }];
    await writeFile(path, rows.map((row) => JSON.stringify(row)).join("\n"));
    await expect(call("createDataset", { path, videos: files.videos })).rejects.toMatchObject({
      status: statuses.invalid,
      reason: "DATASET_INVALID",
      problems: [
        { file: path, row: 1, field: "answer" },
        { file: path, row: 3, message: expect.stringContaining("gone.mp4") },
      ],
    });
  });

  test("each refusal has a stable reason, and none costs a model call", async () => {
    const server = await serverForTest();
    const request = await post("refused", server);
    const unknown = await post("unknown", server, { servedModel: "other" });
    const checkpoint = { model, name: "refused", serving: { endpoints: [server.url] } };
    for (const [method, message, kind, reason] of [
      ["createEvaluation", { ...request, model: "none" }, "notFound", "MODEL_NOT_FOUND"],
      ["createEvaluation", { ...request, checkpoint: "none" }, "notFound", "CHECKPOINT_NOT_FOUND"],
      ["createEvaluation", { ...request, dataset: "none" }, "notFound", "DATASET_NOT_FOUND"],
      ["createEvaluation", { model }, "invalid", "REQUEST_INVALID"],
      ["createEvaluation", { ...request, settings: { positions: 0 } }, "invalid", "SETTINGS_INVALID"],
      ["createEvaluation", { ...request, settings: {} }, "invalid", "PLAN_IMPOSSIBLE"],
      ["createEvaluation", unknown, "invalid", "ENDPOINT_UNUSABLE"],
      ["createCheckpoint", { ...checkpoint, step: 1 }, "conflict", "CHECKPOINT_CONFLICT"],
      ["createCheckpoint", { ...checkpoint, serving: { endpoints: ["gpu"] } }, "invalid", "SERVING_INVALID"],
      ["createModel", { name: "a\nb" }, "invalid", "NAME_INVALID"],
      ["getEvaluation", { id: "a\0b" }, "invalid", "REQUEST_INVALID"],
      ["watchEvaluation", { id: "none" }, "notFound", "EVALUATION_NOT_FOUND"],
      ["exportResults", { id: "none" }, "notFound", "EVALUATION_NOT_FOUND"],
      ["getFrame", { hash: "../lock" }, "notFound", "FRAME_NOT_FOUND"],
      ["listModels", { pageToken: "none" }, "invalid", "PAGE_TOKEN_INVALID"],
    ]) {
      await refused(call(method, message), kind, reason);
    }
    expect(server.calls).toEqual([]);
  });
});
