import { FfmpegFailure } from "../../../platform/media/ffmpeg.ts";
import { FRAME_LIMIT, MediaError } from "./media-error.ts";

/** What ffmpeg's log shows, and what that means. The first match wins. */
const CAUSES: [RegExp, string][] = [
  [
    /Format not on whitelist/,
    "The file is not a video in a format that framegauge reads. Playlists and single pictures are not.",
  ],
  [/exceeds specified max pixel count/, `The video is too large: ${FRAME_LIMIT}.`],
  [
    /No such filter: 'zscale'/,
    "The video is HDR, and the installed ffmpeg was built without zscale, which tone-maps it.",
  ],
  [/\(attached pic\).*matches no streams/s, "The file has no video stream, only cover art."],
  [/matches no streams/, "The file has no video stream."],
  [/moov atom not found/, "The file is not a video, or was cut off before its index was written."],
  [/Decoder \(codec .*\) not found|no decoder found/, "The installed ffmpeg has no decoder for this video's codec."],
  [/^Input #0|Error while decoding/m, "The video is damaged: no frame of it decodes."],
];

/** Rethrows an ffmpeg error, as a MediaError if the file is at fault. The log contains paths, so it is not quoted. */
export function blameFile(error: unknown): never {
  if (!(error instanceof FfmpegFailure)) throw error;
  if (error.kind === "deadline") throw new MediaError(`The video could not be read: ${error.message}.`);
  if (error.kind === "crash") throw new MediaError("The video made ffmpeg crash.");
  const cause = CAUSES.find(([sign]) => sign.test(error.stderr))?.[1];
  throw new MediaError(cause ?? "The file is not a video, or is too damaged to read.");
}
