import { MAX_FRAME_PIXELS } from "../../../core/base/limits.ts";
import { counted } from "../../../core/base/wording.ts";
/**
 * A fault of one video, as opposed to one of the machine. The message is a sentence for the user. It names no
 * path: the caller knows the name that the dataset uses.
 */
export class MediaError extends Error {
  constructor(message: string) {
    super(message);
    this.name = "MediaError";
  }
}

export const FRAME_LIMIT = `a frame may have ${counted(MAX_FRAME_PIXELS, "pixel")}`;

const FILE_FAULTS: Record<string, string> = {
  ENOENT: "The video is missing.",
  ENOTDIR: "The video is missing.",
  ENAMETOOLONG: "The video's name is too long for a file.",
  ERR_INVALID_ARG_VALUE: "The video's name holds a character that no file name can.",
  ELOOP: "The video is a symbolic link that leads back to itself.",
  EACCES: "The video cannot be read: permission denied.",
  EPERM: "The video cannot be read: permission denied.",
};

/** Rethrows an error from reading a video's files, as a MediaError if the video is at fault. */
export function blameVideo(error: NodeJS.ErrnoException): never {
  const message = FILE_FAULTS[error.code ?? ""];
  throw message ? new MediaError(message) : error;
}
