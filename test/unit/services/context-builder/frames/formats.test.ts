import { copyFile, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { beforeAll, expect, test } from "vitest";
import { sampleIndices } from "../../../../../core/evaluation/sampling.ts";
import { frameBench, request, storedVideo } from "../../../../support/data/frames.ts";
import { ffmpegIn, makeNumberedVideo, readFrameNumber } from "../../../../support/data/videos.ts";
import { scratch } from "../../../../support/scratch.ts";

const folder = scratch();
const bench = frameBench();
const SIX_OF_THIRTY = [0, 5, 11, 17, 23, 29];
const SHOWN_SIZES = { "odd.mkv": [67, 45], "hevc.mp4": [96, 64] };

beforeAll(() => makeNumberedVideo(join(folder, "plain.mp4"), { id: 7, frames: 30 }));

async function sample(name, requests = [request()]) {
  return bench.clips(await storedVideo(join(folder, name)), requests);
}

test.each([
  ["odd.mkv", "-vf scale=67:45 -pix_fmt yuv444p"],
  ["wide-pixels.mp4", "-vf scale=32:48,setsar=2"],
  ["ten-bit.mp4", "-pix_fmt yuv420p10le"],
  ["hevc.mp4", "-c:v libx265 -preset ultrafast -x265-params log-level=none -vf scale=96:64"],
  ["vp9.webm", "-c:v libvpx-vp9 -deadline realtime"],
  ["av1.mkv", "-c:v libaom-av1 -cpu-used 8"],
  ["b-frames.avi", "-c:v mpeg4 -bf 2 -q:v 2"],
  ["late-start.ts", "-c copy"],
  ["with-sound.mkv", "-f lavfi -i sine=d=4 -c:v copy -c:a aac"],
  ["cover.mp4", "-i plain.mp4 -map 1 -map 0 -filter:v:0 trim=end_frame=1 -c:v:0 png -disposition:v:0 attached_pic"],
])("%s gives the same frames as a plain video", async (name, args) => {
  await ffmpegIn(folder, `-i plain.mp4 ${args} ${name}`);
  const video = await storedVideo(join(folder, name));
  const [whole, span] = await bench.clips(video, [request(), request({ start: 1, end: 2, frames: 2 })]);
  expect([video.width, video.height]).toEqual(SHOWN_SIZES[name] ?? [64, 48]);
  expect(await bench.shown(whole)).toEqual(SIX_OF_THIRTY);
  expect(await bench.shown(span)).toEqual([10, 19]);
  expect(whole.damaged).toBe(false);
  expect(await sharp(await bench.jpegOf(whole.frames[0])).metadata()).toMatchObject({ width: 80, height: 60 });
});

test("a bare stream, whose packets have no times, is read too", async () => {
  await ffmpegIn(folder, "-i plain.mp4 -c copy bare.h264");
  expect(await bench.shown((await sample("bare.h264"))[0])).toEqual(SIX_OF_THIRTY);
});

test("a rotation tag is obeyed", async () => {
  await ffmpegIn(folder, "-i plain.mp4 -vf transpose=cclock rotated.mp4");
  // How ffmpeg writes the tag differs between versions, so set the track's matrix to a quarter turn clockwise.
  const bytes = await readFile(join(folder, "rotated.mp4"));
  const matrix = bytes.indexOf("tkhd") + 44;
  for (const [cell, value] of [0, 1, 0, -1, 0].entries()) bytes.writeInt32BE(value << 16, matrix + cell * 4);
  await writeFile(join(folder, "rotated.mp4"), bytes);
  const video = await storedVideo(join(folder, "rotated.mp4"));
  expect(video).toMatchObject({ width: 64, height: 48 });
  expect(await bench.shown((await bench.clips(video))[0])).toEqual(SIX_OF_THIRTY);
});

test("a variable frame rate neither adds frames nor drops them", async () => {
  await ffmpegIn(folder, "-i plain.mp4 -vf select='lt(n,10)+not(mod(n,5))' variable.mkv");
  const [whole, span] = await sample("variable.mkv", [request({ frames: 14 }), request({ start: 1.2, frames: 3 })]);
  expect(await bench.shown(whole)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 25]);
  expect(span.frames.map(({ index, time }) => [index, time])).toEqual([
    [11, 1.5],
    [12, 2],
    [13, 2.5],
  ]);
});

test("frames that an edit list hides do not count", async () => {
  await ffmpegIn(folder, "-ss 1 -i plain.mp4 -c copy trimmed.mp4");
  const video = await storedVideo(join(folder, "trimmed.mp4"));
  expect(video).toMatchObject({ frameCount: 20, duration: 2 });
  expect(await bench.shown((await bench.clips(video))[0])).toEqual([10, 13, 17, 21, 25, 29]);
});

test("the picture may change size midway", async () => {
  await ffmpegIn(folder, "-i plain.mp4 -vf trim=end_frame=12 -bf 0 small.h264");
  await ffmpegIn(folder, "-i plain.mp4 -vf trim=start_frame=12,setpts=PTS-STARTPTS,scale=128:64 -bf 0 large.h264");
  await ffmpegIn(folder, "-i concat:small.h264|large.h264 -c copy resized.mp4");
  expect(await bench.shown((await sample("resized.mp4"))[0])).toEqual(SIX_OF_THIRTY);
});

test.each([
  ["cut.mp4", "-movflags +faststart"],
  ["cut.mkv", "-f matroska"],
])("%s, whose header promises more than its tail holds, gives the frames that are whole", async (name, args) => {
  await ffmpegIn(folder, `-i plain.mp4 -g 1 ${args} ${name}`);
  const bytes = await readFile(join(folder, name));
  await writeFile(join(folder, name), bytes.subarray(0, Math.floor(bytes.length * 0.7)));
  const [clip] = await sample(name);
  const shown = await bench.shown(clip);
  expect(shown.at(-1)).toBeLessThan(29);
  expect(shown).toEqual(sampleIndices(shown.at(-1) + 1, 6));
  expect(clip.damaged).toBe(true);
});

test("a header's count of frames is not believed", async () => {
  await ffmpegIn(folder, "-i plain.mp4 -c:v mpeg4 -q:v 2 boastful.avi");
  const bytes = await readFile(join(folder, "boastful.avi"));
  for (const count of [bytes.indexOf("avih") + 24, bytes.indexOf("strh") + 40]) bytes.writeUInt32LE(9000, count);
  await writeFile(join(folder, "boastful.avi"), bytes);
  const video = await storedVideo(join(folder, "boastful.avi"));
  expect(video).toMatchObject({ frameCount: 30, duration: 3 });
  expect(await bench.shown((await bench.clips(video))[0])).toEqual(SIX_OF_THIRTY);
});

test.each([
  ["rounded-up.mp4", "-vf setpts=PTS*1.2 -r 25/3"],
  ["rounded-down.mp4", "-vf setpts=PTS*1.1 -r 100/11"],
  ["pauses.mkv", "-vf select='lt(n,4)+gt(n,21)'"],
])("the cache of %s has the frames of ffmpeg's own copy at 1 fps", async (name, args) => {
  await ffmpegIn(folder, `-i plain.mp4 ${args} ${name}`);
  await ffmpegIn(folder, `-i ${name} -vf fps=1 -q:v 2 ${name}-%d.jpg`);
  const copy = (await readdir(folder)).filter((file) => file.startsWith(`${name}-`)).sort();
  const due = await Promise.all(copy.map(async (file) => readFrameNumber(await readFile(join(folder, file)))));
  const sampling = { most: 16, policy: "uniform", source: "cache" };
  const [clip] = await sample(name, [request({ sampling, frames: copy.length, width: 32, height: 24 })]);
  expect(await bench.shown(clip)).toEqual(due.map(({ index }) => index));
  expect(await sharp(await bench.jpegOf(clip.frames[0])).metadata()).toMatchObject({ width: 32, height: 24 });
  expect(clip.miscounted).toBe(false);
});

test("packets that do not decode are not counted", async () => {
  await ffmpegIn(folder, "-i plain.mp4 -g 1 -movflags +faststart zeroed.mp4");
  const bytes = await readFile(join(folder, "zeroed.mp4"));
  const sizes = bytes.indexOf("stsz") + 16;
  const lastTen = Array.from({ length: 10 }, (_, step) => bytes.readUInt32BE(sizes + (20 + step) * 4));
  await writeFile(join(folder, "zeroed.mp4"), bytes.fill(0, bytes.length - lastTen.reduce((a, b) => a + b)));
  const video = await storedVideo(join(folder, "zeroed.mp4"));
  const [clip] = await bench.clips(video);
  expect(video.frameCount).toBe(30);
  expect(await bench.shown(clip)).toEqual([0, 3, 7, 11, 15, 19]);
  const sampling = { most: 64, policy: "uniform", source: "raw" };
  const [all] = await bench.clips(video, [request({ frames: 30, sampling })]);
  expect([all.frames.length, all.miscounted]).toEqual([20, true]);
  expect(clip.damaged).toBe(true);
});

test("HD colours come out as they went in", async () => {
  const filters = "color=0x20c040:s=64x48:d=0.2,format=rgb24,scale=out_color_matrix=bt709,format=yuv420p";
  await ffmpegIn(folder, `-f lavfi -i ${filters} -colorspace bt709 green.mp4`);
  const [{ frames }] = await sample("green.mp4");
  const { channels } = await sharp(await bench.jpegOf(frames[0])).stats();
  for (const [channel, value] of [0x20, 0xc0, 0x40].entries()) {
    expect(Math.abs(channels[channel].mean - value)).toBeLessThan(4);
  }
});

test.each(["-a 'b' \"c\" 100%d: [x];.mp4", "concat:视频 é.mp4"])("the name %s is only a name", async (name) => {
  await copyFile(join(folder, "plain.mp4"), join(folder, name));
  const fresh = frameBench();
  expect(await fresh.shown((await fresh.clips(await storedVideo(join(folder, name))))[0])).toEqual(SIX_OF_THIRTY);
});
