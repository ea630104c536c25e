/** The most digests in one request that asks which files the server lacks. */
export const DIGESTS_PER_QUESTION = 10_000;

export function isSha256(text: string): boolean {
  return /^[0-9a-f]{64}$/.test(text);
}

/** Subtitles and notes may be next to the videos, and macOS adds a hidden companion file for each file. */
export const VIDEO_NAME = /^[^.].*\.(mp4|m4v|mov|mkv|webm|avi|flv|wmv|mpe?g|m2?ts|ts|ogv|3gp)$/is;

/** Hidden files are left out: macOS adds a `._` companion file for each picture that it copies. */
export const PICTURE_NAME = /^[^.].*\.(jpe?g|png|webp|tiff?|avif|gif)$/is;
