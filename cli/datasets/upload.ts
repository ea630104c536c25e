// Sends a dataset to a server that shares no disk with this machine.

import { access, constants, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Api } from "../../client/methods.ts";
import { refuseProblems } from "../../core/base/errors.ts";
import type { RowChoice } from "../../core/formats/dataset.ts";
import type { Elsewhere } from "../../core/formats/datasets/format.ts";
import type { SourceFile } from "../../core/formats/source.ts";
import type { DatasetCheck, UploadedDataset } from "../../protos/types.ts";
import { findContextFiles, isBackground } from "../../services/context-builder/datasets/context-files.ts";
import { readDatasetSource } from "../../services/context-builder/datasets/dataset-source.ts";
import { locate } from "../../services/context-builder/datasets/locate.ts";
import { ANY_PATH } from "../../services/context-builder/datasets/path-rule.ts";
import { examine, inspectEach } from "../../services/context-builder/datasets/registration.ts";
import type { DatasetPaths } from "../../services/context-builder/datasets/server-files.ts";
import { folderLister, videoNames } from "../../services/context-builder/datasets/video-names.ts";
import { listFrames } from "../../services/context-builder/frames/frame-folder.ts";
import { openVideo } from "../../services/context-builder/frames/inspect.ts";
import { blameVideo } from "../../services/context-builder/frames/media-error.ts";
import { TransferProgress } from "../terminal/transfer-progress.ts";
import { FileDigests } from "./file-digests.ts";
import { eachAtOnce, type LocalFile, pack, sendMissing, sizeOf, type Upload } from "./file-uploads.ts";

interface LocalVideo {
  name: string;
  path: string;
  kind: "file" | "frames";
  /** The video itself, or its frames. */
  files: (LocalFile & { name: string })[];
}

/** Registers the dataset at these absolute paths. Nothing is sent while a row is broken or a video is missing. */
export async function uploadDataset(
  api: Api,
  paths: DatasetPaths & RowChoice,
  signal: AbortSignal,
): Promise<DatasetCheck> {
  const { path, videos: folder, where = {}, skipBadRows, columns, keepHiddenAnswers } = paths;
  const [source, place] = await Promise.all([
    readDatasetSource(path, ANY_PATH, signal),
    locate(folder, "folder", ANY_PATH),
  ]);
  const { table } = source;
  const hasFolder = typeof place === "string";
  const context = await findContextFiles(paths, ANY_PATH, (within, name) => findVideo(within, name, signal));
  const realName = videoNames(folderLister(folder, ANY_PATH));
  const uploads = new Map<string, Upload>();
  const subtitles: Record<string, string> = {};
  async function packSubtitles(name: string): Promise<SourceFile | undefined> {
    const file = await context.subtitles?.(name);
    if (file) subtitles[name] = pack(uploads, name, file.bytes);
    return file;
  }
  const find = async (name: string, elsewhere?: Elsewhere): Promise<LocalVideo> => ({
    ...(await findVideo(folder, await realName(name, elsewhere), signal)),
    name,
  });
  const { problems, videos } = await examine(
    {
      context: { ...context, subtitles: context.subtitles && packSubtitles },
      problems: [...source.problems, ...(hasFolder ? [] : [place])],
      table,
      video: hasFolder ? find : undefined,
    },
    signal,
    paths,
  );
  if (!table || problems.length > 0) return { problems };

  // Reports a wrong address or key before minutes are spent on hashing.
  await api.findMissingUploads({ sha256: [] });
  const upload = {
    subtitles,
    file: path,
    sha256: "bytes" in table ? pack(uploads, path, table.bytes) : undefined,
    tables: Object.fromEntries(
      ("files" in table ? table.files : []).map(({ name, bytes }) => [name, pack(uploads, name, bytes)]),
    ),
    passages: context.passages && pack(uploads, context.passages.name, context.passages.bytes),
    ...(await packVideos(uploads, folder, videos, signal)),
  };
  await sendMissing(api, uploads, signal);
  return api.checkDataset({ upload, where, skipBadRows, columns, keepHiddenAnswers });
}

/** Uploads these video files, and returns the SHA-256 of each by name. */
export async function uploadVideos(
  api: Api,
  folder: string,
  names: string[],
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const found = [...(await inspectEach(names.map((name) => [name, () => findVideo(folder, name, signal)])))];
  const problems = found.flatMap(([file, video]) => (video instanceof Error ? [{ file, message: video.message }] : []));
  refuseProblems("VIDEOS_INVALID", "the videos", problems);
  const uploads = new Map<string, Upload>();
  const { videos } = await packVideos(
    uploads,
    folder,
    found.map(([, video]) => video as LocalVideo),
    signal,
  );
  await sendMissing(api, uploads, signal);
  return videos;
}

/** Checks all that can be checked without ffmpeg, which a client may not have. */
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

async function packVideos(
  uploads: Map<string, Upload>,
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
      uploads.set(digest, file);
      listing.push([kind === "file" && !isBackground(name) ? name : file.name, digest]);
      progress.advance(file.bytes);
    }
    if (kind === "file") (isBackground(name) ? ofBackgrounds : ofFiles).push(...listing);
    else ofFolders.push([name, pack(uploads, path, Buffer.from(JSON.stringify(Object.fromEntries(listing))))]);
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
