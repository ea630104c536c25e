// The server may reach only this test's own servers and folders, and the requests name no others.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import pLimit from "p-limit";
import { Pool } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { sha256 } from "../../core/base/digest.ts";
import { startBystander } from "../support/bystander.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { makeOpenEnded } from "../support/data/open-ended.ts";
import { evaluate, SMALL, startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { passCheck, serverForTest } from "../support/stand-ins/model-server.ts";
import { receiverForTest, SIGNING_SECRET } from "../support/stand-ins/webhook-receiver.ts";
import { adminKeyOf, bootstrapKeys, chunksOf, clientsOf } from "../support/teams.ts";
import { requestsOf } from "./generated-requests.ts";

const REQUESTS = Number(process.env.GENERATED_REQUESTS ?? 5000);
const SEED = Number(process.env.GENERATED_SEED ?? 1);
const BUDGET = { protocol: "budget", budgets: ["text", "1f", "2f"] };
const SETTINGS = { ...SMALL, limitClips: 1 };

/** Makes one of each thing, and returns the values that requests are drawn from. */
async function furnish(api, files, server, receiver) {
  const open = await makeOpenEnded(files);
  const paths = { path: files.path, videos: files.videos };
  const datasets = [(await api.createDataset(paths)).id, (await api.createDataset(open)).id];
  const [dataset] = datasets;
  const named = { model: server.model, checkpoint: "first" };
  const evaluations = [];
  for (const run of [named, { settings: BUDGET }, { settings: BUDGET, model: "rival" }, { dataset: datasets[1] }]) {
    evaluations.push((await evaluate(api, { dataset, server, ...run })).evaluation.id);
  }
  const [id] = evaluations;
  const [trial] = (await api.listTrials({ id })).trials;
  const shown = JSON.stringify(await api.getTrial({ id, trial: trial.id }));
  const uploads = [];
  for (const file of [files.path, join(files.videos, "v0.mp4")])
    uploads.push((await api.uploadFile(chunksOf(readFileSync(file)))).sha256);
  const axes = { lengths: [{ positions: 2 }, { positions: 3 }] };
  const sweep = await api.createSweep({ dataset, settings: SETTINGS, checkpoints: [named], axes });
  const build = await api.createProbeBuild({ uploads: { "v.mp4": uploads[1] }, captioner: named });
  const serving = { endpoints: [server.url], servedModel: server.model };
  return {
    usually: [
      "settings",
      "serving",
      "endpoints",
      "checkpoints",
      "evaluations",
      "entries",
      "rules",
      "marks",
      "path",
      "videos",
      "url",
    ],
    settings: [SETTINGS, BUDGET],
    serving: [serving],
    axes: [axes],
    ...Object.fromEntries(["model", "servedModel"].map((name) => [name, [server.model]])),
    ...Object.fromEntries(["checkpoint", "parent"].map((name) => [name, ["first"]])),
    ...Object.fromEntries(
      ["evaluations.id", "evaluations", "baseline", "candidate"].map((name) => [name, evaluations]),
    ),
    ...Object.fromEntries(["dataset", "datasets.id"].map((name) => [name, datasets])),
    ...Object.fromEntries(
      ["sha256", "uploads.*", "videos.*", "tables.*", "frameFolders.*", "backgrounds.*"].map((name) => [name, uploads]),
    ),
    "uploads.sha256": [sha256("a file")],
    "comparisons.id": [(await api.createComparison({ baseline: id, candidate: id })).id],
    "sweeps.id": [sweep.id],
    "probe-builds.id": [build.id],
    "webhooks.id": [(await api.createWebhook({ url: receiver.url, secretEnv: "SIGNING" })).id],
    "keys.id": [(await api.createKey({ role: "read" })).id],
    name: ["a", "b", "c", "d", "e", "f"],
    trial: [trial.id],
    hash: [/"hash":"(\w+)"/.exec(shown)[1]],
    item: files.rows.map((row) => row.id),
    condition: ["alone", "1", "2", "3", "text", "1f"],
    budgets: ["text", "1f", "2f", "2f@64x48", "1fps"],
    metric: ["pMean", "sMeta", "accuracy", "confusion"],
    events: ["evaluation.ended"],
    prompt: ["{question} {options}"],
    frameWidth: [16, 64],
    frameHeight: [16, 48],
    file: ["a file", ""],
    endpoints: [server.url],
    url: [receiver.url],
    path: [files.path, open.path],
    videos: [files.videos],
    backgrounds: [files.videos],
    passages: [files.path],
    ...Object.fromEntries(["secretEnv", "apiKeyEnv", "headerEnvs.*"].map((name) => [name, ["SIGNING"]])),
    urlEnv: ["HOOK_URL"],
  };
}

test("requests drawn from /openapi.json reach the handlers, and none gets a 5xx", async () => {
  const [files, server, receiver, unlisted] = await Promise.all([
    makeNumberedDataset({ clips: 3, questions: 1 }),
    serverForTest({ answer: () => "A" }),
    receiverForTest(),
    startBystander(),
  ]);
  server.answerCheck = (call) => passCheck(call).catch(() => ({ status: 400, body: "no such part" }));
  const root = dirname(files.path);
  const platform = await startEmbedded({
    environment: {
      FRAMEGAUGE_LOG_LEVEL: "error",
      FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("red"),
      FRAMEGAUGE_DATASET_ROOTS: `red:${root}`,
      FRAMEGAUGE_ENDPOINT_HOSTS: `red:${new URL(server.url).origin}`,
      FRAMEGAUGE_WEBHOOK_HOSTS: `red:${new URL(receiver.url).origin}`,
      FRAMEGAUGE_SECRETS: "red:SIGNING,red:HOOK_URL",
      SIGNING: SIGNING_SECRET,
      HOOK_URL: receiver.url,
    },
  });
  const clients = clientsOf(platform);
  const pool = new Pool(platform.url);
  onTestFinished(async () => {
    await Promise.all([pool.destroy(), clients.close(), unlisted.close()]);
    await platform.stop();
  });
  const api = clients.connect(adminKeyOf("red"));

  const urls = ["", `${unlisted.origin}/v1`, `${server.url}/a?b#c`, server.url.replace("//", "//user:word@")];
  const paths = [
    "",
    scratch(),
    root,
    join(root, "none"),
    join(files.path, "a"),
    join(files.videos, "v0.mp4"),
    `${root}/\0`,
    join(root, "a".repeat(300)),
  ];
  const variables = ["", "SIGNING", "HOOK_URL", "NOT_LISTED"];
  const oddPlaces = Object.fromEntries([
    ...["endpoints", "url"].map((name) => [name, urls]),
    ...["path", "videos", "backgrounds", "passages"].map((name) => [name, paths]),
    ...["secretEnv", "urlEnv", "apiKeyEnv", "headerEnvs.*"].map((name) => [name, variables]),
  ]);
  const document = await (await fetch(`${platform.url}/openapi.json`)).json();
  const drawn = requestsOf(document, await furnish(api, files, server, receiver), oddPlaces);
  // Deletions come last, or the others would soon find nothing.
  const requests = fc
    .sample(drawn, { seed: SEED, numRuns: REQUESTS })
    .toSorted((a, b) => (a.method === "DELETE") - (b.method === "DELETE"));

  const answers = await pLimit(2).map(requests, async ({ operationId, key, ...request }) => {
    const headers = {
      authorization: `Bearer ${adminKeyOf("red")}`,
      "content-type": "application/json",
      "idempotency-key": key,
    };
    const { statusCode: status, headers: sent, body } = await pool.request({ ...request, headers });
    if (sent["content-type"] === "text/event-stream") body.on("error", () => undefined).destroy();
    else await body.dump({ limit: 2 ** 30 });
    return { operationId, status, ...request };
  });

  expect(
    answers
      .filter(({ status }) => status >= 500)
      .map((answer) => JSON.stringify(answer).replace(/(.)\1{20,}/gu, "$1…")),
  ).toEqual([]);
  expect(unlisted.connections).toBe(0);
  const done = answers.filter(({ status }) => status < 300);
  const [tried, reached] = [answers, done].map((some) => new Set(some.map(({ operationId }) => operationId)));
  console.info(`${done.length} of ${answers.length} requests succeeded, on ${reached.size} of ${tried.size} routes.`);
  expect(done.length / answers.length).toBeGreaterThan(0.2);
  expect(reached.size / tried.size).toBeGreaterThan(0.7);
}, 1_800_000);
