// node extract.js VIDEO FRAMES FOLDER: what an evaluation does to a new video, from its check to its stored frames.
import { folderBlobs } from "../../../platform/blobs/folder-blobs.ts";
import { createFrameStore } from "../../../services/context-builder/frames/frame-store.ts";
import { inspectVideo } from "../../../services/context-builder/frames/inspect.ts";

const [path = "", frames, folder = ""] = process.argv.slice(2);
const { signal } = new AbortController();
const video = { ...(await inspectVideo(path, signal)), withFile: <T>(use: (file: string) => Promise<T>) => use(path) };
const store = createFrameStore({ blobs: folderBlobs(folder), concurrency: 1 });
const [clip] = await store.clips(
  "bench",
  video,
  [{ video: path, frames: Number(frames), width: 800, height: 450 }],
  signal,
);
if (!clip || clip instanceof Error) throw clip;
console.log(JSON.stringify(clip.frames.map(({ time }) => time)));
