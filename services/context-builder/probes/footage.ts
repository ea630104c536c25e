// Cuts a video into clips, measures them and extracts their frames.

import { at, range } from "../../../core/base/collections.ts";
import type { ClipRequest } from "../../../core/evaluation/plan.ts";
import { quantile } from "../../../core/statistics/summary.ts";
import { type MeasuredClip, tooShort, tooStill } from "../../../core/studies/probes/building/clips.ts";
import {
  difference,
  findScenes,
  lookOf,
  motionOf,
  type Stretch,
  sharpnessOf,
  splitEvenly,
  THUMBNAIL,
} from "../../../core/studies/probes/building/pictures.ts";
import type { BuildSettings } from "../../../core/studies/probes/building/settings.ts";
import type { Blobs } from "../../../platform/blobs/blobs.ts";
import { readFrame } from "../../../platform/blobs/checked.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { WithLocalFile } from "../datasets/local-files.ts";
import type { RegisteredVideo } from "../datasets/videos.ts";
import type { FrameStore, StoredVideo } from "../frames/frame-store.ts";
import { openVideo } from "../frames/inspect.ts";
import { MediaError } from "../frames/media-error.ts";
import { type Thumbnails, withThumbnails } from "../frames/thumbnails.ts";

/** In pixels. Enough for a model to read a sign. */
const LONGEST_SIDE = 768;
/** Sharpness is measured at one size, so that one threshold serves every resolution. */
const MEASURED_SIDE = 320;
const LOOKS_PER_SECOND = 4;

export interface FootageTools {
  blobs: Blobs;
  frames: FrameStore;
  withLocalFile: WithLocalFile;
}

/** A fault of the video is returned as a clip with a `failure`. */
export async function measureVideo(
  { blobs, frames, withLocalFile }: FootageTools,
  video: RegisteredVideo,
  settings: BuildSettings,
  { team, signal }: Caller,
): Promise<MeasuredClip[]> {
  const { name, facts } = video;
  const unmeasured = { video: name, frames: [], motion: 0, sharpness: 0, looks: [] };

  async function measureStretch(thumbnails: Thumbnails, { first, last }: Stretch): Promise<MeasuredClip> {
    const clip = { ...unmeasured, start: first / THUMBNAIL.perSecond, end: last / THUMBNAIL.perSecond };
    if (tooShort(clip, settings)) return clip;
    const every = (step: number): Promise<Uint8Array[]> =>
      Promise.all(range(Math.floor((last - first) / step) + 1).map((index) => thumbnails.read(first + index * step)));
    const motion = motionOf(await every(THUMBNAIL.perSecond));
    return { ...clip, motion, looks: (await every(THUMBNAIL.perSecond / LOOKS_PER_SECOND)).map(lookOf) };
  }

  async function measureFile(path: string): Promise<MeasuredClip[]> {
    if ((await (await openVideo(path, signal)).source.digest()) !== facts.digest) {
      throw new MediaError("The video has changed since it was checked.");
    }
    const clips = await withThumbnails({ path, seconds: facts.duration }, signal, async (thumbnails) => {
      const stretches = findScenes(await stepsOf(thumbnails)).flatMap((scene) =>
        splitEvenly(scene, settings.maxClipSeconds),
      );
      const measured: MeasuredClip[] = [];
      for (const stretch of stretches) measured.push(await measureStretch(thumbnails, stretch));
      return measured;
    });
    const wanted = clips.filter((clip) => !tooShort(clip, settings) && !tooStill(clip, settings));
    const stored: StoredVideo = { ...facts, withFile: (use) => use(path) };
    const sampled = await frames.clips(
      team,
      stored,
      wanted.map((clip) => everySecond(clip, facts)),
      signal,
    );
    for (const [index, clip] of wanted.entries()) {
      const found = at(sampled, index);
      if (found instanceof MediaError) clip.failure = found.message;
      else Object.assign(clip, { frames: found.frames, sharpness: await medianSharpness(blobs, team, found.frames) });
    }
    return clips;
  }

  try {
    return await withLocalFile(video, { team, signal }, measureFile);
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof MediaError)) throw error;
    return [{ ...unmeasured, start: 0, end: facts.duration, failure: error.message }];
  }
}

async function stepsOf({ count, read }: Thumbnails): Promise<number[]> {
  const steps: number[] = [];
  for (let index = 1, before = await read(0); index < count; index++) {
    const after = await read(index);
    steps.push(difference(before, after));
    before = after;
  }
  return steps;
}

/** Includes the first frame and the last. */
function everySecond({ video, start, end }: MeasuredClip, { width, height }: RegisteredVideo["facts"]): ClipRequest {
  const fitted = (side: number): number =>
    2 * Math.max(1, Math.round((side * Math.min(1, LONGEST_SIDE / Math.max(width, height))) / 2));
  return { video, start, end, frames: Math.round(end - start) + 1, width: fitted(width), height: fitted(height) };
}

async function medianSharpness(blobs: Blobs, team: string, frames: { hash: string }[]): Promise<number> {
  const { default: sharp } = await import("sharp");
  const values: number[] = [];
  for (const { hash } of frames) {
    const picture = sharp(await readFrame(blobs, team, hash));
    const fitted = picture.resize(MEASURED_SIDE, MEASURED_SIDE, { fit: "inside", withoutEnlargement: true });
    const { data, info } = await fitted.greyscale().raw().toBuffer({ resolveWithObject: true });
    values.push(sharpnessOf(data, info.width, info.height));
  }
  return quantile(values, 0.5);
}
