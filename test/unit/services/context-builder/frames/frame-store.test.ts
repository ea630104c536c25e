import { readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { beforeEach, expect, test, vi } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { sha256 } from "../../../../../core/base/digest.ts";
import { frameKey } from "../../../../../platform/blobs/blobs.ts";
import { folderBlobs } from "../../../../../platform/blobs/folder-blobs.ts";
import * as ffmpeg from "../../../../../platform/media/ffmpeg.ts";
import { createFrameStore } from "../../../../../services/context-builder/frames/frame-store.ts";
import { MediaError } from "../../../../../services/context-builder/frames/media-error.ts";
import { frameBench, never, request, storedVideo } from "../../../../support/data/frames.ts";
import { makeNumberedVideo, numberedFrame, readFrameNumber } from "../../../../support/data/videos.ts";
import { scratch } from "../../../../support/scratch.ts";

// The real ffmpeg runs; the spy only counts.
const runFfmpeg = vi.spyOn(ffmpeg, "runFfmpeg");
const decodes = () => runFfmpeg.mock.calls.filter(([job]) => job.cwd).length;

const path = join(scratch(), "v.mp4");
await makeNumberedVideo(path, { id: 9, frames: 100 });
const video = await storedVideo(path);

beforeEach(() => {
  video.opened = 0;
  runFfmpeg.mockClear();
});

test("a whole video takes one process, and gives the paper's frames under their hashes", async () => {
  const bench = frameBench();
  const [clip] = await bench.clips(video);
  expect(runFfmpeg).toHaveBeenCalledTimes(1);
  expect(clip).toMatchObject({ repeated: false, damaged: false });
  expect(clip.frames.map(({ time }) => time)).toEqual([0, 1.9, 3.9, 5.9, 7.9, 9.9]);
  for (const [step, index] of [0, 19, 39, 59, 79, 99].entries()) {
    const jpeg = await bench.jpegOf(clip.frames[step]);
    expect(clip.frames[step]).toMatchObject({ index, hash: sha256(jpeg) });
    expect(await readFrameNumber(jpeg)).toEqual({ id: 9, index });
  }
});

test("checking a video decodes only its start", async () => {
  await storedVideo(path);
  const [[job]] = runFfmpeg.mock.calls;
  const outputs = job.outputs.map((output) => ({ ...output, options: ["-v", "verbose", ...output.options] }));
  const { stderr } = await runFfmpeg({ ...job, outputs });
  expect(Number(/(\d+) frames decoded/.exec(stderr)[1])).toBeLessThan(20);
});

test("one decode serves several spans and sizes", async () => {
  const bench = frameBench();
  const [large, middle, short, empty] = await bench.clips(video, [
    request({ start: 2, end: 4, frames: 3, width: 201, height: 99 }),
    request({ frames: 1 }),
    request({ start: 9.7 }),
    request({ start: 10, width: 32 }),
  ]);
  expect(runFfmpeg).toHaveBeenCalledTimes(1);
  expect(await bench.shown(large)).toEqual([20, 29, 39]);
  expect(await sharp(await bench.jpegOf(large.frames[0])).metadata()).toMatchObject({ width: 201, height: 99 });
  expect(await bench.shown(middle)).toEqual([49]);
  expect(await bench.shown(short)).toEqual([97, 97, 97, 98, 98, 99]);
  expect([large.repeated, short.repeated]).toEqual([false, true]);
  expect(empty).toEqual(new MediaError("No frame lies between 10 s and the end. The video's last frame is at 9.9 s."));
});

test("a span that is empty is an error even when nothing else is asked", async () => {
  const [clip] = await frameBench().clips(video, [request({ start: 11 })]);
  expect(clip.message).toMatch(/No frame lies between 11 s/);
});

test("a wrong frame count costs a second decode and changes no frame", async () => {
  const bench = frameBench();
  const [clip] = await bench.clips({ ...video, frameCount: 140 });
  expect(decodes()).toBe(2);
  expect(await bench.shown(clip)).toEqual([0, 19, 39, 59, 79, 99]);
});

test("hundreds of frames come from one decode", async () => {
  const long = join(scratch(), "long.mp4");
  await makeNumberedVideo(long, { id: 1, frames: 600 });
  const bench = frameBench();
  const spans = range(10).map((step) => request({ start: step * 6, end: step * 6 + 6, frames: 60, width: 32 }));
  const clips = await bench.clips(await storedVideo(long), spans);
  expect(decodes()).toBe(1);
  expect((await Promise.all(clips.map(bench.shown))).flat()).toEqual(range(600).map((index) => index % 256));
});

test("a stored frame is not extracted again, even by another store, but is for another team", async () => {
  const bench = frameBench();
  const [first, second] = await Promise.all([bench.clips(video), bench.clips(video)]);
  expect(second).toEqual(first);
  expect(await frameBench(bench.root).clips(video)).toEqual(first);
  expect(video.opened).toBe(1);
  await bench.store.clips("other", video, [request()], never);
  expect(video.opened).toBe(2);
});

test("two stores can fill one folder at the same time", async () => {
  const root = scratch();
  const requests = [request(), request({ frames: 5 })];
  const apart = await Promise.all(requests.map((one) => frameBench(root).clips(video, [one])));
  expect(await frameBench(root).clips(video, requests)).toEqual(apart.flat());
  expect(video.opened).toBe(2);
});

test("a frame that has gone, or an index that does not read, is made again", async () => {
  const bench = frameBench();
  const [clip] = await bench.clips(video);
  await rm(join(bench.root, frameKey("team", clip.frames[2].hash)));
  expect(await bench.clips(video)).toEqual([clip]);
  expect(await bench.shown(clip)).toEqual([0, 19, 39, 59, 79, 99]);

  const index = await readdir(join(bench.root, "team/extracted"), { recursive: true, withFileTypes: true });
  for (const entry of index.filter((entry) => entry.isFile())) await writeFile(join(entry.parentPath, entry.name), "");
  expect(await bench.clips(video)).toEqual([clip]);
  expect(video.opened).toBe(3);
});

test("a video that breaks later fails only the clips that are not stored", async () => {
  const bench = frameBench();
  const [stored] = await bench.clips(video);
  const gone = { ...video, withFile: (use) => use(`${path}.gone`) };
  const results = await bench.clips(gone, [request(), request({ frames: 5 })]);
  expect(results).toEqual([stored, new MediaError("The video is missing.")]);
});

test("a replaced video stores nothing under the old digest", async () => {
  const other = join(scratch(), "other.mp4");
  await makeNumberedVideo(other, { id: 10, frames: 100 });
  const bench = frameBench();
  const results = await bench.clips({ ...video, withFile: (use) => use(other) });
  expect(results).toEqual([new MediaError("The video has changed since it was checked.")]);
  expect(await readdir(bench.root)).toEqual([]);
});

test("a fault of the blob store is thrown as itself", async () => {
  const fault = Object.assign(new Error("read-only"), { code: "EACCES" });
  const blobs = { ...folderBlobs(scratch()), put: () => Promise.reject(fault) };
  await expect(createFrameStore({ blobs, concurrency: 1 }).clips("team", video, [request()], never)).rejects.toBe(
    fault,
  );
});

test("decodes wait for a place, and an abort ends the wait", async () => {
  const bench = frameBench(scratch(), 1);
  let release: (() => void) | undefined;
  const slow = { ...video, withFile: (use) => new Promise((resolve) => (release = resolve)).then(() => use(path)) };
  const first = bench.clips(slow);
  await vi.waitUntil(() => release, { timeout: 60_000 });

  const controller = new AbortController();
  const sameVideo = bench.clips(video, [request()], controller.signal);
  const otherTeam = bench.store.clips("other", video, [request()], never);
  controller.abort(new Error("stop"));
  await expect(sameVideo).rejects.toBe(controller.signal.reason);
  // Another store has had time for a whole decode, and the waiting call has not begun its own.
  await frameBench().clips({ ...video, withFile: (use) => use(path) });
  expect(video.opened).toBe(0);

  release();
  expect(await otherTeam).toEqual(await first);
});

test("a folder's frames come in natural order, and a bad one fails only its clips", async () => {
  const folder = scratch();
  for (const index of range(12)) {
    const picture = sharp(numberedFrame(3, index), { raw: { width: 64, height: 48, channels: 3 } });
    await picture.toFile(join(folder, `frame ${index}.${index % 2 ? "png" : "JPG"}`));
  }
  for (const name of ["._frame 1.png", "notes.txt", "frame 12.png"]) await writeFile(join(folder, name), "x");
  const frames = await storedVideo(folder);
  const bench = frameBench();
  const [whole, span] = await bench.clips(frames, [request(), request({ end: 12 })]);
  expect(frames).toMatchObject({ kind: "frames", frameCount: 13, duration: 13 });
  expect(whole).toEqual(new MediaError('The frame "frame 12.png" is damaged, or is not a picture.'));
  expect(await bench.shown(span)).toEqual([0, 2, 4, 6, 8, 11]);
});
