import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { sha256 } from "../../../../../core/base/digest.ts";
import { frameKey, mp4Key } from "../../../../../platform/blobs/blobs.ts";
import { readMp4 } from "../../../../../platform/blobs/checked.ts";
import { folderBlobs } from "../../../../../platform/blobs/folder-blobs.ts";
import { MediaError } from "../../../../../services/context-builder/frames/media-error.ts";
import { createMp4Store } from "../../../../../services/context-builder/frames/mp4-store.ts";
import { withMp4s } from "../../../../../services/context-builder/trials/mp4-delivery.ts";
import { never } from "../../../../support/data/frames.ts";
import { framesOfMp4 } from "../../../../support/data/mp4.ts";
import { numberedFrame, readFrameNumber } from "../../../../support/data/videos.ts";
import { scratch } from "../../../../support/scratch.ts";

function bench() {
  const root = scratch();
  const blobs = folderBlobs(root);
  const store = createMp4Store({ blobs, concurrency: 2 });
  async function put(jpeg) {
    await blobs.put(frameKey("team", sha256(jpeg)), jpeg);
    return sha256(jpeg);
  }
  async function frame(index, width = 64, height = 48) {
    const raw = { width, height, channels: 3 };
    return put(
      await sharp(numberedFrame(1, index, width, height), { raw })
        .jpeg()
        .toBuffer(),
    );
  }
  return {
    put,
    frame,
    make: (hashes) => store("team", { hashes, frameSeconds: 0.5 }, never),
    read: (name) => readMp4(blobs, "team", name),
    pathOf: (name) => join(root, mp4Key("team", name)),
  };
}

test.each([
  [[3, 3, 9, 1, 3], 64, 48],
  [[7], 65, 49],
])("frames %j of %i×%i are all there, in order, and alike wherever they stand", async (indices, width, height) => {
  const { frame, make, read } = bench();
  const hashes = await Promise.all(indices.map((index) => frame(index, width, height)));
  const frames = await framesOfMp4(await read(await make(hashes)));
  expect((await Promise.all(frames.map(readFrameNumber))).map(({ index }) => index)).toEqual(indices);
  expect(new Set(frames.map(sha256)).size).toBe(new Set(indices).size);
});

test("a file is made once, and a lost one is made again with the same bytes", async () => {
  const { frame, make, read, pathOf } = bench();
  const hashes = [await frame(1), await frame(2)];
  const name = await make(hashes);
  const [bytes, { ino }] = [await read(name), await stat(pathOf(name))];
  expect(await make(hashes)).toBe(name);
  expect((await stat(pathOf(name))).ino).toBe(ino);
  await rm(pathOf(name));
  expect(await read(await make(hashes))).toEqual(bytes);
});

test("a frame that is lost or damaged fails the file instead of shortening it", async () => {
  const { frame, put, make } = bench();
  const [first, last] = [await frame(1), await frame(2)];
  expect(await make([first, sha256("lost"), last])).toBeInstanceOf(MediaError);
  expect(await make([first, await put(Buffer.from("not a picture")), last])).toBeInstanceOf(MediaError);
});

test("calls that show the same frames share a file, and one that no file can show fails", async () => {
  const clips = ["a", "b"].map((hash) => ({ frames: [{ hash, time: 3 }] }));
  const call = (id, ...parts) => ({ id, messages: [{ role: "user", parts }] });
  const [a, b, text] = [{ clip: 0 }, { clip: 1 }, { text: "?" }];
  const calls = [call("1", b, a, text), call("2", b, a, text), call("3", a, text, b), call("4", text)];
  const made = [];
  const make = async (content) => `${made.push(content)}`;
  const { batches, failed } = await withMp4s({ batches: [{ clips, calls }], failed: [] }, make);
  expect(made).toEqual([{ hashes: ["b", "b", "a", "a"], frameSeconds: 6 }]);
  expect(batches[0].calls.map(({ id, mp4 }) => [id, mp4])).toEqual([
    ["1", "1"],
    ["2", "1"],
    ["4", undefined],
  ]);
  expect(failed).toEqual([{ id: "3", failure: expect.stringContaining("text stands between") }]);
});

test.each([
  ["runs at the probe's rate, and pads each odd clip", [10, 30, 50], true, "abccxyzz", 20],
  ["is slowed to 2 frames a second", [0, 0.1, 0.2], true, "abccxyzz", 0.5],
  ["is as 0.1.0 made it, in an evaluation that it began", [10, 30, 50], false, "abcxyz", 0.5],
])("a file %s", async (_, times, hasTrueTimes, hashes, frameSeconds) => {
  const clip = (names, times) => ({ frames: [...names].map((hash, index) => ({ hash, time: times[index] })) });
  const clips = [clip("abc", [0, 1, 2]), clip("xyz", times)];
  const calls = [{ id: "1", messages: [{ role: "user", parts: [{ clip: 0 }, { clip: 1, probe: true }] }] }];
  const make = async (content) => `${content.hashes.join("")} ${content.frameSeconds}`;
  const { batches } = await withMp4s({ batches: [{ clips, calls }], failed: [] }, make, hasTrueTimes);
  expect(batches[0].calls).toMatchObject([{ mp4: `${hashes} ${frameSeconds}`, mp4Frames: hashes.length }]);
});
