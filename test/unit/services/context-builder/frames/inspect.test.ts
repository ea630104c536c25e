import { execFileSync } from "node:child_process";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { sha256 } from "../../../../../core/base/digest.ts";
import { inspectVideo, videoStamp } from "../../../../../services/context-builder/frames/inspect.ts";
import { MediaError } from "../../../../../services/context-builder/frames/media-error.ts";
import { never } from "../../../../support/data/frames.ts";
import { ffmpegIn, makeNumberedVideo } from "../../../../support/data/videos.ts";
import { scratch } from "../../../../support/scratch.ts";

const folder = scratch();
const plain = join(folder, "plain.mp4");
const text = (content) => (path) => writeFile(path, content);
const made = (args) => (_path, name) => ffmpegIn(folder, `${args} ${name}`);

async function blank(path) {
  const bytes = await readFile(plain);
  await writeFile(path, bytes.fill(0, bytes.indexOf("mdat") + 4, bytes.indexOf("moov") - 4));
}

beforeAll(() => makeNumberedVideo(plain, { id: 1, frames: 25 }));

test("a video's facts", async () => {
  const digest = sha256(await readFile(plain));
  expect(await inspectVideo(plain, never)).toEqual({
    digest,
    codec: "h264",
    isHdr: false,
    kind: "file",
    evenlyTimed: true,
    duration: 2.5,
    frameCount: 25,
    width: 64,
    height: 48,
  });
});

test.each([
  ["missing.mp4", () => {}, /is missing/],
  ["empty.mp4", text(""), /is empty/],
  ["page.mp4", text("<html>Not found</html>"), /not a video/],
  ["notes", text("Some notes.\n"), /not a video/],
  ["still.png", made("-i plain.mp4 -frames:v 1"), /single pictures/],
  ["sound.m4a", made("-f lavfi -i sine=d=1"), /no video stream\.$/],
  [
    "song.flac",
    made("-f lavfi -i sine=d=1 -i plain.mp4 -vf trim=end_frame=1 -c:v png -disposition:v attached_pic"),
    /only cover art/,
  ],
  ["blank.mp4", blank, /no frame of it decodes/],
  ["pipe.mp4", (path) => execFileSync("mkfifo", [path]), /neither a file nor a folder/],
  ["bare-folder", (path) => mkdir(path), /holds no frames/],
  ["bad-folder", (path) => mkdir(path).then(() => writeFile(join(path, "1.jpg"), "x")), /"1.jpg" is damaged/],
])("%s is refused in plain words", async (name, make, cause) => {
  await make(join(folder, name), name);
  const error = await inspectVideo(join(folder, name), never).catch((error) => error);
  expect(error).toBeInstanceOf(MediaError);
  expect(error.message).toMatch(cause);
  expect(error.message).not.toContain(folder);
});

test("an abort is thrown as itself", async () => {
  const reason = new Error("stop");
  await expect(inspectVideo(plain, AbortSignal.abort(reason))).rejects.toBe(reason);
});

test("the stamp changes when a file, or a frame in a folder, is replaced", async () => {
  const frames = scratch();
  const file = join(frames, "1.jpg");
  const stamps = () => Promise.all([videoStamp(file), videoStamp(frames)]);
  await writeFile(file, "one");
  const before = await stamps();
  expect(await stamps()).toEqual(before);
  await writeFile(file, "other");
  for (const stamp of await stamps()) expect(before).not.toContain(stamp);
  await expect(videoStamp(join(frames, "gone"))).rejects.toBeInstanceOf(MediaError);
});
