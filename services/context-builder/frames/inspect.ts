import { setMaxListeners } from "node:events";
import type { Stats } from "node:fs";
import { stat } from "node:fs/promises";
import { at, range } from "../../../core/base/collections.ts";
import { digestOf } from "../../../core/base/digest.ts";
import type { VideoShape } from "../../../core/evaluation/plan.ts";
import { frameFolder, listFrames } from "./frame-folder.ts";
import { blameVideo, MediaError } from "./media-error.ts";
import { type Playback, type Source, timesOf } from "./source.ts";
import { videoFile } from "./video-file.ts";

/** A folder has the size of its first picture. */
export interface VideoFacts extends VideoShape, Playback {
  /** SHA-256 of the file, or of the hashes of a folder's frames in order. */
  digest: string;
  kind: "file" | "frames";
  /** Its frames are at `evenTimes`, so that the packet index need not be read again to find a span. */
  evenlyTimed: boolean;
}

/** Checks a video file or a folder of frames cheaply: its packet index and its first frame. */
export async function inspectVideo(path: string, signal: AbortSignal): Promise<VideoFacts> {
  // One signal may well serve many inspections at once.
  setMaxListeners(0, signal);
  try {
    const { kind, source } = await openVideo(path, signal);
    // Side by side, the two share one read of the disk. The digest's fault comes first: unreadable is not damaged.
    const surveying = source.survey();
    const [digest] = await Promise.all([source.digest(), surveying.catch(() => undefined)]);
    const { stamps, ...shape } = await surveying;
    const facts = { digest, kind, ...shape, frameCount: stamps.length };
    const even = evenTimes(facts);
    return {
      ...facts,
      evenlyTimed: timesOf(stamps, shape).every((time, index) => Math.abs(time - at(even, index)) < 1e-5),
    };
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  }
}

export async function inspectAgain(
  path: string,
  { digest }: Pick<VideoFacts, "digest">,
  signal: AbortSignal,
): Promise<VideoFacts> {
  const facts = await inspectVideo(path, signal);
  if (facts.digest === digest) return facts;
  throw new MediaError("The video has changed since it was checked.");
}

export function evenTimes({ duration, frameCount, start = 0 }: VideoShape & Playback): number[] {
  return range(frameCount).map((index) => start + (index * (duration - start)) / frameCount);
}

/** A fingerprint from sizes and times alone, which changes when the video is replaced. */
export async function videoStamp(path: string): Promise<string> {
  // A copy can keep the size and the modification time, but not the time of the last change of status.
  const marks = ({ size, mtimeMs, ctimeMs }: Stats): number[] => [size, mtimeMs, ctimeMs];
  const stats = await stat(path).catch(blameVideo);
  if (!stats.isDirectory()) return digestOf(marks(stats));
  return digestOf((await listFrames(path)).map(({ name, stats }) => [name, ...marks(stats)]));
}

export async function openVideo(
  path: string,
  signal: AbortSignal,
  playback: Playback = {},
): Promise<{ kind: VideoFacts["kind"]; source: Source }> {
  const stats = await stat(path).catch(blameVideo);
  if (stats.isDirectory()) return { kind: "frames", source: await frameFolder(path, signal) };
  // Reading a pipe or a device could last for ever.
  if (!stats.isFile()) throw new MediaError("The video is neither a file nor a folder of frames.");
  if (stats.size === 0) throw new MediaError("The file is empty.");
  return { kind: "file", source: videoFile(path, stats.size, signal, playback) };
}
