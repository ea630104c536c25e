import { frameKey } from "../../../platform/blobs/blobs.ts";
import { folderBlobs } from "../../../platform/blobs/folder-blobs.ts";
import { createFrameStore } from "../../../services/context-builder/frames/frame-store.ts";
import { inspectVideo } from "../../../services/context-builder/frames/inspect.ts";
import { scratch } from "../scratch.ts";
import { readFrameNumber } from "./videos.ts";

export const never = new AbortController().signal;

/** An inspected video that counts how often its file is asked for. */
export async function storedVideo(path: string) {
  const video = {
    ...(await inspectVideo(path, never)),
    opened: 0,
    withFile(use) {
      video.opened += 1;
      return use(path);
    },
  };
  return video;
}

export const request = (more = {}) => ({ video: "v", frames: 6, width: 80, height: 60, ...more });

/** A frame store on a real folder, with ways to see what its frames show. */
export function frameBench(root = scratch(), concurrency = 2) {
  const blobs = folderBlobs(root);
  const store = createFrameStore({ blobs, concurrency });
  const jpegOf = ({ hash }) => blobs.get(frameKey("team", hash));
  return {
    root,
    store,
    jpegOf,
    clips: (video, requests = [request()], signal = never) => store.clips("team", video, requests, signal),
    async shown(clip) {
      if (clip instanceof Error) throw clip;
      return Promise.all(clip.frames.map(async (frame) => (await readFrameNumber(await jpegOf(frame))).index));
    },
  };
}
