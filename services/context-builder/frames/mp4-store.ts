import pLimit from "p-limit";
import { digestOf } from "../../../core/base/digest.ts";
import { type Blobs, mp4Key } from "../../../platform/blobs/blobs.ts";
import { readFrame, readMp4, saveMp4 } from "../../../platform/blobs/checked.ts";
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
    const isStored = async (): Promise<boolean> =>
      (await blobs.renew(mp4Key(team, name))) && (await readMp4(blobs, team, name)) !== undefined;
    if (await isStored()) return name;
    return encoders(async () => {
      signal.throwIfAborted();
      // Another evaluation may have made it while this one waited.
      if (await isStored()) return name;
      const jpegs = await Promise.all(hashes.map((hash) => readFrame(blobs, team, hash)));
      if (!jpegs.every((jpeg) => jpeg !== undefined)) {
        return new MediaError("a frame has gone from the frame store; a retry extracts it again");
      }
      try {
        await saveMp4(blobs, team, name, await encodeMp4(jpegs, frameSeconds, signal));
        return name;
      } catch (error) {
        if (!(error instanceof FfmpegFailure)) throw error;
        return new MediaError(`its MP4 could not be made: ${error.message}`);
      }
    });
  };
}
