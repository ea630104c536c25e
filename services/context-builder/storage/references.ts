// The blobs that a team's rows refer to.
import { FramegaugeError } from "../../../core/base/errors.ts";
import type { Blobs } from "../../../platform/blobs/blobs.ts";
import type { Store } from "../../../platform/bus/store.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import { decode } from "../../../protos/codec.ts";
import { readListing } from "../datasets/uploaded-files.ts";
import type { RegisteredVideo } from "../datasets/videos.ts";
import { MediaError } from "../frames/media-error.ts";
import type { ProbeTables } from "../probes/tables.ts";
import type { BuilderTables } from "../tables.ts";

export type References = Record<"frames" | "mp4s" | "uploads", Set<string>>;
export type StorageStore = Store<BuilderTables & ProbeTables>;

const BATCHES_AT_ONCE = 200;

export async function findReferences(
  store: StorageStore,
  { blobs, isDeleted }: Platform,
  team: string,
): Promise<References> {
  const { db } = store;
  const references: References = { frames: new Set(), mp4s: new Set(), uploads: new Set() };
  const evaluations = db.selectFrom("batches").select(["evaluation", "revision"]).distinct();
  for (const sent of await evaluations.where("team", "=", team).execute()) {
    if (!(await isDeleted(sent.evaluation))) await addManifests(store, sent, references);
  }
  await addUncaptioned(store, team, references);
  for (const table of ["datasets", "probeBuilds"] as const) {
    const owners = db.selectFrom(table).where("team", "=", team);
    // One at a time, since each may name thousands.
    for (const { id } of await owners.select("id").execute()) {
      const owner = await owners.select("videos").where("id", "=", id).executeTakeFirst();
      await addUploads(blobs, team, owner?.videos ?? [], references);
      if (table === "probeBuilds") await addFootage(store, id, references);
    }
  }
  return references;
}

/** No manifest refers to these frames yet, and an interrupted evaluation does not delay garbage collection. */
async function addUncaptioned({ db }: StorageStore, team: string, { frames }: References): Promise<void> {
  const asked = db.selectFrom("captions").where("caption", "is", null);
  const builds = db.selectFrom("builds").select("request").where("evaluation", "in", asked.select("evaluation"));
  for (const { request } of await builds.execute()) {
    const evaluation = request && decode("EvaluationRequested", request).evaluation;
    if (evaluation?.team !== team) continue;
    for (const { hash } of await asked.select("hash").where("evaluation", "=", evaluation.id).execute())
      frames.add(hash);
  }
}

async function addUploads(
  blobs: Blobs,
  team: string,
  videos: RegisteredVideo[],
  { uploads }: References,
): Promise<void> {
  for (const video of videos) {
    if (!("upload" in video)) continue;
    const { sha256, kind } = video.upload;
    const pictures = kind === "frames" ? await readListing(blobs, team, sha256).catch(whenLost) : {};
    for (const digest of [sha256, ...Object.values(pictures)]) uploads.add(digest);
  }
}

async function addFootage({ db }: StorageStore, build: string, { frames }: References): Promise<void> {
  const footage = await db.selectFrom("probeFootage").select("clips").where("build", "=", build).execute();
  // A video that failed in part has candidates, but no footage.
  const candidates = await db.selectFrom("probeCandidates").select("written").where("build", "=", build).execute();
  for (const clip of [...footage.flatMap(({ clips }) => clips), ...candidates.map(({ written }) => written)]) {
    for (const { hash } of clip.frames) frames.add(hash);
  }
}

async function addManifests(
  { db }: StorageStore,
  sent: { evaluation: string; revision: number },
  { frames, mp4s }: References,
): Promise<void> {
  const batches = db
    .selectFrom("batches")
    .select(["number", "payload"])
    .where((row) => row.and(sent))
    .orderBy("number")
    .limit(BATCHES_AT_ONCE);
  for (let after: number | undefined = -1; after !== undefined; ) {
    const rows: { number: number; payload: Uint8Array }[] = await batches.where("number", ">", after).execute();
    for (const { clips, calls } of rows.map(({ payload }) => decode("CallsRequested", payload))) {
      for (const { hash } of clips.flatMap((clip) => clip.frames)) frames.add(hash);
      for (const { mp4 } of calls) if (mp4) mp4s.add(mp4);
    }
    after = rows[BATCHES_AT_ONCE - 1]?.number;
  }
}

/** Without its listing a folder's pictures are of no use, and uploading it again sends those that are missing. */
function whenLost(error: unknown): Record<string, string> {
  if (error instanceof MediaError || (error instanceof FramegaugeError && error.code === "not-found")) return {};
  throw error;
}
