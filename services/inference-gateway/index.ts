import { LRUCache } from "lru-cache";
import type { RequireHost } from "../../platform/config/host-rule.ts";
import type { Worker } from "../../platform/jobs/dispatcher.ts";
import { publishFault } from "../../platform/jobs/faults.ts";
import type { Peers } from "../../platform/rpc/peers.ts";
import type { Platform, Service } from "../../platform/runtime/service.ts";
import { type LauncherOptions, openCatalogue } from "./launch/catalogue.ts";
import { type LaunchTools, launchesToTend, serveCheckpoint } from "./launch/launch-job.ts";
import { checkWeights } from "./launch/weights.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import { exportRequests } from "./offline/export.ts";
import { importReplies } from "./offline/import.ts";
import { diagnoseEndpoints } from "./preflight/doctor.ts";
import { deletionEvents, withCleanup } from "./queue/deletion.ts";
import {
  enqueue,
  recordBuilt,
  recordCap,
  recordRequest,
  recordTarget,
  stopEvaluation,
  waitingEvaluations,
} from "./queue/queue.ts";
import { ResponseCache } from "./queue/response-cache.ts";
import { getUsage } from "./queue/usage.ts";
import { GatewayMetrics } from "./scheduler/metrics.ts";
import { SERVICE } from "./scheduler/progress.ts";
import { checkEndpoints, connector } from "./servers/endpoint-check.ts";
import { cacheEncodedFrames } from "./servers/frame-cache.ts";
import { HttpClient } from "./servers/http-client.ts";
import type { Secrets } from "./servers/secrets.ts";
import type { GatewayTables } from "./tables.ts";

/** A checkpoint worker that waits on a dead model costs almost nothing, so there is room for many. */
const CHECKPOINTS_AT_ONCE = 256;
const RECHECKS_REMEMBERED = 10_000;

export interface GatewayOptions {
  secrets: Secrets;
  requireHost: RequireHost;
  launchers: LauncherOptions;
}

/** A durable queue of model calls, which gets each one answered once. */
export function createInferenceGateway(
  platform: Platform,
  { secrets, requireHost, launchers }: GatewayOptions,
): Service {
  const { blobs, worksOn, log, stopping } = platform;
  const store = platform.store<GatewayTables>();
  const http = new HttpClient();
  const connect = connector(http, secrets, requireHost);
  const catalogue = openCatalogue(launchers, http);
  const replies = new ResponseCache(store);
  const frames = cacheEncodedFrames(blobs);
  const metrics = new GatewayMetrics(platform.metrics, store);

  const methods: Peers["inference-gateway"] = {
    checkEndpoints: (request, caller) =>
      request.weights
        ? checkWeights(catalogue, caller.team, request, request.weights)
        : checkEndpoints(connect, request, caller),
    diagnoseEndpoints: (request, caller) => diagnoseEndpoints(connect, request, caller),
    exportRequests: ({ id }, { team }) => exportRequests({ store, replies, frames }, team, id),
    importReplies: (request, { team }) => importReplies({ store, replies }, team, request),
    getUsage: ({ id }, { team }) => getUsage(store.db, team, id),
    discardReplies: async ({ checkpointId }, { team }) => ({ replies: await replies.discard(team, checkpointId) }),
  };

  return {
    migrations: MIGRATIONS,
    needsBlobs: true,
    events: {
      ...deletionEvents(store),
      "calls.requested": (event) => enqueue(store, event),
      "checkpoint.moved": ({ target }) => recordTarget(store.db, target),
      "evaluation.stopped": ({ evaluation }) => store.transaction((db) => stopEvaluation(db, evaluation)),
      "evaluation.scored": ({ evaluation }) => store.transaction((db) => stopEvaluation(db, evaluation)),
      "errands.ended": ({ evaluation }) => store.transaction((db) => stopEvaluation(db, evaluation)),
      "evaluation.requested": (event) => recordRequest(store, event),
      "evaluation.built": (event) => recordBuilt(store, event),
      "evaluation.capped": ({ evaluation, cap }) => store.transaction((db) => recordCap(db, evaluation, cap)),
    },
    workers: [
      checkpointWorker({
        store,
        connect,
        replies,
        metrics,
        worksOn,
        log,
        catalogue,
        stopping,
        frames,
        // Without the address of the context-builder, the trial fails.
        restoreFrames: async (lost, caller) =>
          "context-builder" in platform.peers ? platform.peers["context-builder"].restoreFrames(lost, caller) : {},
        rechecked: new LRUCache({ max: RECHECKS_REMEMBERED }),
      }),
    ].map((worker) => withCleanup(store, worker)),
    offer: ({ internal, admitServices }) => internal.add("InferenceGatewayService", methods, admitServices),
    close: () => http.close(),
  };
}

function checkpointWorker(tools: LaunchTools): Worker {
  const { store, worksOn } = tools;
  return {
    name: "lane",
    capacity: CHECKPOINTS_AT_ONCE,
    async pending() {
      const waiting = (await waitingEvaluations(store.db)).filter(({ id }) => worksOn(id));
      return [...new Set([...(await launchesToTend(tools)), ...waiting.map(({ checkpoint }) => checkpoint)])];
    },
    run: (job) => serveCheckpoint(tools, job),
    onFault: (checkpoint, error, fatal) =>
      store.transaction(async (db, publish) => {
        const waiting = (await waitingEvaluations(db, checkpoint)).filter(({ id }) => worksOn(id));
        for (const evaluation of waiting) publishFault(publish, SERVICE, evaluation, error, fatal);
      }),
  };
}
