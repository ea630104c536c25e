import { availableParallelism } from "node:os";
import { FramegaugeError, notFound } from "../../core/errors.ts";
import { estimatePlan } from "../../core/estimate.ts";
import { listItems } from "../../core/gate/early-look.ts";
import { isProbeBuild } from "../../core/probes/building/funnel.ts";
import { refuseUnknownPlaceholders } from "../../core/prompt.ts";
import { planEvaluation } from "../../core/protocols.ts";
import { isSha256 } from "../../core/uploads.ts";
import { frameKey } from "../../platform/blobs/blobs.ts";
import type { Grant } from "../../platform/grants.ts";
import type { Caller } from "../../platform/rpc/contract.ts";
import { fileChunks } from "../../platform/rpc/files.ts";
import type { Peers, Platform, Service } from "../../platform/service.ts";
import type { DatasetRegistration } from "../../protos/types.ts";
import { findManifest } from "./batches.ts";
import { buildWorker } from "./build.ts";
import { recordRequest, recordStop } from "./builds.ts";
import { recordCaptions } from "./captions.ts";
import { measureClips } from "./clip-measures.ts";
import { contactSheet } from "./contact-sheet.ts";
import { getDataset, listDatasets, loadDataset } from "./datasets.ts";
import { recordPassedJudge } from "./errands.ts";
import { recordRelease } from "./holding.ts";
import { videoLender } from "./lending.ts";
import { createFrameStore } from "./media/frame-store.ts";
import { createMp4Store } from "./media/mp4-store.ts";
import { ANY_PATH, type PathRule, teamPaths } from "./path-rule.ts";
import { recordBuildAnswers, recordBuildFailure, recordBuildWait } from "./probes/events.ts";
import { probeMethods } from "./probes/methods.ts";
import type { ProbeTables } from "./probes/tables.ts";
import { probeWorker } from "./probes/worker.ts";
import { checkDataset, type DatasetFiles } from "./registration.ts";
import { countRequests } from "./request-counts.ts";
import { serverFiles } from "./server-files.ts";
import { collect } from "./storage/collection.ts";
import { deleteDataset, forgetEvaluation } from "./storage/deletion.ts";
import { type BuilderTables, MIGRATIONS } from "./tables.ts";
import type { UploadLimits } from "./upload-quota.ts";
import { uploadedFiles } from "./uploaded-files.ts";
import { findMissingUploads, storeUpload } from "./uploads.ts";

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
  const lend = videoLender(blobs, pathsOf);

  const probes = platform.store<ProbeTables>();
  const pathRule = async (team: string, anyPath: boolean): Promise<PathRule> => (anyPath ? ANY_PATH : pathsOf(team));

  async function filesOf({ request, anyPath }: DatasetRegistration, caller: Caller): Promise<DatasetFiles> {
    const { path, videos, upload, backgrounds, passages } = request;
    if (upload && !(path || videos || backgrounds || passages)) return uploadedFiles(store, blobs, upload, caller);
    if (upload || !path || !videos) {
      throw new FramegaugeError("invalid", "REQUEST_INVALID", 'Give either "path" and "videos", or "upload".');
    }
    return serverFiles(store, { path, videos, backgrounds, passages }, await pathRule(caller.team, anyPath), caller);
  }

  const methods: Peers["context-builder"] = {
    ...probeMethods(platform, pathRule),
    findMissingUploads: ({ sha256 }, caller) => findMissingUploads(blobs, sha256, caller),
    uploadFile: (chunks, { team }) => storeUpload({ store, blobs, limits: uploadLimits }, team, chunks),
    checkDataset: async (registration, caller) =>
      checkDataset(store, caller.team, registration.request, await filesOf(registration, caller)),
    getDataset: ({ id }, { team }) => getDataset(store, team, id),
    listDatasets: (request, { team }) => listDatasets(store, team, request),
    deleteDataset: ({ id }, { team }) => deleteDataset(store, team, id),
    collectStorage: (order, caller) => collect(platform, order, caller),
    async estimateEvaluation(request, { team }) {
      const { material } = await loadDataset(store, team, request.dataset);
      const { plan, settings } = planEvaluation(material, request.settings);
      refuseUnknownPlaceholders(settings);
      return {
        ...estimatePlan(plan, settings, material.videos),
        itemList: request.listItems ? { items: listItems(plan) } : undefined,
      };
    },
    countRequests: (request, caller) => countRequests(store, request, caller),
    measureClips: (request, caller) => measureClips(store, blobs, request, caller),
    async *getContactSheet(request, { team }) {
      yield* fileChunks("image/jpeg", await contactSheet(store, blobs, team, request));
    },
    getManifest: async (request, { team }) => ({ manifest: await findManifest(store, team, request) }),
    async *getFrame({ hash }, { team }) {
      const jpeg = isSha256(hash) ? await blobs.get(frameKey(team, hash)) : undefined;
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
      "evaluation.failed": (event) => recordBuildFailure(probes, event),
      "evaluation.stopped": (event) => recordStop(store, event),
    },
    // One more than the decoders, so that the next video's index is read while they work.
    workers: [
      buildWorker({ store, blobs, frames, mp4s, lend, videosAtOnce: decoders + 1 }, platform),
      probeWorker(probes, { blobs, frames, lend }, platform),
    ],
    offer: ({ internal, admitServices }) => internal.add("ContextBuilderService", methods, admitServices),
  };
}
