import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import * as ffmpeg from "../../../../../platform/media/ffmpeg.ts";
import { decode } from "../../../../../services/context-builder/frames/decode.ts";
import { skim } from "../../../../../services/context-builder/frames/skim/skim.ts";
import { timesOf } from "../../../../../services/context-builder/frames/source.ts";
import { frameBench, never, request, storedVideo } from "../../../../support/data/frames.ts";
import { ffmpegIn } from "../../../../support/data/videos.ts";
import { scratch } from "../../../../support/scratch.ts";

// The real ffmpeg runs; the spy only watches.
const runFfmpeg = vi.spyOn(ffmpeg, "runFfmpeg");

const folder = scratch();
const SIZE = { width: 64, height: 48 };
const INDICES = [0, 7, 93, 99, 100, 211, 238, 299];
const GROUPS = "-g 20 -sc_threshold 0 -preset veryfast -pix_fmt yuv420p";

beforeAll(() => ffmpegIn(folder, `-f lavfi -i testsrc2=s=64x48:r=30000/1001 -frames:v 300 ${GROUPS} plain.mp4`));

const read = async ({ timeline, jpeg }) => ({
  timeline,
  jpegs: await Promise.all(INDICES.map(async (index) => (await jpeg(SIZE, index))?.toString("base64"))),
});
const jobOf = (name, indices = INDICES) => ({
  codec: /^(hevc|vp9|av1)-/.exec(name)?.[1] ?? "h264",
  path: join(folder, name),
  wanted: [{ ...SIZE, indices }],
  deadlineSeconds: 600,
  signal: never,
});

async function skimmed(name, indices?) {
  let result;
  await skim(jobOf(name, indices), async (extraction) => {
    result = await read(extraction);
  });
  return result;
}

/** Overwrites part of one packet of the plain video. */
async function spoil(name, packet, from, length) {
  const bytes = await readFile(join(folder, "plain.mp4"));
  let start = bytes.indexOf("mdat") + 4;
  for (let before = 0; before < packet; before++) start += bytes.readUInt32BE(bytes.indexOf("stsz") + 16 + 4 * before);
  await writeFile(join(folder, name), bytes.fill(0, start + from, start + from + length));
}

test.each([
  ["copy.mp4", "-c copy"],
  ["sound-first.mkv", "-itsoffset -0.2 -f lavfi -i sine=d=1 -c:v copy -c:a pcm_s16le"],
  ["hd-colours.mkv", "-c copy -colorspace bt709 -aspect 2"],
])("%s gives the bytes and the times of a whole decode", async (name, args) => {
  await ffmpegIn(folder, `-i plain.mp4 ${args} ${name}`);
  expect(await skimmed(name)).toEqual(await decode(jobOf(name), read));
});

const X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=20:scenecut=0";
test.each([
  ["pyramids.mp4", `${GROUPS} -bf 5 -x264-params b-adapt=0:slices=2`],
  ["hevc-open.mp4", X265],
  ["hevc-closed.mkv", `${X265}:open-gop=0`],
  ["vp9-plain.webm", "-c:v libvpx-vp9 -g 20 -cpu-used 5 -auto-alt-ref 1"],
  ["av1-plain.mp4", "-c:v libaom-av1 -g 20 -cpu-used 8 -usage realtime"],
])("%s gives the bytes and the times of a whole decode", async (name, args) => {
  await ffmpegIn(folder, `-i plain.mp4 ${args} ${name}`);
  const found = await skimmed(name);
  const whole = await decode(jobOf(name), read);
  expect(found.jpegs).toEqual(whole.jpegs);
  expect(timesOf(found.timeline.stamps, {})).toEqual(
    timesOf(whole.timeline.stamps, {}).map((time) => expect.closeTo(time, 5)),
  );
});

test.each([
  ["open-groups.mp4", (name) => ffmpegIn(folder, `-i plain.mp4 ${GROUPS} -x264-params open-gop=1:b-adapt=0 ${name}`)],
  ["rolling-refresh.mp4", (name) => ffmpegIn(folder, `-i plain.mp4 ${GROUPS} -intra-refresh 1 ${name}`)],
  ["other-codec.mp4", (name) => ffmpegIn(folder, `-i plain.mp4 -c:v mpeg4 ${name}`)],
  ["hidden-frames.mp4", (name) => ffmpegIn(folder, `-ss 0.2 -i plain.mp4 -c copy ${name}`)],
])("%s is left to a whole decode", async (name, make) => {
  await make(name);
  expect(await skimmed(name, [0, 7, 93, 280])).toBeUndefined();
});

test.each([
  ["a frame is lost far from any that is wanted", 150, 4, 8],
  ["a frame that is needed is damaged", 80, 40, 200],
])("a video in which %s is left to a whole decode", async (_, packet, from, length) => {
  await spoil("spoilt.mp4", packet, from, length);
  expect((await decode(jobOf("spoilt.mp4"), read)).timeline.damaged).toBe(true);
  expect(await skimmed("spoilt.mp4")).toBeUndefined();
});

test("the store skims a long video, and a later decode agrees with it", async () => {
  await ffmpegIn(folder, "-stream_loop 4 -i plain.mp4 -c copy long.mp4");
  const video = await storedVideo(join(folder, "long.mp4"));
  const [bench, short] = [frameBench(), { ...video, frameCount: 1499 }];
  const whole = await frameBench().clips(short);
  runFfmpeg.mockClear();
  expect(await bench.clips(video)).toEqual(whole);
  const decoded = runFfmpeg.mock.calls.filter(([{ outputs }]) => outputs[0].target.endsWith(".jpg"));
  expect(decoded.map(([{ inputs }]) => inputs[0].source)).toEqual([expect.stringMatching(/short\.mp4$/)]);
  const [more] = await bench.clips(short, [request({ frames: 3 })]);
  expect(more.frames.map(({ index }) => index)).toEqual([0, 749, 1499]);
});
