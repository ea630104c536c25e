// A dataset on the server's own disk.

import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { Caller } from "../../../platform/rpc/contract.ts";
import { frameNames } from "../frames/frame-folder.ts";
import { inspectVideo, videoStamp } from "../frames/inspect.ts";
import { blameVideo, MediaError } from "../frames/media-error.ts";
import type { BuilderStore } from "../tables.ts";
import { findContextFiles } from "./context-files.ts";
import { readDatasetSource } from "./dataset-source.ts";
import { locate, ROOTS } from "./locate.ts";
import { ANY_PATH, type PathRule } from "./path-rule.ts";
import type { DatasetFiles } from "./registration.ts";
import { folderLister, videoNames } from "./video-names.ts";
import { type RegisteredVideo, rememberedFacts } from "./videos.ts";

/** All paths are absolute. */
export interface DatasetPaths {
  path: string;
  videos: string;
  backgrounds?: string;
  passages?: string;
  subtitles?: string;
}

export async function serverFiles(
  store: BuilderStore,
  paths: DatasetPaths,
  rule: PathRule,
  { team, signal }: Caller,
): Promise<DatasetFiles> {
  const { path, videos } = paths;
  const [{ table, problems }, folder] = await Promise.all([
    readDatasetSource(path, rule, signal),
    locate(videos, "folder", rule),
  ]);
  if (typeof folder !== "string") problems.push(folder);
  if (!table) return { problems };
  if (typeof folder !== "string") return { problems, table };

  const videoIn = (within: string, name: string): Promise<RegisteredVideo> =>
    serverVideo(store, { folder: within, name }, rule, { team, signal });
  const context = await findContextFiles(paths, rule, videoIn);
  const realName = videoNames(folderLister(folder, rule));
  const video: DatasetFiles["video"] = async (name, elsewhere) => ({
    ...(await videoIn(folder, await realName(name, elsewhere))),
    name,
  });
  return { problems, table, video, context };
}

export async function serverVideo(
  store: BuilderStore,
  { folder, name }: { folder: string; name: string },
  rule: PathRule,
  { team, signal }: Caller,
): Promise<RegisteredVideo> {
  const found = await locateVideo(join(folder, name), rule);
  const place = { team, path: found, stamp: await videoStamp(found) };
  return {
    name,
    path: found,
    confined: rule !== ANY_PATH,
    facts: await rememberedFacts(store, place, () => inspectVideo(found, signal)),
  };
}

/** Any video or frame may be a link to a path outside the allowed folders. */
export async function locateVideo(given: string, rule: PathRule): Promise<string> {
  const path = await rule.allow(given);
  if (path === undefined)
    throw new MediaError((await rule.lacks(given)) ? "The video is missing." : `The video is not within ${ROOTS}.`);
  if (!(await stat(path).catch(blameVideo)).isDirectory()) return path;
  for (const name of await frameNames(path)) {
    if (!(await rule.allow(join(path, name)))) throw new MediaError(`The frame "${name}" is not within ${ROOTS}.`);
  }
  return path;
}
