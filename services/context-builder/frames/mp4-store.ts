import pLimit from "p-limit";
import { digestOf } from "../../../core/base/digest.ts";
import { type Blobs, frameKey, mp4Key } from "../../../platform/blobs/blobs.ts";
import { FfmpegFailure } from "../../../platform/media/ffmpeg.ts";
import { encodeMp4, mp4Recipe } from "../../../platform/media/mp4.ts";
import { MediaError } from "./media-error.ts";

export interface Mp4Content {
  hashes: string[];
  frameSeconds: number;
}

/** Makes sure that one file holds these stored frames, in this order, and gives its name. */
export type Mp4Store = (team: string, content: Mp4Content, signal: AbortSignal) => Promise<string | MediaError>;

/** A file's name is derived from all its inputs, so an existing file is reused and a lost file is made again. */
export function createMp4Store({ blobs, concurrency }: { blobs: Blobs; concurrency: number }): Mp4Store {
  const encoders = pLimit(concurrency);
  return async (team, { hashes, frameSeconds }, signal) => {
    const name = digestOf([await mp4Recipe(), hashes, frameSeconds]);
    const key = mp4Key(team, name);
    if (await blobs.renew(key)) return name;
    return encoders(async () => {
      signal.throwIfAborted();
      // Another evaluation may have made it while this one waited.
      if (await blobs.has(key)) return name;
      const jpegs = await Promise.all(hashes.map((hash) => blobs.get(frameKey(team, hash))));
      if (!jpegs.every((jpeg) => jpeg !== undefined)) {
        return new MediaError("a frame has gone from the frame store; a retry extracts it again");
      }
      try {
        await blobs.put(key, await encodeMp4(jpegs, frameSeconds, signal));
        return name;
      } catch (error) {
        if (!(error instanceof FfmpegFailure)) throw error;
        return new MediaError(`its MP4 could not be made: ${error.message}`);
      }
    });
  };
}
