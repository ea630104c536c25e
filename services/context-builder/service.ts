import { availableParallelism } from "node:os";
import { notFound } from "../../core/errors.ts";
import { estimatePlan } from "../../core/estimate.ts";
import { planPosition } from "../../core/position/plan.ts";
import { resolveSettings } from "../../core/settings.ts";
import { frameKey } from "../../platform/blobs/blobs.ts";
import { fileChunks } from "../../platform/rpc/files.ts";
import type { Peers, Platform, Service } from "../../platform/service.ts";
import { findManifest } from "./batches.ts";
import { buildWorker } from "./build.ts";
import { recordRequest, recordStop } from "./builds.ts";
import { getDataset, listDatasets, loadDataset } from "./datasets.ts";
import { createFrameStore } from "./media/frame-store.ts";
import { checkDataset } from "./registration.ts";
import { type BuilderTables, MIGRATIONS } from "./tables.ts";

/** Turns videos into frames, and items into trials. */
export function createContextBuilder(platform: Platform): Service {
  const { blobs } = platform;
  const store = platform.store<BuilderTables>();
  const decoders = availableParallelism();
  const frames = createFrameStore({ blobs, concurrency: decoders });

  const methods: Peers["context-builder"] = {
    checkDataset: (request, caller) => checkDataset(store, request, caller),
    getDataset: ({ id }, { team }) => getDataset(store, team, id),
    listDatasets: (request, { team }) => listDatasets(store, team, request),
    async estimateEvaluation(request, { team }) {
      const settings = resolveSettings(request.settings);
      const { items } = await loadDataset(store, team, request.dataset);
      return estimatePlan(planPosition(items, settings), settings);
    },
    getManifest: async (request, { team }) => ({ manifest: await findManifest(store, team, request) }),
    async *getFrame({ hash }, { team }) {
      const jpeg = /^[0-9a-f]{64}$/.test(hash) ? await blobs.get(frameKey(team, hash)) : undefined;
      if (!jpeg) throw notFound("frame", hash);
      yield* fileChunks("image/jpeg", jpeg);
    },
  };

  return {
    migrations: MIGRATIONS,
    events: {
      "evaluation.requested": (event) => recordRequest(store, event),
      "evaluation.stopped": (event) => recordStop(store, event),
    },
    // One more than the decoders, so that the next video's index is read while they work.
    workers: [buildWorker({ store, frames, videosAtOnce: decoders + 1 }, platform)],
    offer: ({ internal, admitServices }) => internal.add("ContextBuilderService", methods, admitServices),
  };
}
