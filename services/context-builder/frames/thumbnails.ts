import { mkdtemp, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { THUMBNAIL } from "../../../core/studies/probes/building/pictures.ts";
import { ffmpegBuild, localInput, runFfmpeg } from "../../../platform/media/ffmpeg.ts";
import { blameFile } from "./ffmpeg-faults.ts";
import { MediaError } from "./media-error.ts";

export interface Thumbnails {
  count: number;
  read(index: number): Promise<Uint8Array>;
}

/** Rounding up makes each thumbnail the frame that is on show at its time, and never a later one. */
const FILTERS = [
  "setpts=PTS-STARTPTS",
  `fps=${THUMBNAIL.perSecond}:round=up`,
  `scale=${THUMBNAIL.width}:${THUMBNAIL.height}:flags=area`,
  "format=rgb24",
].join(",");

/** Decodes a whole video into thumbnails, which stay on disk until `use` ends: an hour of them is 265 MB. */
export async function withThumbnails<T>(
  { path, seconds }: { path: string; seconds: number },
  signal: AbortSignal,
  use: (thumbnails: Thumbnails) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "framegauge-thumbnails-"));
  try {
    const { passthrough } = await ffmpegBuild();
    await runFfmpeg({
      // A graph that is rebuilt where the picture changes size would count its time from 0 again.
      inputs: [
        localInput(path, ["-v", "error", "-max_error_rate", "1", "-fflags", "+discardcorrupt", "-reinit_filter", "0"]),
      ],
      outputs: [{ target: "all", options: ["-map", "0:V:0", "-vf", FILTERS, ...passthrough, "-f", "rawvideo"] }],
      cwd: folder,
      deadlineSeconds: 600 + 20 * seconds,
      signal,
    }).catch(blameFile);
    const file = await open(join(folder, "all"));
    try {
      const count = Math.floor((await file.stat()).size / THUMBNAIL.bytes);
      if (count === 0) throw new MediaError("The video is damaged: no frame of it decodes.");
      const read = async (index: number): Promise<Uint8Array> => {
        signal.throwIfAborted();
        return (await file.read(Buffer.alloc(THUMBNAIL.bytes), 0, THUMBNAIL.bytes, index * THUMBNAIL.bytes)).buffer;
      };
      return await use({ count, read });
    } finally {
      await file.close();
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
