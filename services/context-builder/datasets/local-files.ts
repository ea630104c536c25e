import type { Blobs } from "../../../platform/blobs/blobs.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { TeamPaths } from "./path-rule.ts";
import { locateVideo } from "./server-files.ts";
import { withUploadedVideo } from "./uploaded-files.ts";
import type { RegisteredVideo } from "./videos.ts";

/** Provides a registered video as a local file or folder until `use` settles. Throws a MediaError. */
export type WithLocalFile = <T>(
  video: RegisteredVideo,
  caller: Caller,
  use: (path: string) => Promise<T>,
) => Promise<T>;

/** The path is checked each time: a link may have replaced it, or the operator may no longer allow its folder. */
export function localFiles(blobs: Blobs, pathsOf: TeamPaths): WithLocalFile {
  return async (video, caller, use) => {
    if ("upload" in video) return withUploadedVideo(blobs, video.upload, caller, use);
    return use(video.confined ? await locateVideo(video.path, await pathsOf(caller.team)) : video.path);
  };
}
