import { randomUUID } from "node:crypto";
import { access, constants, rename, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { PassThrough, Readable } from "node:stream";
import type { FfmpegCommand } from "fluent-ffmpeg";
import { FramegaugeError } from "../../core/base/errors.ts";
import { MAX_FRAME_PIXELS } from "../../core/base/limits.ts";
import { diskFull } from "../base/disk-full.ts";

export interface FfmpegJob {
  inputs: { source: string | Readable; options: string[] }[];
  outputs: { target: string; options: string[] }[];
  /** The folder that relative names in the options and targets are resolved against. */
  cwd?: string;
  deadlineSeconds: number;
  signal?: AbortSignal;
}

export interface FfmpegOutput {
  stdout: string;
  stderr: string;
}

/** ffmpeg gave up on its input, crashed on it or ran out of time. Faults of the machine are other errors. */
export class FfmpegFailure extends Error {
  readonly kind: "refusal" | "crash" | "deadline";
  readonly stderr: string;

  constructor(kind: FfmpegFailure["kind"], message: string, stderr = "") {
    super(message);
    this.name = "FfmpegFailure";
    this.kind = kind;
    this.stderr = stderr;
  }
}

/** Formats that hold their own data, unlike playlists. Audio is listed so that its refusal can name the format. */
const SELF_CONTAINED_FORMATS =
  "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,nut,rm,dv,ivf,obu,h264,hevc,m4v,mjpeg,yuv4mpegpipe," +
  "gif,apng,mp3,wav,flac,aac";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** An input that opens this one file and nothing else, whatever its name and content say. */
export function localInput(path: string, options: string[] = []): FfmpegJob["inputs"][number] {
  return {
    source: `file:${resolve(path)}`,
    options: [
      "-protocol_whitelist",
      "file",
      "-format_whitelist",
      SELF_CONTAINED_FORMATS,
      "-max_pixels",
      `${MAX_FRAME_PIXELS}`,
      ...options,
    ],
  };
}

/** Runs ffmpeg once. However it ends, the process is gone when the promise settles. */
export async function runFfmpeg(job: FfmpegJob): Promise<FfmpegOutput> {
  await ffmpegBuild();
  return execute(job);
}

export interface FfmpegBuild {
  version: string;
  /** Output options that neither drop nor repeat a frame. */
  passthrough: string[];
  /** The option that reads a complex filter graph from a file. */
  graphFile: string;
  encodesH264: boolean;
}

let build: Promise<FfmpegBuild> | undefined;

/** The installed ffmpeg, and how it spells the options that were renamed between versions. */
export function ffmpegBuild(): Promise<FfmpegBuild> {
  build ??= readBuild().catch((error: unknown) => {
    build = undefined;
    throw error;
  });
  return build;
}

export async function ffmpegVersion(): Promise<string> {
  return (await ffmpegBuild()).version;
}

/** Refuses an ffmpeg that cannot write H.264, which MP4 delivery and generated videos need. */
export async function requireH264(): Promise<void> {
  if (!(await ffmpegBuild()).encodesH264) throw notUsable(`${program()} was built without libx264, which writes MP4s`);
}

function program(): string {
  return process.env.FFMPEG_PATH || "ffmpeg";
}

async function readBuild(): Promise<FfmpegBuild> {
  // The library would pass over an FFMPEG_PATH that is wrong, and run another ffmpeg.
  if (process.env.FFMPEG_PATH) {
    const path = resolve(program());
    const found = await access(path, constants.X_OK).then(
      () => stat(path),
      () => undefined,
    );
    if (!found?.isFile()) throw notUsable(`FFMPEG_PATH names ${path}, which is no program`);
    // Jobs run in folders of their own.
    process.env.FFMPEG_PATH = path;
  }
  const job = { inputs: [], outputs: [{ target: "-", options: ["-encoders"] }], deadlineSeconds: 120 };
  const { stdout: encoders, stderr: banner } = await execute(job).catch((error: unknown) => {
    throw error instanceof FfmpegFailure ? notUsable(`${program()} does not start (${error.message})`) : error;
  });
  // A wrapper, as on a cluster with environment modules, may print lines of its own first.
  const version = /^ffmpeg version (\S+)/m.exec(banner)?.[1];
  // Builds from git have no release number, but their libraries do: 56.70 is release 4.4, 57.28 is 5.1, and 59 is 7.0.
  const library = /^ *libavutil +(\d+)\. *(\d+)/m.exec(banner);
  if (!version || !library) throw notUsable(`${program()} does not give an ffmpeg version`);
  const level = Number(library[1]) * 1000 + Number(library[2]);
  if (level < 56_070) throw notUsable(`${program()} is version ${version}, which is too old`);
  if (!encoders.includes(" mjpeg ")) throw notUsable(`${program()} was built without mjpeg, which writes frames`);
  return {
    version,
    passthrough: [level >= 57_028 ? "-fps_mode" : "-vsync", "passthrough"],
    graphFile: level >= 59_000 ? "-/filter_complex" : "-filter_complex_script",
    encodesH264: encoders.includes(" libx264 "),
  };
}

type Ended = (error: Error | null, stdout?: object, stderr?: object) => void;
const NO_OUTPUT = { get: () => "" };
const MENDED = {
  // fluent-ffmpeg would run ffmpeg twice more, to check options that we never give it.
  _checkCapabilities: (done: () => void) => done(),
  availableEncoders: (done: (error: null, encoders: object) => void) => done(null, {}),
  // Where ffmpeg does not start, it would read output that is not there, and throw outside any caller.
  _spawnFfmpeg(args: string[], options: object, onStart: unknown, onEnd: Ended): void {
    const ended: Ended = (error, stdout = NO_OUTPUT, stderr = NO_OUTPUT) => onEnd(error, stdout, stderr);
    Object.getPrototypeOf(this)._spawnFfmpeg.call(this, args, options, onStart, ended);
  },
};

async function execute({ inputs, outputs, cwd, deadlineSeconds, signal }: FfmpegJob): Promise<FfmpegOutput> {
  const { default: ffmpeg } = await import("fluent-ffmpeg");
  signal?.throwIfAborted();
  const command: FfmpegCommand = Object.assign(ffmpeg({ cwd, stdoutLines: 0 }), MENDED);
  let stopped: { reason: unknown } | undefined;
  const stop = (reason: unknown): void => {
    stopped ??= { reason };
    command.kill("SIGKILL");
  };
  // A stop can come before there is a process to kill.
  command.on("start", () => stopped && command.kill("SIGKILL"));

  for (const { source, options } of inputs) {
    // fluent-ffmpeg reports a stream's error before the process has ended, so the error must not reach it.
    command.input(typeof source === "string" ? source : source.on("error", stop).pipe(new PassThrough()));
    command.inputOptions(...options);
  }
  for (const { target, options } of outputs) command.output(target).outputOptions(...options);

  const onAbort = (): void => stop(signal?.reason);
  signal?.addEventListener("abort", onAbort);
  const timer = setTimeout(
    () => stop(new FfmpegFailure("deadline", `ffmpeg did not finish within ${Math.round(deadlineSeconds)} s`)),
    Math.min(deadlineSeconds * 1000, LONGEST_TIMER_MS),
  );
  try {
    return await new Promise((succeed, fail) => {
      command.on("end", (stdout, stderr) => {
        if (stopped) fail(stopped.reason);
        // ffmpeg may exit with 0 although it could not finish a file.
        else if (/^\S.*: (No space left on device|Disk quota exceeded)$/m.test(stderr ?? ""))
          fail(diskFull("ffmpeg's files"));
        else succeed({ stdout: stdout ?? "", stderr: stderr ?? "" });
      });
      command.on("error", (error, _stdout, stderr) => fail(stopped ? stopped.reason : explain(error, stderr ?? "")));
      command.run();
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
    for (const { source } of inputs) if (typeof source !== "string") source.destroy();
  }
}

/** Separates input errors from machine errors. fluent-ffmpeg gives the exit status only in its message. */
function explain(error: NodeJS.ErrnoException, stderr: string): Error {
  if (error.message === "Cannot find ffmpeg" || error.code === "ENOENT") return notUsable("ffmpeg is not installed");
  const ending = /^ffmpeg (?:exited with code (\d+)|was killed with signal (\w+))/.exec(error.message);
  if (!ending) return error;
  const [summary, code, signal] = ending;
  if (signal && /^SIG(SEGV|ABRT|BUS|FPE|ILL)$/.test(signal))
    return new FfmpegFailure("crash", "ffmpeg crashed", stderr);
  // ffmpeg catches SIGINT and SIGTERM, and exits with 255, or with 123 after several.
  if (signal || code === "255" || code === "123") {
    return new FramegaugeError("unavailable", "FFMPEG_INTERRUPTED", `Something outside stopped ffmpeg: ${summary}.`);
  }
  const shortage =
    /No space left on device|Disk quota exceeded|Too many open files|Resource temporarily unavailable/.exec(stderr);
  if (shortage) return new FramegaugeError("unavailable", "FFMPEG_STARVED", `ffmpeg could not go on: ${shortage[0]}.`);
  return new FfmpegFailure("refusal", error.message.trim(), stderr);
}

function notUsable(cause: string): FramegaugeError {
  return new FramegaugeError(
    "precondition",
    "FFMPEG_MISSING",
    `${cause}. Install ffmpeg 4.4 or later (on Debian or Ubuntu: apt-get install ffmpeg) or set FFMPEG_PATH, ` +
      "then start framegauge again.",
  );
}

export interface VideoToEncode {
  /** Raw RGB24. A frame's buffer may be reused for the next. */
  frames: Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
  width: number;
  height: number;
  fps: number;
  path: string;
  signal?: AbortSignal;
}

/** Writes an H.264 MP4 atomically. The same ffmpeg build always gives the same bytes for the same frames. */
export async function encodeVideo({ frames, width, height, fps, path, signal }: VideoToEncode): Promise<void> {
  async function* checkedFrames(): AsyncIterable<Buffer> {
    for await (const frame of frames) {
      if (frame.length !== width * height * 3) {
        throw new RangeError(`A ${width}×${height} RGB frame has ${width * height * 3} bytes, not ${frame.length}`);
      }
      yield Buffer.from(frame);
    }
  }
  await requireH264();
  const draft = join(dirname(resolve(path)), `.${randomUUID()}.partial`);
  const pixels = width % 2 === 0 && height % 2 === 0 ? "yuv420p" : "yuv444p";
  const input = `-v error -f rawvideo -pix_fmt rgb24 -video_size ${width}x${height} -framerate ${fps}`;
  const output = `-c:v libx264 -preset veryfast -crf 18 -threads 1 -pix_fmt ${pixels} -abort_on empty_output -f mp4`;
  try {
    await runFfmpeg({
      inputs: [{ source: Readable.from(checkedFrames(), { objectMode: false }), options: input.split(" ") }],
      outputs: [{ target: `file:${draft}`, options: output.split(" ") }],
      deadlineSeconds: 3600,
      signal,
    });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
