import { FramegaugeError, refuseProblems } from "../../../core/base/errors.ts";
import { checkName } from "../../../core/base/names.ts";
import { TABLE_CONTENT_TYPES, writeTable } from "../../../core/formats/table-writer.ts";
import { writeDataset } from "../../../core/studies/probes/building/review.ts";
import { resolveBuildSettings } from "../../../core/studies/probes/building/settings.ts";
import { sheetOf } from "../../../core/studies/probes/building/sheet.ts";
import { readPage } from "../../../platform/database/pages.ts";
import type { Caller, Methods } from "../../../platform/rpc/contract.ts";
import { fileChunks } from "../../../platform/rpc/files.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type {
  ContextBuilderService,
  Dataset,
  ProbeBuild,
  ProbeBuildName,
  ProbeCandidate,
} from "../../../protos/types.ts";
import type { PathRule } from "../datasets/path-rule.ts";
import { checkDataset } from "../datasets/registration.ts";
import type { RegisteredVideo } from "../datasets/videos.ts";
import type { BuilderTables } from "../tables.ts";
import { hasUpload, readUpload } from "../uploads/uploads.ts";
import { cancelBuild, deleteProbeBuild, findBuild, listBuilds, presentBuild, startBuild, videosOf } from "./builds.ts";
import { importSheet, listCandidates, loadCandidates, reviewCandidate } from "./candidates.ts";
import { findVideos } from "./sources.ts";
import type { ProbeTables } from "./tables.ts";

type ProbeMethods = Pick<ContextBuilderService, Extract<keyof ContextBuilderService, `${string}Probe${string}`>>;

const LARGEST_SHEET_MIB = 64;

export function probeMethods(
  platform: Platform,
  pathRule: (team: string, anyPath: boolean) => Promise<PathRule>,
): Methods<ProbeMethods> {
  const { blobs } = platform;
  const [store, datasets] = [platform.store<ProbeTables>(), platform.store<BuilderTables>()];
  const { db } = store;
  const getProbeBuild = async ({ id }: ProbeBuildName, { team }: Caller): Promise<ProbeBuild> =>
    presentBuild(db, await findBuild(db, team, id));

  async function allCandidates({ id }: ProbeBuildName, { team }: Caller): Promise<ProbeCandidate[]> {
    const { state } = await findBuild(db, team, id);
    const candidates = await loadCandidates(db, id);
    if (state === "completed" || candidates.length > 0) return candidates;
    throw new FramegaugeError(
      "precondition",
      "BUILD_UNFINISHED",
      `${id} has not completed, so it has no candidates yet.`,
    );
  }

  return {
    async createProbeBuild({ request, anyPath, crew }, caller) {
      const name = checkName("build", request.name ?? "built-probes");
      const settings = resolveBuildSettings(request.settings);
      const videos = await findVideos(
        { store: datasets, blobs, rule: await pathRule(caller.team, anyPath) },
        request,
        caller,
      );
      return getProbeBuild(
        {
          id: await startBuild(
            store,
            caller.team,
            { name, settings, crew, videos, spendingCap: request.spendingCap },
            platform.isDeleted,
          ),
        },
        caller,
      );
    },
    getProbeBuild,
    listProbeBuilds: (request, { team }) => listBuilds(db, team, request),
    async cancelProbeBuild(name, caller) {
      await cancelBuild(store, caller.team, name.id);
      return getProbeBuild(name, caller);
    },
    deleteProbeBuild: ({ id }, { team }) => deleteProbeBuild(store, team, id),
    async listProbeDrops(request, { team }) {
      const { id } = await findBuild(db, team, request.id);
      const { rows, nextPageToken } = await readPage(
        db.selectFrom("probeDrops").selectAll().where("build", "=", id),
        request,
        "asc",
      );
      return { drops: rows.map(({ loss }) => loss), nextPageToken };
    },
    async listProbeCandidates(request, { team }) {
      await findBuild(db, team, request.id);
      return listCandidates(db, request);
    },
    async reviewProbeCandidate(request, { team }) {
      await findBuild(db, team, request.id);
      return reviewCandidate(store, request);
    },
    async *exportProbeSheet({ format = "csv", ...name }, caller) {
      yield* fileChunks(
        TABLE_CONTENT_TYPES[format],
        await writeTable(sheetOf(await allCandidates(name, caller)), format),
      );
    },
    async importProbeSheet({ id, sha256, file = "the sheet" }, caller) {
      await findBuild(db, caller.team, id);
      const isThere = await hasUpload(blobs, caller.team, sha256);
      const bytes = isThere && (await readUpload(blobs, caller.team, sha256, LARGEST_SHEET_MIB * 2 ** 20));
      const message = isThere
        ? `A sheet may have at most ${LARGEST_SHEET_MIB} MiB.`
        : "The sheet has not been uploaded.";
      if (!bytes) throw new FramegaugeError("invalid", "SHEET_INVALID", message);
      await importSheet(store, id, { name: file, bytes }, caller.signal);
      return getProbeBuild({ id }, caller);
    },
    async *exportProbeDataset(request, caller) {
      yield* fileChunks(
        TABLE_CONTENT_TYPES.jsonl,
        await writeDataset(await allCandidates(request, caller), request.reviewedOnly),
      );
    },
    async createProbeDataset(request, caller) {
      const bytes = await writeDataset(await allCandidates(request, caller), request.reviewedOnly);
      const { id, name } = await findBuild(db, caller.team, request.id);
      const videos = new Map((await videosOf(db, id)).map((video) => [video.name, video]));
      const files = {
        problems: [],
        table: { name: `${id}.jsonl`, bytes },
        video: async (video: string) => videos.get(video) as RegisteredVideo,
      };
      const { problems, dataset } = await checkDataset(datasets, caller.team, { name }, files, caller.signal);
      refuseProblems("DATASET_INVALID", "the dataset", problems);
      return dataset as Dataset;
    },
  };
}
