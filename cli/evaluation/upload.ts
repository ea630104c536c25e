// Sends a dataset to a server that shares no disk with this machine.
import { createReadStream } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import type { Api } from "../../client/methods.ts";
import { paginate } from "../../core/collections.ts";
import { sha256 } from "../../core/digest.ts";
import { FramegaugeError, refuseProblems } from "../../core/errors.ts";
import type { RowChoice } from "../../core/formats/dataset.ts";
import { patiently } from "../../core/patience.ts";
import { DIGESTS_PER_QUESTION } from "../../core/uploads.ts";
import { counted } from "../../core/wording.ts";
import { outlastOutage } from "../../platform/outages.ts";
import type { DatasetCheck, UploadChunk, UploadedDataset } from "../../protos/types.ts";
import { findContextFiles, isBackground } from "../../services/context-builder/context-files.ts";
import { readDatasetSource } from "../../services/context-builder/dataset-source.ts";
import { locate } from "../../services/context-builder/locate.ts";
import { listFrames } from "../../services/context-builder/media/frame-folder.ts";
import { openVideo } from "../../services/context-builder/media/inspect.ts";
import { blameVideo } from "../../services/context-builder/media/media-error.ts";
import { ANY_PATH } from "../../services/context-builder/path-rule.ts";
import { examine, inspectEach } from "../../services/context-builder/registration.ts";
import type { DatasetPaths } from "../../services/context-builder/server-files.ts";
import { say, sayWaiting } from "../terminal/messages.ts";
import { TransferProgress } from "../terminal/transfer-progress.ts";
import { FileDigests, READ_BYTES } from "./file-digests.ts";

const FILES_AT_ONCE = 4;
const ATTEMPTS = 6;

interface LocalFile {
  path: string;
  bytes: number;
}

interface LocalVideo {
  name: string;
  path: string;
  kind: "file" | "frames";
  /** The video itself, or its frames. */
  files: (LocalFile & { name: string })[];
}

/** Something to send. Without `content` it is read from its path. */
interface Parcel extends LocalFile {
  content?: Uint8Array;
}

/** Registers the dataset at these absolute paths. Nothing is sent while a row is broken or a video is missing. */
export async function uploadDataset(
  api: Api,
  paths: DatasetPaths & RowChoice,
  signal: AbortSignal,
): Promise<DatasetCheck> {
  const { path, videos: folder, where = {}, skipBadRows } = paths;
  const [source, place] = await Promise.all([
    readDatasetSource(path, ANY_PATH, signal),
    locate(folder, "folder", ANY_PATH),
  ]);
  const { table } = source;
  const hasFolder = typeof place === "string";
  const context = await findContextFiles(paths, ANY_PATH, (within, name) => findVideo(within, name, signal));
  const { problems, videos } = await examine(
    {
      context,
      problems: [...source.problems, ...(hasFolder ? [] : [place])],
      table,
      video: hasFolder ? (name) => findVideo(folder, name, signal) : undefined,
    },
    paths,
  );
  if (!table || problems.length > 0) return { problems };

  // A wrong address or key should show before minutes go on hashing.
  await api.findMissingUploads({ sha256: [] });
  const parcels = new Map<string, Parcel>();
  const upload = {
    file: path,
    sha256: "bytes" in table ? pack(parcels, path, table.bytes) : undefined,
    tables: Object.fromEntries(
      ("files" in table ? table.files : []).map(({ name, bytes }) => [name, pack(parcels, name, bytes)]),
    ),
    passages: context.passages && pack(parcels, context.passages.name, context.passages.bytes),
    ...(await packVideos(parcels, folder, videos, signal)),
  };
  await sendMissing(api, parcels, signal);
  return api.checkDataset({ upload, where, skipBadRows });
}

/** Sends these video files, and gives the SHA-256 of each by its name. */
export async function uploadVideos(
  api: Api,
  folder: string,
  names: string[],
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const found = [...(await inspectEach(names.map((name) => [name, () => findVideo(folder, name, signal)])))];
  const problems = found.flatMap(([file, video]) => (video instanceof Error ? [{ file, message: video.message }] : []));
  refuseProblems("VIDEOS_INVALID", "the videos", problems);
  const parcels = new Map<string, Parcel>();
  const { videos } = await packVideos(
    parcels,
    folder,
    found.map(([, video]) => video as LocalVideo),
    signal,
  );
  await sendMissing(api, parcels, signal);
  return videos;
}

/** All that can be told without ffmpeg, which a client need not have. */
async function findVideo(folder: string, name: string, signal: AbortSignal): Promise<LocalVideo> {
  const path = join(folder, name);
  const { kind } = await openVideo(path, signal);
  const files =
    kind === "file"
      ? [{ name, path, bytes: (await stat(path)).size }]
      : (await listFrames(path)).map(({ name, stats }) => ({ name, path: join(path, name), bytes: stats.size }));
  for (const file of files) await access(file.path, constants.R_OK).catch(blameVideo);
  return { name, path, kind, files };
}

function pack(parcels: Map<string, Parcel>, path: string, content: Uint8Array): string {
  const digest = sha256(content);
  parcels.set(digest, { path, bytes: content.length, content });
  return digest;
}

async function packVideos(
  parcels: Map<string, Parcel>,
  folder: string,
  videos: LocalVideo[],
  signal: AbortSignal,
): Promise<Pick<UploadedDataset, "videos" | "frameFolders" | "backgrounds">> {
  const digests = await FileDigests.open(folder);
  const progress = new TransferProgress(process.stderr, "Hashing", sizeOf(videos.flatMap(({ files }) => files)));
  const ofFiles: [string, string][] = [];
  const ofBackgrounds: [string, string][] = [];
  const ofFolders: [string, string][] = [];
  await eachAtOnce(videos, async ({ name, path, kind, files }) => {
    const listing: [string, string][] = [];
    for (const file of files) {
      const digest = await digests.of(file.path, signal);
      parcels.set(digest, file);
      listing.push([file.name, digest]);
      progress.advance(file.bytes);
    }
    if (kind === "file") (isBackground(name) ? ofBackgrounds : ofFiles).push(...listing);
    else ofFolders.push([name, pack(parcels, path, Buffer.from(JSON.stringify(Object.fromEntries(listing))))]);
  }).finally(() => {
    progress.end();
    return digests.save();
  });
  return {
    videos: Object.fromEntries(ofFiles),
    frameFolders: Object.fromEntries(ofFolders),
    backgrounds: Object.fromEntries(ofBackgrounds),
  };
}

async function sendMissing(api: Api, parcels: Map<string, Parcel>, signal: AbortSignal): Promise<void> {
  const lacked = new Set<string>();
  for (const page of paginate(parcels.keys(), DIGESTS_PER_QUESTION)) {
    for (const digest of (await api.findMissingUploads({ sha256: page })).sha256) lacked.add(digest);
  }
  const missing = [...parcels].filter(([digest]) => lacked.has(digest));
  if (missing.length === 0) return;
  say(`Uploading ${counted(missing.length, "file")}; the server has the other ${parcels.size - missing.length}.`);
  const progress = new TransferProgress(process.stderr, "Uploading", sizeOf(missing.map(([, parcel]) => parcel)));
  await eachAtOnce(missing, ([digest, parcel]) => send(api, digest, parcel, progress, signal)).finally(() =>
    progress.end(),
  );
}

async function send(
  api: Api,
  digest: string,
  { path, bytes, content }: Parcel,
  progress: TransferProgress,
  signal: AbortSignal,
): Promise<void> {
  let sent = 0;
  async function* chunks(): AsyncIterable<UploadChunk> {
    progress.advance(-sent);
    sent = 0;
    yield { sha256: digest, bytes, data: new Uint8Array() };
    for await (const data of content ? [content] : createReadStream(path, { highWaterMark: READ_BYTES })) {
      sent += data.length;
      progress.advance(data.length);
      yield { sha256: digest, data };
    }
  }
  let attempts = 0;
  const countAttempt = (error: unknown): void => {
    if (++attempts === ATTEMPTS) throw error;
  };
  const upload = (): Promise<unknown> => patiently(() => api.uploadFile(chunks()), { signal, onWait: sayWaiting });
  await outlastOutage(upload, signal, countAttempt).catch((error: unknown) => {
    if (error instanceof FramegaugeError && error.code === "too-large") {
      throw new FramegaugeError(error.code, error.reason, `Cannot upload ${path}. ${error.message}`);
    }
    if (!(error instanceof FramegaugeError) || error.reason !== "UPLOAD_CORRUPT") throw error;
    throw new FramegaugeError("invalid", error.reason, `${path} changed while it was sent. ${error.message}`);
  });
}

/** Starts nothing more after a failure. */
async function eachAtOnce<T>(values: T[], work: (value: T) => Promise<void>): Promise<void> {
  const limit = pLimit(FILES_AT_ONCE);
  await limit.map(values, work).finally(() => limit.clearQueue());
}

function sizeOf(files: LocalFile[]): number {
  return files.reduce((sum, { bytes }) => sum + bytes, 0);
}
