import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connectApi } from "../../client/rest.ts";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { startPlatform } from "../../server/platform.ts";
import { scratch } from "./scratch.ts";
import { until } from "./until.ts";

/** While one copy of the module lives, V8 gives each new database the code that it has compiled for those before. */
export const POSTGRES = new WebAssembly.Module(
  readFileSync(join(PACKAGE_ROOT, "node_modules/@electric-sql/pglite/dist/pglite.wasm")),
);

/** With keys, teams have no hosts until some are listed. */
const LOOPBACK_HOSTS = {
  FRAMEGAUGE_ENDPOINT_HOSTS: "*:http://127.0.0.1:*",
  FRAMEGAUGE_WEBHOOK_HOSTS: "*:http://127.0.0.1:*",
};

const SHORT_WAITS = { pollMs: 1000, watchMs: 40, publishMs: 50, retry: { firstMs: 20, longestMs: 1000 } };

/** The embedded platform in this process, with a client of its REST API. Starting one takes a second or two. */
export async function startEmbedded({ dataDir = scratch(), environment = {} } = {}) {
  const hosts = environment.FRAMEGAUGE_BOOTSTRAP_KEYS && LOOPBACK_HOSTS;
  const platform = await startPlatform({
    dataDir,
    timing: SHORT_WAITS,
    environment: { FRAMEGAUGE_LOG_LEVEL: "silent", ...hosts, ...environment },
  });
  const { api, close } = connectApi(platform.url, new AbortController().signal);
  return { ...platform, dataDir, api, stop: () => close().then(platform.stop) };
}

/** Small frames and few of them, for tests that are not about the paper's defaults. */
export const SMALL = { positions: 3, framesPerClip: 2, frameWidth: 64, frameHeight: 48 };

let checkpoints = 0;

/** Posts a checkpoint, by default a new one, and starts its evaluation. */
export async function startEvaluation(api, { dataset, server, settings = SMALL, serving = {}, spendingCap, ...names }) {
  const { model = server.model, checkpoint = `checkpoint-${++checkpoints}`, step } = names;
  const served = { endpoints: [server.url], servedModel: server.model, ...serving };
  await api.createCheckpoint({ model, name: checkpoint, step, serving: served });
  return api.createEvaluation({ model, checkpoint, dataset, settings, spendingCap });
}

export async function ended(api, { id }) {
  let latest;
  for await (latest of api.watchEvaluation({ id }));
  return latest;
}

export async function evaluate(api, options) {
  const evaluation = await ended(api, await startEvaluation(api, options));
  return { evaluation, report: await api.getReport({ id: evaluation.id }) };
}

/** Returns the id of an offline evaluation, once its calls can be exported. */
export async function startOffline(api, options) {
  const serving = { endpoints: [], offline: true };
  const { id } = await startEvaluation(api, { server: { model: "offline" }, serving, ...options });
  await until(() =>
    api.importReplies({ id }).catch((error) => error.reason !== "REQUESTS_NOT_READY" && Promise.reject(error)),
  );
  return id;
}
