import { execFile } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";
import sharp from "sharp";
import { encodeVideo } from "../../../platform/media/ffmpeg.ts";

const GRID = 4;

/** Raw RGB of a 4×4 grid of black and white blocks: the bits of the id, then those of the index. */
export function numberedFrame(id: number, index: number, width = 64, height = 48) {
  const bits = (id << 8) | (index & 255);
  const pixels = Buffer.alloc(width * height * 3);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const column = Math.floor(((pixel % width) * GRID) / width);
    const row = Math.floor((Math.floor(pixel / width) * GRID) / height);
    if (bits & (0x8000 >> (row * GRID + column))) pixels.fill(255, pixel * 3, pixel * 3 + 3);
  }
  return pixels;
}

/** An MP4 whose every frame shows the video's id (0–255) and its own index (modulo 256). */
export async function makeNumberedVideo(
  path: string,
  options: { id: number; frames: number; fps?: number; width?: number; height?: number },
) {
  const { id, frames, fps = 10, width = 64, height = 48 } = options;
  await mkdir(dirname(path), { recursive: true });
  const pictures = Array.from({ length: frames }, (_, index) => numberedFrame(id, index, width, height));
  await encodeVideo({ frames: pictures, width, height, fps, path });
}

/** Reads a numbered frame at any scale. Throws when a block is neither black nor white. */
export async function readFrameNumber(jpeg: Uint8Array) {
  const { data, info } = await sharp(jpeg).greyscale().raw().toBuffer({ resolveWithObject: true });
  let bits = 0;
  for (let block = 0; block < GRID * GRID; block++) {
    const x = Math.floor((((block % GRID) + 0.5) * info.width) / GRID);
    const y = Math.floor(((Math.floor(block / GRID) + 0.5) * info.height) / GRID);
    const grey = data[y * info.width + x];
    if (grey > 80 && grey < 175) throw new Error(`Not a numbered frame: block ${block} is grey (${grey})`);
    bits = (bits << 1) | (grey > 127 ? 1 : 0);
  }
  return { id: bits >> 8, index: bits & 255 };
}

/** Runs the real ffmpeg in a folder, to make a variant of a video. The arguments are split at spaces. */
export async function ffmpegIn(folder: string, args: string) {
  await promisify(execFile)("ffmpeg", ["-v", "error", "-y", "-nostdin", ...args.split(" ")], { cwd: folder });
}
