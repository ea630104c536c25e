import { dirname, resolve } from "node:path";
import type { DatasetPaths } from "../../services/context-builder/datasets/server-files.ts";

/** Paths that a file names are relative to it, and may have been written on Windows. */
export function pathsBeside(
  file: string,
  { path, videos, backgrounds, passages, subtitles }: DatasetPaths,
): DatasetPaths {
  const beside = (written: string): string => resolve(dirname(file), written.replaceAll("\\", "/"));
  return {
    path: beside(path),
    videos: beside(videos),
    backgrounds: backgrounds && beside(backgrounds),
    passages: passages && beside(passages),
    subtitles: subtitles && beside(subtitles),
  };
}
