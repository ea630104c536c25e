import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { digestOf } from "../../core/base/digest.ts";
import { FfmpegFailure, ffmpegBuild, requireH264, runFfmpeg } from "./ffmpeg.ts";

const DEADLINE_SECONDS = 600;

const INPUT = "-v error -xerror -progress pipe:1 -f image2pipe -c:v mjpeg".split(" ");
const OUTPUT = [
  // Each frame is a key frame at a fixed quantiser, so a clip has the same pixels at any position in the file.
  "-c:v libx264 -preset veryfast -g 1 -qp 18 -threads 1",
  // Every decoder takes 4:2:0, whose sides must be even.
  "-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:flags=bicubic+bitexact+accurate_rnd:out_range=tv -pix_fmt yuv420p",
  "-fflags +bitexact -flags:v +bitexact -movflags +faststart -abort_on empty_output -f mp4",
].flatMap((options) => options.split(" "));

/** Changes whenever the same frames might give other bytes. */
export async function mp4Recipe(): Promise<string> {
  return digestOf([(await ffmpegBuild()).version, INPUT, OUTPUT]);
}

/** An H.264 file of JPEGs of one size: each once, in order, and for the same time. */
export async function encodeMp4(jpegs: Buffer[], frameSeconds: number, signal?: AbortSignal): Promise<Buffer> {
  await requireH264();
  const rate = ["-framerate", `1000/${Math.round(frameSeconds * 1000)}`];
  const { passthrough } = await ffmpegBuild();
  const folder = await mkdtemp(join(tmpdir(), "framegauge-mp4-"));
  try {
    const { stdout } = await runFfmpeg({
      inputs: [{ source: Readable.from(jpegs, { objectMode: false }), options: [...INPUT, ...rate] }],
      outputs: [{ target: "frames.mp4", options: [...passthrough, ...OUTPUT] }],
      cwd: folder,
      deadlineSeconds: DEADLINE_SECONDS,
      signal,
    });
    // ffmpeg silently skips input that is not a picture.
    const written = Number([...stdout.matchAll(/^frame=(\d+)/gm)].at(-1)?.[1]);
    if (written !== jpegs.length)
      throw new FfmpegFailure("refusal", `ffmpeg read ${written} of ${jpegs.length} frames`);
    return await readFile(join(folder, "frames.mp4"));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
