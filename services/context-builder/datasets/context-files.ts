// The background videos, passages and subtitles that come with a dataset.

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { VIDEO_NAME } from "../../../core/base/uploads.ts";
import type { SourceFile } from "../../../core/formats/source.ts";
import type { Problem } from "../../../protos/types.ts";
import { locate } from "./locate.ts";
import type { PathRule } from "./path-rule.ts";

/** A row's path is relative, so with this prefix a background's name never collides with a row's video. */
export const BACKGROUND_PREFIX = "/backgrounds/";

export function isBackground(name: string): boolean {
  return name.startsWith(BACKGROUND_PREFIX);
}

export interface ContextFiles<Video> {
  problems: Problem[];
  /** By name within their folder. Each function finds and checks its video, or throws a MediaError. */
  backgrounds: Map<string, () => Promise<Video>>;
  passages?: SourceFile;
  /** Gives undefined for a file that is not there, since some videos have no subtitles. */
  subtitles?(name: string): Promise<SourceFile | undefined>;
}

export async function findContextFiles<Video>(
  paths: { backgrounds?: string; passages?: string; subtitles?: string },
  rule: PathRule,
  video: (folder: string, name: string) => Promise<Video>,
): Promise<ContextFiles<Video>> {
  const found: ContextFiles<Video> = { problems: [], backgrounds: new Map() };
  async function read(file: string, kind: "file" | "folder", use: (path: string) => Promise<void>): Promise<void> {
    const path = await locate(file, kind, rule);
    if (typeof path !== "string") return void found.problems.push(path);
    await use(path).catch(({ code }: NodeJS.ErrnoException) => {
      found.problems.push({ file, message: `cannot be read (${code})` });
    });
  }

  const { backgrounds, passages, subtitles } = paths;
  if (backgrounds !== undefined) {
    await read(backgrounds, "folder", async (folder) => {
      const names = (await readdir(folder)).filter((name) => VIDEO_NAME.test(name));
      if (names.length === 0) found.problems.push({ file: backgrounds, message: "the folder holds no video files" });
      for (const name of names) found.backgrounds.set(name, () => video(folder, name));
    });
  }
  if (passages !== undefined) {
    await read(passages, "file", async (path) => {
      found.passages = { name: passages, bytes: await readFile(path) };
    });
  }
  if (subtitles !== undefined) {
    await read(subtitles, "folder", async (folder) => {
      const names = new Set(await readdir(folder));
      found.subtitles = async (name) => {
        const path = names.has(name) && (await locate(join(folder, name), "file", rule));
        return typeof path === "string" ? { name, bytes: await readFile(path) } : undefined;
      };
    });
  }
  return found;
}
