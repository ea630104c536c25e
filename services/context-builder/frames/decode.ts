import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { at } from "../../../core/base/collections.ts";
import { ffmpegBuild, ffmpegVersion, localInput, runFfmpeg } from "../../../platform/media/ffmpeg.ts";
import { blameFile } from "./ffmpeg-faults.ts";
import { MediaError } from "./media-error.ts";
import { type Extraction, type Playback, type Size, sizeName, type Timeline, type Wanted } from "./source.ts";

/** Gives every frame a time in microseconds that is later than the one before, and prints it. */
const LOG_FRAMES = [
  "settb=AVTB",
  "setpts='if(gt(PTS,PREV_OUTPTS)+isnan(PREV_OUTPTS),PTS,PREV_OUTPTS+1)'",
  "metadata=mode=add:key=k:value=v",
  "metadata=mode=print:key=k:file=-",
].join(",");

/** Going through RGB turns any matrix, range and depth into the ones that JPEG readers assume. */
const TO_JPEG_COLOURS = [
  "format=rgb24",
  "scale=out_color_matrix=bt601:out_range=pc:flags=bicubic+accurate_rnd",
  "format=yuvj420p",
  "setsar=1",
].join(",");
/** White is at 203 nits, as in ITU-R BT.2408. Möbius keeps the colours below it, and compresses the highlights. */
const TONE_MAPPING =
  "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=mobius:desat=0,zscale=t=bt709:m=bt709:r=tv,format=yuv444p,";
const SCALING = "flags=bicubic+accurate_rnd+full_chroma_int";
const JPEG_OPTIONS = "-c:v mjpeg -q:v 2 -threads 1 -flags +bitexact -enc_time_base 1:1000000 -f image2";

/** Identifies everything that affects a frame's bytes. */
export async function decodeRecipe({ isHdr }: Playback = {}): Promise<string> {
  const filters = [LOG_FRAMES, ...(isHdr ? [TONE_MAPPING] : []), SCALING, TO_JPEG_COLOURS];
  return [`ffmpeg ${await ffmpegVersion()}`, ...filters, JPEG_OPTIONS].join("\n");
}

export interface DecodeJob {
  path: string;
  wanted: Wanted[];
  known: Timeline | undefined;
  isHdr?: boolean;
  /** The filters are not set up anew where the picture changes size, so they still know the time before. */
  keepsFilters?: boolean;
  deadlineSeconds: number;
  signal: AbortSignal;
}

/**
 * Decodes every frame of a file, without seeking, and keeps the wanted ones until `use` ends.
 *
 * ffmpeg can pick frames by count (`n`) or by time (`pts`). The count needs no knowledge of the file, but starts
 * again where the picture changes size. So the first decode picks by count, a later one by time, and in both the
 * log of all frames says which were really picked.
 */
export async function decode<T>(
  job: DecodeJob,
  use: (extraction: Extraction & { complained: boolean }) => Promise<T>,
): Promise<T> {
  const { path, wanted, known, isHdr, keepsFilters, deadlineSeconds, signal } = job;
  const by = known ? "pts" : "n";
  const picks = wanted.map(({ indices, ...size }) => ({
    size,
    // The first frame is always picked, since new versions of ffmpeg fail on an output that gets none.
    values: [...new Set([0, ...indices])]
      .sort((a, b) => a - b)
      .map((index) => (known ? at(known.stamps, index) : index)),
  }));
  const { passthrough, graphFile } = await ffmpegBuild();
  const folder = await mkdtemp(join(tmpdir(), "framegauge-frames-"));
  try {
    // The graph can outgrow the limit on one argument.
    await writeFile(join(folder, "graph"), filterGraph(by, picks, isHdr ? TONE_MAPPING : ""));
    const { stdout, stderr } = await runFfmpeg({
      inputs: [
        localInput(path, [
          "-v",
          "warning",
          "-max_error_rate",
          "1",
          "-fflags",
          "+discardcorrupt",
          ...(keepsFilters ? ["-reinit_filter", "0"] : []),
          graphFile,
          "graph",
        ]),
      ],
      outputs: picks.map(({ size }, output) => ({
        target: `${sizeName(size)}-%d.jpg`,
        options: ["-map", `[out${output}]`, ...passthrough, ...JPEG_OPTIONS.split(" ")],
      })),
      cwd: folder,
      deadlineSeconds,
      signal,
    }).catch(blameFile);

    const frames = readFrameLog(stdout);
    if (!frames.every(({ pts }, index) => pts > (frames[index - 1]?.pts ?? -Infinity))) {
      // Not the first choice, since a filter that turns the picture upright cannot follow a change of size.
      if (!keepsFilters) return await decode({ ...job, keepsFilters: true }, use);
      throw new MediaError("The video's frames have missing times, or times that run backwards.");
    }
    const files = new Map<string, string>();
    for (const { size, values } of picks) {
      const chosen = new Set(values);
      let count = 0;
      frames.forEach((frame, index) => {
        if (chosen.has(frame[by])) files.set(`${sizeName(size)} ${index}`, `${sizeName(size)}-${++count}.jpg`);
      });
    }
    const written = (await readdir(folder)).filter((name) => name.endsWith(".jpg"));
    if (written.sort().join() !== [...files.values()].sort().join()) {
      throw new MediaError(`ffmpeg wrote ${written.length} frames of the video where ${files.size} were due.`);
    }
    return await use({
      timeline: { stamps: frames.map(({ pts }) => pts), damaged: SIGNS_OF_DAMAGE.test(stderr) },
      complained: SIGNS_OF_DAMAGE.test(stderr) || /^\[(h264|hevc|vp9|av1|lib\S+) /m.test(stderr),
      async jpeg(size, index) {
        const file = files.get(`${sizeName(size)} ${index}`);
        return file === undefined ? undefined : readFile(join(folder, file));
      },
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

const SIGNS_OF_DAMAGE =
  /corrupt|error while decoding|decoding error|error submitting packet to decoder|partial file|ended prematurely|damaged/i;

function filterGraph(by: string, picks: { size: Size; values: number[] }[], toneMapping: string): string {
  // A capital V leaves out cover art.
  const all = `[0:V:0]${LOG_FRAMES},split=${picks.length}${picks.map((_, output) => `[all${output}]`).join("")}`;
  const branches = picks.map(
    ({ size: { width, height }, values }, output) =>
      `[all${output}]select='${isAmong(by, values)}',${toneMapping}scale=${width}:${height}:${SCALING},${TO_JPEG_COLOURS}[out${output}]`,
  );
  return [all, ...branches].join(";");
}

/**
 * A binary search over sorted values, since ffmpeg limits an expression's depth and runs it for every frame. `test`
 * returns the expression that applies from the value at an index up to the next value.
 */
export function isAmong(
  variable: string,
  values: number[],
  test = (place: number): string => `eq(${variable},${values[place]})`,
): string {
  const search = (from: number, to: number): string => {
    const middle = (from + to) >>> 1;
    return middle === from
      ? test(from)
      : `if(lt(${variable},${values[middle]}),${search(from, middle)},${search(middle, to)})`;
  };
  return search(0, values.length);
}

function readFrameLog(log: string): { n: number; pts: number }[] {
  const frames = Array.from(log.matchAll(/^frame:(\d+) +pts:(\S+)/gm), ([, n, pts]) => ({
    n: Number(n),
    pts: Number(pts),
  }));
  if (frames.length === 0) throw new MediaError("The video is damaged: no frame of it decodes.");
  return frames;
}
