// What the operator allows, and the limits. Every server and folder here is the test's own.
import { once } from "node:events";
import { cpSync, mkdirSync, renameSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import http from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { request } from "undici";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { range } from "../../../../core/base/collections.ts";
import { sha256 } from "../../../../core/base/digest.ts";
import { GIBIBYTE, MAX_NESTING, MAX_TABLE_BYTES, MEBIBYTE } from "../../../../core/base/limits.ts";
import { startBystander } from "../../../support/bystander.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { startModelServer } from "../../../support/stand-ins/model-server.ts";
import { SIGNING_SECRET } from "../../../support/stand-ins/webhook-receiver.ts";
import { adminKeyOf, bootstrapKeys, chunksOf, clientsOf, outcomeOf, PROTOCOLS } from "../../../support/teams.ts";
import { until } from "../../../support/until.ts";

const TEAMS = range(24).map((number) => `team-${number}`);
const root = scratch();
let platform;
let clients;
let files;
let server;
let silent;
let unlisted;
let redirecting;

beforeAll(async () => {
  [files, server, silent, unlisted] = await Promise.all([
    makeNumberedDataset({ clips: 3, questions: 1 }),
    startModelServer(),
    startModelServer({ answer: () => undefined }),
    startBystander(),
  ]);
  redirecting = await startBystander(unlisted.origin);
  const [own, silents] = [server, silent].map(({ url }) => new URL(url).origin);
  platform = await startEmbedded({
    environment: {
      FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys(...TEAMS),
      FRAMEGAUGE_DATASET_ROOTS: `*:${root}`,
      FRAMEGAUGE_ENDPOINT_HOSTS: `*:${own},*:${silents},*:${redirecting.origin},another:${unlisted.origin}`,
      FRAMEGAUGE_WEBHOOK_HOSTS: `*:${redirecting.origin}`,
      FRAMEGAUGE_SECRETS: `*:SIGNING,*:HOOK_URL,*:MODEL_KEY@${own}`,
      FRAMEGAUGE_MAX_REQUESTS_PER_SECOND: "3",
      FRAMEGAUGE_MAX_OPEN_STREAMS: "2",
      FRAMEGAUGE_MAX_RUNNING_EVALUATIONS: "1",
      FRAMEGAUGE_MAX_UPLOAD_GIB: String(1000 / GIBIBYTE),
      FRAMEGAUGE_MAX_TEAM_UPLOADS_GIB: String(2500 / GIBIBYTE),
      SIGNING: SIGNING_SECRET,
      HOOK_URL: `${unlisted.origin}/hook`,
      MODEL_KEY: "a-model-key",
    },
  });
  clients = clientsOf(platform);
});
afterAll(async () => {
  await Promise.all([clients, server, silent, unlisted, redirecting].map(({ close }) => close()));
  await platform.stop();
});

/** A team that has used nothing yet. `api` waits out a limit, and `send` shows it. */
function newTeam() {
  const key = adminKeyOf(TEAMS.pop());
  const send = async (path, { body, headers, method = body ? "POST" : "GET" } = {}) => {
    const response = await request(`${platform.url}/v1/${path}`, {
      method,
      body: typeof body === "object" ? JSON.stringify(body) : body,
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json", ...headers },
    });
    return { retryAfter: response.headers["retry-after"], ...(await response.body.json()) };
  };
  return { api: clients.connect(key), grpc: clients.connect(key, "gRPC"), key, send };
}

function copyWithinRoot(name) {
  cpSync(dirname(files.path), join(root, name), { recursive: true });
  return { path: join(root, name, "numbered.jsonl"), videos: join(root, name, "videos") };
}

const problemsOf = async (call) => JSON.stringify(await outcomeOf(call));

describe("hosts", () => {
  test("an endpoint that is listed for another team gets no request, however it is spelt or reached", async () => {
    const { api } = newTeam();
    const { port } = unlisted;
    const check = (...endpoints) => problemsOf(api.checkEndpoints({ model: server.model, serving: { endpoints } }));
    const listed = new URL(server.url).host;
    for (const host of [
      `127.0.0.1:${port}`,
      `0x7f.1:0${port}`,
      `127.0.0.1:${port}#@${listed}`,
      `127.0.0.1:${port}\\@${listed}`,
    ]) {
      expect(await check(server.url, `http://${host}/v1`), host).toContain("FRAMEGAUGE_ENDPOINT_HOSTS");
    }
    expect(await check(`${redirecting.origin}/v1`)).toContain("307");

    const serving = { endpoints: [`${unlisted.origin}/v1`] };
    expect(await outcomeOf(api.diagnoseEndpoints({ model: "m", serving }))).toMatchObject({
      reason: "HOST_NOT_ALLOWED",
    });
    const { id: dataset } = await api.createDataset(copyWithinRoot("hosts"));
    expect(await problemsOf(startEvaluation(api, { dataset, server, serving }))).toContain("FRAMEGAUGE_ENDPOINT_HOSTS");
    expect(unlisted.connections).toBe(0);
  });

  test("a secret goes to its own host alone", async () => {
    const { api } = newTeam();
    const diagnose = ({ url, model }) =>
      api.diagnoseEndpoints({ model, serving: { endpoints: [url], apiKeyEnv: "MODEL_KEY" }, settings: SMALL });
    expect(await problemsOf(diagnose(silent))).toContain("only with other hosts");
    expect(silent.checks).toEqual([]);
    await diagnose(server);
    expect(server.checks.at(-1).headers.authorization).toBe("Bearer a-model-key");
  });

  test("a webhook has hosts of its own, and a refusal keeps a secret URL secret", async () => {
    const { api } = newTeam();
    const create = (place) => problemsOf(api.createWebhook({ ...place, secretEnv: "SIGNING" }));
    expect(await create({ url: server.url })).toContain("FRAMEGAUGE_WEBHOOK_HOSTS");
    expect(await create({ urlEnv: "HOOK_URL" })).toContain("the host in HOOK_URL");
    expect(await create({ urlEnv: "HOOK_URL" })).not.toContain("127.0.0.1");

    const { id } = await api.createWebhook({ url: redirecting.origin, secretEnv: "SIGNING" });
    await evaluate(api, { dataset: (await api.createDataset(copyWithinRoot("hooks"))).id, server });
    const attempt = await until(async () => (await api.listWebhookDeliveries({ id })).deliveries[0]?.attempts[0]);
    expect([attempt.status, unlisted.connections]).toEqual([307, 0]);
  });
});

describe("folders", () => {
  test("a link that is swapped in after registration is not followed, even to the same content", async () => {
    const { api } = newTeam();
    const paths = copyWithinRoot("swapped");
    const { id: dataset } = await api.createDataset(paths);
    renameSync(paths.videos, `${paths.videos}-before`);
    symlinkSync(files.videos, paths.videos);
    const asked = server.calls.length;
    const { id } = await ended(api, await startEvaluation(api, { dataset, server }));
    expect(JSON.stringify(await api.listTrials({ id }))).toContain("FRAMEGAUGE_DATASET_ROOTS");
    expect(server.calls).toHaveLength(asked);
  });

  test("backgrounds, passages and the tables of a folder must lie within the team's folders too", async () => {
    const { api } = newTeam();
    const paths = copyWithinRoot("context");
    const links = join(root, "links");
    mkdirSync(links);
    symlinkSync(join(files.videos, "v0.mp4"), join(links, "out.mp4"));
    symlinkSync(files.path, join(links, "out.json"));
    for (const named of [
      { backgrounds: files.videos },
      { backgrounds: links },
      { passages: join(links, "out.json") },
      { passages: `${root}/${"../".repeat(9)}${files.path}` },
      { path: links },
    ]) {
      const { problems } = await api.checkDataset({ ...paths, ...named });
      expect(problems, JSON.stringify(named)).toMatchObject([{ message: expect.stringContaining("DATASET_ROOTS") }]);
    }
  });

  test("a table that is too large is refused unread", async () => {
    const path = join(root, "huge.csv");
    writeFileSync(path, "");
    truncateSync(path, MAX_TABLE_BYTES + 1);
    expect(await problemsOf(newTeam().api.createDataset({ path, videos: root }))).toContain("at most 256 MiB");
  });
});

describe("limits", () => {
  test("requests", async () => {
    const { api, grpc, send } = newTeam();
    const refusalAmong = (call) =>
      until(async () => (await Promise.all(range(10).map(call))).find(({ reason }) => reason));
    expect(await refusalAmong(() => send("identity"))).toMatchObject({
      status: 429,
      reason: "TOO_MANY_REQUESTS",
      retryAfter: "1",
    });
    expect(await refusalAmong(() => grpc.getIdentity({}).catch((error) => error))).toMatchObject({
      code: "too-many",
      retryAfterSeconds: 1,
    });
    expect(await newTeam().send("identity")).toMatchObject({ role: "admin" });
    expect(await Promise.all(range(4).map(() => api.getIdentity({})))).toHaveLength(4);
  });

  test("running evaluations, and open streams", async () => {
    const { api, grpc, send } = newTeam();
    const { id: dataset } = await api.createDataset(copyWithinRoot("queue"));
    const { id, model, checkpoint } = await startEvaluation(api, { dataset, server: silent });
    const another = { model, checkpoint, dataset, settings: SMALL };
    const full = { reason: "TOO_MANY_EVALUATIONS" };
    expect(await send("evaluations", { body: another })).toMatchObject({ ...full, status: 429, retryAfter: "30" });
    expect(await outcomeOf(grpc.createSweep({ dataset, checkpoints: [{ model, checkpoint }] }))).toMatchObject(full);
    expect(await outcomeOf(grpc.rerunEvaluation({ id }))).toMatchObject(full);
    await api.setSuite({ model, entries: [{ name: "entry", dataset, settings: SMALL }] });
    const posted = { model, name: "next", serving: { endpoints: [silent.url] } };
    expect(await outcomeOf(grpc.createCheckpoint(posted))).toMatchObject(full);
    await grpc.createCheckpoint({ ...posted, skipSuite: true });

    const watches = [api, grpc].map((client) => client.watchEvaluation({ id })[Symbol.asyncIterator]());
    for (const watch of watches) await watch.next();
    expect(await send(`evaluations/${id}/events`)).toMatchObject({ status: 429, reason: "TOO_MANY_STREAMS" });
    expect(await outcomeOf(grpc.uploadFile(chunksOf("a")))).toMatchObject({ reason: "TOO_MANY_STREAMS" });
    for (const watch of watches) await watch.return();

    await api.cancelEvaluation({ id });
    await ended(api, { id });
    const next = await api.createEvaluation(another);
    await api.cancelEvaluation({ id: next.id });
  });

  test.each(PROTOCOLS)("a file's size and a team's total, over %s", async (protocol) => {
    const api = clients.connect(newTeam().key, protocol);
    const upload = async (letter, bytes) => (await outcomeOf(api.uploadFile(chunksOf(letter.repeat(bytes))))).reason;
    expect(await upload("a", 1001)).toBe("UPLOAD_TOO_LARGE");
    for (const letter of "aab") expect(await upload(letter, 1000)).toBeUndefined();
    const rivals = await Promise.all([upload("c", 500), upload("d", 500)]);
    expect(rivals.toSorted()).toEqual(["UPLOAD_QUOTA_EXCEEDED", undefined]);
    expect(await upload("a", 1000)).toBeUndefined();
    const digests = [..."cd"].map((letter) => sha256(letter.repeat(500)));
    expect((await api.findMissingUploads({ sha256: digests })).sha256).toHaveLength(1);

    async function* neverEnding() {
      yield { sha256: sha256("e"), bytes: 2 ** 40, data: Buffer.from("e") };
      yield { sha256: sha256("e"), data: Buffer.from("e") };
      await new Promise(() => undefined);
    }
    expect(await outcomeOf(api.uploadFile(neverEnding()))).toMatchObject({
      code: "too-large",
      reason: "UPLOAD_TOO_LARGE",
    });
  });

  test("a request's size and nesting", async () => {
    const { grpc, key, send } = newTeam();
    const nested = (depth) => `{"dataset":"d","settings":{"extraBody":{"a":${"[".repeat(depth)}${"]".repeat(depth)}}}}`;
    for (const depth of [MAX_NESTING, 100_000]) {
      expect(await send("evaluations/estimate", { body: nested(depth) })).toMatchObject({ reason: "NESTING_TOO_DEEP" });
    }
    const headers = {
      authorization: `Bearer ${key}`,
      "content-type": "application/json",
      "content-length": 17 * MEBIBYTE,
    };
    const unsent = http.request(`${platform.url}/v1/models`, { method: "POST", headers }).on("error", () => undefined);
    unsent.flushHeaders();
    const [response] = await once(unsent, "response");
    expect(await json(response)).toMatchObject({ status: 413, detail: "A request may have 16 MiB." });
    unsent.destroy();
    const name = "a".repeat(16 * MEBIBYTE);
    await expect(grpc.createModel({ name })).rejects.toThrow("RESOURCE_EXHAUSTED: Received message larger than max");
  });
});

test("metrics without a token are not for a rebound name", async () => {
  const status = async (headers) => (await request(`${platform.url}/metrics`, { method: "HEAD", headers })).statusCode;
  expect([await status({}), await status({ host: "rebound.example" })]).toEqual([200, 403]);
});
