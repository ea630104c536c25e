// Every method of the route table, on both protocols. A method without an entry in REQUESTS fails.
import { ChannelCredentials } from "@grpc/grpc-js";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sha256 } from "../../../../core/base/digest.ts";
import { PEERS } from "../../../../platform/config/service-names.ts";
import { connectRpc } from "../../../../platform/rpc/client.ts";
import { serviceDefinition } from "../../../../platform/rpc/contract.ts";
import { operations, ROLES } from "../../../../protos/routes.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { makeOpenEnded } from "../../../support/data/open-ended.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation, startOffline } from "../../../support/platform.ts";
import { startModelServer } from "../../../support/stand-ins/model-server.ts";
import { buildsFor } from "../../../support/stand-ins/probe-models.ts";
import { adminKeyOf, bootstrapKeys, chunksOf, clientsOf, outcomeOf, PROTOCOLS } from "../../../support/teams.ts";

const INTERNAL_TOKEN = sha256("internal");

let platform;
let server;
let silent;
let clients;
let files;
let redKeys;
/** What the red team has, and names of the same kinds that no team has. */
let red;
const unknown = {
  dataset: "ds-0123456789abcdef",
  model: "nobodys-model",
  checkpoint: "nobodys-checkpoint",
  evaluation: "ev-0123456789abcdef",
  budgeted: "ev-00112233aabbccdd",
  explainable: "ev-00000000000000bb",
  offline: "ev-00000000000000cc",
  rival: "ev-00000000000000aa",
  stopped: "ev-fedcba9876543210",
  openEnded: "ev-0011223344556677",
  trial: "nobodys-trial",
  frame: sha256("no frame"),
  comparison: "cmp-0123456789abcdef",
  key: "key-0123456789abcdef",
  upload: sha256("no upload"),
  sweep: "sw-0123456789abcdef",
  build: "pb-0123456789abcdef",
  runningBuild: "pb-fedcba9876543210",
  candidate: "q-0123456789ab",
  sheet: sha256("no sheet"),
  footage: sha256("no footage"),
  crew: "nobodys-crew",
  webhook: "wh-0123456789abcdef",
};

const serving = () => ({ endpoints: [server.url], servedModel: server.model });
const REQUESTS = {
  findMissingUploads: ({ upload }) => ({ sha256: [upload] }),
  uploadFile: () => chunksOf("anyone's file"),
  createDataset: () => ({ path: files.path, videos: files.videos }),
  checkDataset: () => ({ path: files.path, videos: files.videos }),
  getDataset: ({ dataset }) => ({ id: dataset }),
  listDatasets: () => ({}),
  createProbeBuild: ({ crew, footage }) => ({
    uploads: { "v.mp4": footage },
    captioner: { model: crew, checkpoint: "1" },
  }),
  getProbeBuild: ({ build }) => ({ id: build }),
  listProbeBuilds: () => ({}),
  cancelProbeBuild: ({ runningBuild }) => ({ id: runningBuild }),
  listProbeDrops: ({ build }) => ({ id: build }),
  listProbeCandidates: ({ build }) => ({ id: build }),
  reviewProbeCandidate: ({ build, candidate }) => ({ id: build, candidate, decision: "accept" }),
  exportProbeSheet: ({ build }) => ({ id: build }),
  importProbeSheet: ({ build, sheet }) => ({ id: build, sha256: sheet }),
  exportProbeDataset: ({ build }) => ({ id: build }),
  createProbeDataset: ({ build }) => ({ id: build }),
  createModel: () => ({ name: "anyones-model" }),
  getModel: ({ model }) => ({ model }),
  listModels: () => ({}),
  setSuite: () => ({ model: "anyones-model" }),
  getSuite: ({ model }) => ({ model }),
  getVerdict: ({ model, checkpoint }) => ({ model, checkpoint }),
  watchVerdict: ({ model, checkpoint }) => ({ model, checkpoint }),
  createCheckpoint: () => ({ model: "anyones-model", name: "anyones-checkpoint", serving: serving() }),
  getCheckpoint: ({ model, checkpoint }) => ({ model, checkpoint }),
  listCheckpoints: ({ model }) => ({ model }),
  discardReplies: ({ model, checkpoint }) => ({ model, checkpoint }),
  checkEndpoints: () => ({ model: "anyones-model", serving: serving() }),
  diagnoseEndpoints: () => ({ model: "anyones-model", serving: serving(), settings: SMALL }),
  estimateEvaluation: ({ dataset }) => ({ dataset, settings: SMALL }),
  createEvaluation: ({ model, checkpoint, dataset }) => ({ model, checkpoint, dataset, settings: SMALL }),
  getEvaluation: ({ evaluation }) => ({ id: evaluation }),
  listEvaluations: ({ model }) => ({ model }),
  watchEvaluation: ({ evaluation }) => ({ id: evaluation }),
  cancelEvaluation: ({ stopped }) => ({ id: stopped }),
  retryEvaluation: ({ stopped }) => ({ id: stopped }),
  rescoreEvaluation: ({ openEnded }) => ({ id: openEnded, metric: "token-f1" }),
  setSpendingCap: ({ evaluation }) => ({ id: evaluation }),
  getUsage: ({ evaluation }) => ({ id: evaluation }),
  getValidation: ({ budgeted }) => ({ id: budgeted }),
  getReport: ({ evaluation }) => ({ id: evaluation }),
  renderReport: ({ evaluation }) => ({ id: evaluation }),
  exportResults: ({ evaluation }) => ({ id: evaluation }),
  exportSubset: ({ budgeted }) => ({ id: budgeted }),
  exportLabels: ({ budgeted }) => ({ id: budgeted }),
  matchEvaluations: ({ budgeted, rival }) => ({ evaluations: [budgeted, rival] }),
  listTrials: ({ evaluation }) => ({ id: evaluation }),
  getGrid: ({ evaluation }) => ({ id: evaluation }),
  getTrial: ({ evaluation, trial }) => ({ id: evaluation, trial }),
  getFrame: ({ frame }) => ({ hash: frame }),
  getAudit: ({ budgeted }) => ({ id: budgeted }),
  renderAudit: ({ budgeted }) => ({ id: budgeted }),
  exportCases: ({ budgeted }) => ({ id: budgeted }),
  getContactSheet: ({ evaluation, trial }) => ({ id: evaluation, trial }),
  explainEvaluation: ({ explainable }) => ({ id: explainable, lengths: [2], skipPreflight: true }),
  estimateExplanation: ({ explainable }) => ({ id: explainable, lengths: [2] }),
  exportRequests: ({ offline }) => ({ id: offline }),
  importReplies: ({ offline }) => ({ id: offline }),
  rerunEvaluation: ({ budgeted }) => ({ id: budgeted, sampleItems: 1, skipPreflight: true }),
  createComparison: ({ evaluation }) => ({ baseline: evaluation, candidate: evaluation }),
  getComparison: ({ comparison }) => ({ id: comparison }),
  listComparisons: ({ evaluation }) => ({ candidate: evaluation }),
  getHistory: ({ model }) => ({ model }),
  estimateSweep: (names) => REQUESTS.createSweep(names),
  createSweep: ({ model, checkpoint, dataset }) => ({
    dataset,
    settings: { ...SMALL, limitClips: 1 },
    checkpoints: [{ model, checkpoint }],
    axes: { lengths: [{ positions: 2 }, { positions: 3 }] },
    skipPreflight: true,
  }),
  getSweep: ({ sweep }) => ({ id: sweep }),
  listSweeps: () => ({}),
  cancelSweep: ({ sweep }) => ({ id: sweep }),
  getSweepReport: ({ sweep }) => ({ id: sweep }),
  renderSweepReport: ({ sweep }) => ({ id: sweep }),
  getLeaderboard: () => ({}),
  deleteEvaluation: ({ evaluation }) => ({ id: evaluation }),
  deleteSweep: ({ sweep }) => ({ id: sweep }),
  deleteCheckpoint: ({ model, checkpoint }) => ({ model, checkpoint, cascade: true }),
  deleteModel: ({ model }) => ({ model, cascade: true }),
  deleteDataset: ({ dataset }) => ({ id: dataset, cascade: true }),
  deleteProbeBuild: ({ build }) => ({ id: build }),
  collectStorage: () => ({ unusedDays: 0 }),
  createWebhook: () => ({ url: server.url, secretEnv: "SIGNING", model: "anyones-model" }),
  listWebhooks: () => ({}),
  testWebhook: ({ webhook }) => ({ id: webhook }),
  deleteWebhook: ({ webhook }) => ({ id: webhook }),
  listWebhookDeliveries: ({ webhook }) => ({ id: webhook }),
  getIdentity: () => ({}),
  createKey: () => ({ role: "read" }),
  listKeys: () => ({}),
  revokeKey: ({ key }) => ({ id: key }),
};

beforeAll(async () => {
  [files, server, silent] = await Promise.all([
    makeNumberedDataset({ clips: 3, questions: 1 }),
    startModelServer(),
    startModelServer({ answer: () => undefined }),
  ]);
  platform = await startEmbedded({
    environment: {
      FRAMEGAUGE_MAX_BAD_KEYS_PER_SECOND: "1000",
      FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("red", "blue"),
      FRAMEGAUGE_DATASET_ROOTS: `red:${files.videos}/../..`,
      FRAMEGAUGE_INTERNAL_TOKEN: INTERNAL_TOKEN,
      FRAMEGAUGE_SECRETS: "red:SIGNING",
      SIGNING: `whsec_${sha256("signing")}`,
    },
  });
  clients = clientsOf(platform);
  const api = clients.connect(adminKeyOf("red"));
  const names = { model: "reds-model", checkpoint: "reds-checkpoint" };
  const { id: dataset } = await api.createDataset(REQUESTS.createDataset());
  await api.setSuite({ model: names.model, entries: [{ name: "entry", dataset, settings: SMALL }] });
  const { evaluation } = await evaluate(api, { dataset, server, ...names });
  const [trial] = (await api.listTrials({ id: evaluation.id })).trials;
  const { manifest } = await api.getTrial({ id: evaluation.id, trial: trial.id });
  const settings = { protocol: "budget", budgets: ["text", "1f"] };
  const budgeted = async () => (await evaluate(api, { dataset, server, settings })).evaluation.id;
  const open = await api.createDataset(await makeOpenEnded(files));
  const { path, videos } = await makeNumberedDataset({ clips: 10, questions: 3 });
  const larger = await api.createDataset({ name: "larger", path, videos });
  red = {
    ...names,
    ...(await buildsFor(api, silent)),
    dataset,
    evaluation: evaluation.id,
    budgeted: await budgeted(),
    rival: await budgeted(),
    offline: await startOffline(api, { dataset }),
    explainable: (await evaluate(api, { dataset: larger.id, server, settings: { ...SMALL, positions: 2 } })).evaluation
      .id,
    stopped: (await startEvaluation(api, { dataset, server: silent })).id,
    openEnded: (await startEvaluation(api, { dataset: open.id, server: silent })).id,
    trial: trial.id,
    frame: /"hash":"(\w+)"/.exec(JSON.stringify(manifest))[1],
    upload: (await api.uploadFile(chunksOf("red's file"))).sha256,
    comparison: (await api.createComparison({ baseline: evaluation.id, candidate: evaluation.id })).id,
    sweep: (await api.createSweep(REQUESTS.createSweep({ ...names, dataset }))).id,
    webhook: (await api.createWebhook(REQUESTS.createWebhook())).id,
    key: (await api.createKey({ role: "read" })).id,
  };
  const secrets = await Promise.all(ROLES.map(async (role) => [role, (await api.createKey({ role })).secret]));
  redKeys = Object.fromEntries(secrets);
});
afterAll(async () => {
  await Promise.all([clients.close(), server.close(), silent.close()]);
  await platform.stop();
});

/** Things of the red team that a test may delete. */
async function spares(api, method) {
  if (method === "deleteProbeBuild") {
    const { id } = await api.createProbeBuild({ ...REQUESTS.createProbeBuild(red), name: "spare" });
    // It may have ended by itself.
    await outcomeOf(api.cancelProbeBuild({ id }));
    return { build: id };
  }
  if (method === "deleteWebhook") return { webhook: (await api.createWebhook(REQUESTS.createWebhook())).id };
  const names = { model: "spare-model", checkpoint: "spare-checkpoint" };
  const { id: dataset } = await api.createDataset({ ...REQUESTS.createDataset(), name: method });
  await api.createCheckpoint({ model: names.model, name: names.checkpoint, serving: serving() });
  if (method === "deleteEvaluation") {
    return { evaluation: (await evaluate(api, { dataset, server, ...names })).evaluation.id };
  }
  if (method !== "deleteSweep") return { ...names, dataset };
  const { id } = await api.createSweep(REQUESTS.createSweep({ ...names, dataset }));
  return { sweep: (await api.cancelSweep({ id })).id };
}

/** An outcome without what must differ between two calls: the names that were asked for, and what is newly minted. */
function masked(outcome, request, names) {
  let text = JSON.stringify(outcome);
  const asked = Object.entries(names).filter(([, name]) => JSON.stringify(request).includes(name));
  for (const [kind, name] of asked) text = text.replaceAll(name, `<${kind}>`);
  return text;
}

describe.each(PROTOCOLS)("%s", (protocol) => {
  test.each(operations())("$method needs the $role role, and shows no other team's data", async ({ method, role }) => {
    const call = (key, names) => outcomeOf(clients.connect(key, protocol)[method](REQUESTS[method](names)));

    expect(await call(undefined, red)).toMatchObject({ code: "unauthenticated", reason: "KEY_MISSING" });
    expect(await call(sha256("no key"), red)).toMatchObject({ code: "unauthenticated", reason: "KEY_INVALID" });
    for (const lower of ROLES.slice(0, ROLES.indexOf(role))) {
      expect(await call(redKeys[lower], red)).toMatchObject({ code: "forbidden", reason: "ROLE_TOO_LOW" });
    }

    const blueSees = async (names) => masked(await call(adminKeyOf("blue"), names), REQUESTS[method](names), names);
    const foreign = await blueSees(red);
    for (const name of Object.values(red)) expect(foreign).not.toContain(name);
    const minted = /key-\w+|fg_\w+|\d{4}-\d\d-\d\dT[\d:.]+Z/g;
    expect(foreign.replace(minted, "")).toBe((await blueSees(unknown)).replace(minted, ""));

    if (method === "retryEvaluation") await ended(clients.connect(redKeys.read), { id: red.stopped });
    if (method === "discardReplies") {
      const api = clients.connect(redKeys.write);
      for (const running of (await api.listEvaluations({ checkpoint: red.checkpoint })).evaluations)
        await ended(api, running);
    }
    const isDeletion = method.startsWith("delete");
    const own = await call(redKeys[role], isDeletion ? await spares(clients.connect(redKeys.write), method) : red);
    expect(own).toEqual({ response: expect.anything() });
    expect(own.response.problems ?? []).toEqual([]);
  });
});

test("only a call that changes nothing and reaches no other server is open to the read role", () => {
  const posts = operations().filter(({ verb, role }) => verb !== "GET" && role === "read");
  expect(posts.map(({ method }) => method)).toEqual([
    "estimateEvaluation",
    "matchEvaluations",
    "estimateExplanation",
    "estimateSweep",
  ]);
  const ofKeys = operations().filter(({ path }) => path.startsWith("/v1/keys"));
  expect(ofKeys.map(({ role }) => role)).toEqual(["admin", "admin", "admin"]);
});

test("OpenAPI names each route's role", async () => {
  const { paths } = await (await fetch(`${platform.url}/openapi.json`)).json();
  for (const { path, verb, role } of operations()) {
    expect(paths[path][verb.toLowerCase()].security).toEqual([{ apiKey: [role] }]);
  }
});

test.each(Object.values(PEERS))("every method of %s needs the internal token", async (service) => {
  const caller = { team: "red", signal: new AbortController().signal };
  const credentials = ChannelCredentials.createInsecure();
  for (const token of [undefined, adminKeyOf("red"), INTERNAL_TOKEN]) {
    const { methods, close } = connectRpc(service, { service, address: platform.internalAddress, credentials, token });
    for (const [method, { requestStream }] of Object.entries(serviceDefinition(service))) {
      const { reason } = await outcomeOf(methods[method](requestStream ? [{}] : {}, caller));
      expect(reason === "INTERNAL_TOKEN_INVALID", method).toBe(token !== INTERNAL_TOKEN);
    }
    close();
  }
});

test("a page token works for its own team alone, and hides the count of other teams' rows", async () => {
  const [own, other] = [redKeys.admin, adminKeyOf("blue")].map((key) => clients.connect(key));
  const { keys } = await own.listKeys({});
  const { nextPageToken: pageToken } = await own.listKeys({ pageSize: 2 });
  expect(await own.listKeys({ pageToken })).toEqual({ keys: keys.slice(2) });
  expect(await outcomeOf(other.listKeys({ pageToken }))).toMatchObject({ reason: "PAGE_TOKEN_INVALID" });
  const inTheClear = Buffer.from("after:3").toString("base64url");
  expect(await outcomeOf(own.listKeys({ pageToken: inTheClear }))).toMatchObject({ reason: "PAGE_TOKEN_INVALID" });
});
