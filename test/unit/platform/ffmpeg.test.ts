import { execFile, execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { encodeVideo, ffmpegVersion, runFfmpeg } from "../../../platform/media/ffmpeg.ts";
import { makeNumberedVideo } from "../../support/data/videos.ts";
import { scratch } from "../../support/scratch.ts";

/** A job that never ends, and whose process writes a file once it runs. */
function endless(more = {}) {
  const cwd = scratch();
  const done = runFfmpeg({
    inputs: [{ source: "/dev/zero", options: "-v error -re -f rawvideo -video_size 16x16".split(" ") }],
    outputs: [{ target: join(cwd, "out"), options: ["-f", "framecrc"] }],
    deadlineSeconds: 170,
    ...more,
  }).catch((error) => error);
  return {
    done,
    running: () => vi.waitUntil(async () => (await readdir(cwd)).length > 0, { timeout: 60_000 }),
    pids: () =>
      readdirSync("/proc")
        .filter((pid) => /^\d+$/.test(pid) && commandOf(pid).includes(cwd))
        .map(Number),
  };
}

function commandOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8");
  } catch {
    return "";
  }
}

test("the version is the installed one", async () => {
  const banner = execFileSync(process.env.FFMPEG_PATH ?? "ffmpeg", ["-version"], { encoding: "utf8" });
  expect(banner).toContain(`ffmpeg version ${await ffmpegVersion()} `);
});

test("no process outlives an abort", async () => {
  const controller = new AbortController();
  const job = endless({ signal: controller.signal });
  await job.running();
  expect(job.pids()).toHaveLength(1);
  controller.abort();
  expect(await job.done).toBe(controller.signal.reason);
  expect(job.pids()).toEqual([]);
});

test.each([0, 0.3])("no process outlives a deadline of %f s", async (deadlineSeconds) => {
  const job = endless({ deadlineSeconds });
  expect(await job.done).toMatchObject({ name: "FfmpegFailure", kind: "deadline" });
  expect(job.pids()).toEqual([]);
});

test.each(["SIGKILL", "SIGTERM"])("%s from outside is not blamed on the input", async (signal) => {
  const job = endless();
  await job.running();
  process.kill(job.pids()[0], signal);
  expect(await job.done).toMatchObject({ name: "FramegaugeError", reason: "FFMPEG_INTERRUPTED" });
});

test("without ffmpeg, the error says how to get it", async () => {
  const script = `import("./platform/media/ffmpeg.ts").then((m) => m.ffmpegVersion()).catch((e) => console.log(e.reason, e.message))`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--import", "tsx", "-e", script], {
    env: { PATH: scratch() },
  });
  expect(stdout).toMatch(/^FFMPEG_MISSING ffmpeg is not installed.*apt-get install ffmpeg/);
});

test("the same frames make the same file, at any size and under any name", async () => {
  const paths = ["-a 'b': 100%d.mp4", "视频"].map((name) => join(scratch(), name));
  for (const path of paths) await makeNumberedVideo(path, { id: 1, frames: 3, width: 33, height: 17 });
  expect(await readFile(paths[0])).toEqual(await readFile(paths[1]));
});

test.each([
  ["a frame of the wrong size", [Buffer.alloc(768), Buffer.alloc(5)], /768 bytes, not 5/],
  ["no frames", [], /ffmpeg exited/],
])("%s leaves no file", async (_name, frames, message) => {
  const folder = scratch();
  const path = join(folder, "v.mp4");
  await expect(encodeVideo({ frames, width: 16, height: 16, fps: 10, path })).rejects.toThrow(message);
  expect(await readdir(folder)).toEqual([]);
});
