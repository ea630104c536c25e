import { availableParallelism } from "node:os";
import { FramegaugeError, notFound } from "../../core/base/errors.ts";
import { isSha256 } from "../../core/base/uploads.ts";
import { isProbeBuild } from "../../core/studies/probes/building/funnel.ts";
import { readFrame } from "../../platform/blobs/checked.ts";
import type { Grant } from "../../platform/config/grants.ts";
import type { Caller } from "../../platform/rpc/contract.ts";
import { fileChunks } from "../../platform/rpc/files.ts";
import type { Peers } from "../../platform/rpc/peers.ts";
import type { Platform, Service } from "../../platform/runtime/service.ts";
import type { DatasetRegistration } from "../../protos/types.ts";
import { getDataset, listDatasets } from "./datasets/datasets.ts";
import { localFiles } from "./datasets/local-files.ts";
import { ANY_PATH, type PathRule, teamPaths } from "./datasets/path-rule.ts";
import { checkDataset, type DatasetFiles } from "./datasets/registration.ts";
import { serverFiles } from "./datasets/server-files.ts";
import { uploadedFiles } from "./datasets/uploaded-files.ts";
import { createFrameStore } from "./frames/frame-store.ts";
import { createMp4Store } from "./frames/mp4-store.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import { recordBuildAnswers, recordBuildFailure, recordBuildPause, recordBuildWait } from "./probes/events.ts";
import { probeMethods } from "./probes/methods.ts";
import type { ProbeTables } from "./probes/tables.ts";
import { probeWorker } from "./probes/worker.ts";
import { collect } from "./storage/collection.ts";
import { deleteDataset, forgetEvaluation } from "./storage/deletion.ts";
import type { BuilderTables } from "./tables.ts";
import { recordPassedJudge } from "./trials/auxiliary-calls.ts";
import { findManifest } from "./trials/batches.ts";
import { buildWorker } from "./trials/build.ts";
import { recordRequest, recordStop } from "./trials/builds.ts";
import { recordCaptions } from "./trials/captions.ts";
import { measureClips } from "./trials/clip-measures.ts";
import { contactSheet } from "./trials/contact-sheet.ts";
import { estimateMethods } from "./trials/estimates.ts";
import { recordRelease } from "./trials/interim-wait.ts";
import { restoreFrames } from "./trials/restore.ts";
import { listShown } from "./trials/shown.ts";
import type { UploadLimits } from "./uploads/upload-quota.ts";
import { findMissingUploads, storeUpload } from "./uploads/uploads.ts";

export interface BuilderOptions {
  /** The server's folders that each team may name in a dataset. */
  datasetRoots: Grant[];
  uploadLimits: UploadLimits;
}

/** Turns videos into frames, and items into trials. */
export function createContextBuilder(platform: Platform, { datasetRoots, uploadLimits }: BuilderOptions): Service {
  const { blobs } = platform;
  const store = platform.store<BuilderTables>();
  const decoders = availableParallelism();
  const frames = createFrameStore({ blobs, concurrency: decoders });
  const mp4s = createMp4Store({ blobs, concurrency: decoders });
  const pathsOf = teamPaths(datasetRoots);
  const withLocalFile = localFiles(blobs, pathsOf);

  // One more than the decoders, so that the next video's index is read while they work.
  const tools = { store, blobs, frames, mp4s, withLocalFile, videosAtOnce: decoders + 1 };
  const probes = platform.store<ProbeTables>();
  const pathRule = async (team: string, anyPath: boolean): Promise<PathRule> => (anyPath ? ANY_PATH : pathsOf(team));

  async function filesOf({ request, anyPath }: DatasetRegistration, caller: Caller): Promise<DatasetFiles> {
    const { path, videos, upload, backgrounds, passages, subtitles } = request;
    if (upload && !(path || videos || backgrounds || passages || subtitles))
      return uploadedFiles(store, blobs, upload, caller);
    if (upload || !path || !videos) {
      throw new FramegaugeError("invalid", "REQUEST_INVALID", 'Give either "path" and "videos", or "upload".');
    }
    return serverFiles(
      store,
      { path, videos, backgrounds, passages, subtitles },
      await pathRule(caller.team, anyPath),
      caller,
    );
  }

  const methods: Peers["context-builder"] = {
    ...probeMethods(platform, pathRule),
    findMissingUploads: ({ sha256 }, caller) => findMissingUploads(blobs, sha256, caller),
    uploadFile: (chunks, { team }) => storeUpload({ store, blobs, limits: uploadLimits }, team, chunks),
    checkDataset: async (registration, caller) =>
      checkDataset(store, caller.team, registration.request, await filesOf(registration, caller), caller.signal),
    getDataset: ({ id }, { team }) => getDataset(store, team, id),
    listDatasets: (request, { team }) => listDatasets(store, team, request),
    deleteDataset: ({ id }, { team }) => deleteDataset(store, team, id),
    collectStorage: (order, caller) => collect(platform, order, caller),
    ...estimateMethods(store),
    restoreFrames: (lost, caller) => restoreFrames(tools, lost, caller).then(() => ({})),
    measureClips: (request, caller) => measureClips(store, blobs, request, caller),
    async *getContactSheet(request, { team }) {
      yield* fileChunks("image/jpeg", await contactSheet(store, blobs, team, request));
    },
    getManifest: async (request, { team }) => ({ manifest: await findManifest(store, team, request) }),
    listShown: (request, { team }) => listShown(store, team, request),
    async *getFrame({ hash }, { team }) {
      const jpeg = isSha256(hash) ? await readFrame(blobs, team, hash) : undefined;
      if (!jpeg) throw notFound("frame", hash);
      yield* fileChunks("image/jpeg", jpeg);
    },
  };

  return {
    migrations: MIGRATIONS,
    needsBlobs: true,
    events: {
      "evaluation.requested": (event) => recordRequest(store, event),
      "evaluation.deleted": (event) => forgetEvaluation(store, event),
      "evaluation.continued": (event) => recordRelease(store, event),
      "judge.passed": recordPassedJudge(store),
      "calls.answered": (event) =>
        isProbeBuild(event.evaluation.id) ? recordBuildAnswers(probes, event) : recordCaptions(store, event),
      "evaluation.waiting": (event) => recordBuildWait(probes, event),
      "evaluation.paused": (event) => recordBuildPause(probes, event),
      "evaluation.failed": (event) => recordBuildFailure(probes, event),
      "evaluation.stopped": (event) => recordStop(store, event),
    },
    workers: [buildWorker(tools, platform), probeWorker(probes, { blobs, frames, withLocalFile }, platform)],
    offer: ({ internal, admitServices }) => internal.add("ContextBuilderService", methods, admitServices),
  };
}
