// An uploaded dataset. Its videos get the same layout as on the client's disk, so the same code reads both.

import { constants, copyFile, mkdtemp, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";
import pLimit from "p-limit";
import * as z from "zod";
import type { FramegaugeError } from "../../../core/base/errors.ts";
import { MAX_LISTING_BYTES, MAX_TABLE_BYTES, MEBIBYTE } from "../../../core/base/limits.ts";
import { isSha256 } from "../../../core/base/uploads.ts";
import type { SourceFile } from "../../../core/formats/source.ts";
import { TABLE_TOO_LARGE } from "../../../core/formats/table/size.ts";
import { type Blobs, uploadKey } from "../../../platform/blobs/blobs.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Problem, UploadedDataset } from "../../../protos/types.ts";
import { inspectAgain, inspectVideo } from "../frames/inspect.ts";
import { MediaError } from "../frames/media-error.ts";
import type { BuilderStore } from "../tables.ts";
import { hasUpload, isIntact, readUpload, UPLOAD_DAMAGED } from "../uploads/uploads.ts";
import type { DatasetFiles } from "./registration.ts";
import { pathLister, videoNames } from "./video-names.ts";
import { type RegisteredVideo, rememberedFacts, type UploadedVideo } from "./videos.ts";

const FRAMES_AT_ONCE = 16;

/** Each name is used as a file name in one of our folders. */
const listingSchema = z.record(
  z.string().refine((name) => /^[^./\0][^/\0]*$/.test(name) && Buffer.byteLength(name) <= 255),
  z.string().refine(isSha256),
);

export async function uploadedFiles(
  store: BuilderStore,
  blobs: Blobs,
  { file, sha256, tables, videos, frameFolders, backgrounds, passages, subtitles }: UploadedDataset,
  caller: Caller,
): Promise<DatasetFiles> {
  const { team } = caller;
  const problems: Problem[] = [];

  async function read(name: string, digest: string): Promise<SourceFile | undefined> {
    const isThere = await hasUpload(blobs, team, digest);
    const bytes = isThere && (await readUpload(blobs, team, digest, MAX_TABLE_BYTES));
    if (bytes && (await isIntact(blobs, team, digest))) return { name, bytes };
    const message = bytes ? UPLOAD_DAMAGED : isThere ? TABLE_TOO_LARGE : "it has not been uploaded";
    problems.push({ file: name, message });
    return undefined;
  }

  const register = (name: string, upload: UploadedVideo | undefined): Promise<RegisteredVideo> =>
    uploadedVideo(store, blobs, name, upload, caller);

  const files = await Promise.all(Object.entries(tables).map(([name, digest]) => read(name, digest)));
  const table = sha256 ? await read(file, sha256) : { name: file, files: files.filter((one) => one !== undefined) };
  if (!table || problems.length > 0) return { problems };
  const uploads = new Map<string, UploadedVideo>();
  for (const [name, sha256] of Object.entries(frameFolders)) uploads.set(name, { sha256, kind: "frames" });
  for (const [name, sha256] of Object.entries(videos)) uploads.set(name, videoFile(name, sha256));
  const context = {
    problems,
    backgrounds: new Map(
      Object.entries(backgrounds).map(([name, sha256]) => [name, () => register(name, videoFile(name, sha256))]),
    ),
    passages: passages === undefined ? undefined : await read("the passages", passages),
    ...(Object.keys(subtitles).length > 0 && {
      subtitles: async (name: string) =>
        Object.hasOwn(subtitles, name) ? read(name, subtitles[name] as string) : undefined,
    }),
  };
  const realName = videoNames(pathLister([...uploads.keys()]));
  const video: DatasetFiles["video"] = async (name, elsewhere) =>
    register(name, uploads.get(name) ?? uploads.get(await realName(name, elsewhere)));
  return { problems: [], table, video, context };
}

export async function uploadedVideo(
  store: BuilderStore,
  blobs: Blobs,
  name: string,
  upload: UploadedVideo | undefined,
  caller: Caller,
): Promise<RegisteredVideo> {
  const { team, signal } = caller;
  if (!upload) throw new MediaError("The video is missing.");
  if (!(await hasUpload(blobs, team, upload.sha256))) throw new MediaError("The video has not been uploaded.");
  const place = { team, path: `upload:${upload.sha256}${upload.extension ?? ""}`, stamp: upload.kind };
  const facts = await rememberedFacts(store, place, () =>
    withUploadedVideo(blobs, upload, caller, (path) =>
      upload.kind === "file" ? inspectAgain(path, { digest: upload.sha256 }, signal) : inspectVideo(path, signal),
    ),
  );
  return { name, upload, facts };
}

export function videoFile(name: string, sha256: string): UploadedVideo {
  return { sha256, kind: "file", extension: /^\.\w{1,16}$/.exec(extname(name))?.[0] };
}

/** Provides the video as a local file or folder until `use` settles. */
export async function withUploadedVideo<T>(
  blobs: Blobs,
  { sha256, kind, extension = "" }: UploadedVideo,
  caller: Caller,
  use: (path: string) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "framegauge-video-"));
  try {
    if (kind === "frames") {
      await requireUpload(blobs, caller.team, sha256, "The folder");
      await copyFrames(blobs, sha256, folder, caller);
      return await use(folder);
    }
    return await blobs.withFile(uploadKey(caller.team, sha256), async (path) => {
      const link = join(folder, `video${extension}`);
      await symlink(resolve(path), link);
      return use(link);
    });
  } catch (error) {
    // Whoever reads a video hashes it, so it is hashed here only to name the cause of a fault.
    const isSuspect = error instanceof MediaError || (error as FramegaugeError).reason === "BLOB_NOT_FOUND";
    if (kind === "file" && isSuspect) await requireUpload(blobs, caller.team, sha256, "The video");
    throw error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function requireUpload(blobs: Blobs, team: string, sha256: string, what: string): Promise<void> {
  if (!(await hasUpload(blobs, team, sha256))) throw new MediaError(`${what} has not been uploaded.`);
  if (!(await isIntact(blobs, team, sha256))) throw new MediaError(`${what} cannot be read. ${UPLOAD_DAMAGED}`);
}

async function copyFrames(blobs: Blobs, listing: string, folder: string, { team, signal }: Caller): Promise<void> {
  const copy = async ([name, sha256]: [string, string]): Promise<void> => {
    signal.throwIfAborted();
    await requireUpload(blobs, team, sha256, `The frame "${name}"`);
    const target = join(folder, name);
    await blobs.withFile(uploadKey(team, sha256), (path) => copyFile(path, target, constants.COPYFILE_FICLONE));
  };
  const limit = pLimit(FRAMES_AT_ONCE);
  const frames = Object.entries(await readListing(blobs, team, listing));
  // Every copy must have ended before the folder is removed.
  const results = await Promise.allSettled(frames.map((frame) => limit(copy, frame)));
  for (const result of results) if (result.status === "rejected") throw result.reason;
}

export async function readListing(blobs: Blobs, team: string, sha256: string): Promise<Record<string, string>> {
  const bytes = await readUpload(blobs, team, sha256, MAX_LISTING_BYTES);
  if (!bytes) throw new MediaError(`The folder's listing is over ${MAX_LISTING_BYTES / MEBIBYTE} MiB.`);
  try {
    return listingSchema.parse(JSON.parse(bytes.toString()));
  } catch {
    throw new MediaError("The folder's listing is not a JSON object from plain file names to SHA-256 digests.");
  }
}
