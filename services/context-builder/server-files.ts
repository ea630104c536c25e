// A dataset that lies on the server's own disk.
import { readFile, stat } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import type { Caller } from "../../platform/rpc/contract.ts";
import type { Problem } from "../../protos/types.ts";
import { frameNames } from "./media/frame-folder.ts";
import { inspectVideo, videoStamp } from "./media/inspect.ts";
import { blameVideo, MediaError } from "./media/media-error.ts";
import type { PathRule } from "./path-rule.ts";
import type { DatasetFiles } from "./registration.ts";
import type { BuilderStore } from "./tables.ts";
import { rememberedFacts } from "./videos.ts";

const ROOTS = "the folders that FRAMEGAUGE_DATASET_ROOTS gives this team";

export async function serverFiles(
  store: BuilderStore,
  { path, videos }: { path: string; videos: string },
  rule: PathRule,
  { team, signal }: Caller,
): Promise<DatasetFiles> {
  const [file, folder] = await Promise.all([locate(path, "file", rule), locate(videos, "folder", rule)]);
  const problems = [file, folder].filter((found) => typeof found !== "string");
  if (typeof file !== "string") return { problems };
  const table = { name: path, bytes: await readFile(file, { signal }) };
  if (typeof folder !== "string") return { problems, table };
  return {
    problems,
    table,
    async video(name) {
      const found = await locateVideo(join(folder, name), rule);
      const place = { team, path: found, stamp: await videoStamp(found) };
      return { name, path: found, facts: await rememberedFacts(store, place, () => inspectVideo(found, signal)) };
    },
  };
}

/** The path to open, or what is wrong with it. */
export async function locate(file: string, kind: "file" | "folder", rule: PathRule): Promise<string | Problem> {
  if (!isAbsolute(file)) return { file, message: "the server needs an absolute path" };
  const path = await rule.allow(file);
  if (path === undefined) return { file, message: `there is no such ${kind} within ${ROOTS}` };
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => error);
  if (found instanceof Error) {
    return { file, message: found.code === "ENOENT" ? `there is no such ${kind}` : `cannot be read (${found.code})` };
  }
  const rightKind = kind === "file" ? found.isFile() : found.isDirectory();
  return rightKind ? path : { file, message: `this is not a ${kind}` };
}

/** Any one video or frame may be a link that leads out. */
async function locateVideo(given: string, rule: PathRule): Promise<string> {
  const path = await rule.allow(given);
  if (path === undefined) throw new MediaError(`The video is not within ${ROOTS}.`);
  if (!(await stat(path).catch(blameVideo)).isDirectory()) return path;
  for (const name of await frameNames(path)) {
    if (!(await rule.allow(join(path, name)))) throw new MediaError(`The frame "${name}" is not within ${ROOTS}.`);
  }
  return path;
}
