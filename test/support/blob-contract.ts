import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { PassThrough, Readable } from "node:stream";
import { beforeEach, expect, test, vi } from "vitest";
import { sha256 } from "../../core/base/digest.ts";

/** Enough for a bucket to take it in three parts. */
const LARGE = randomBytes(17 * 1024 * 1024);

/**
 * What every blob store promises. `create` gives an empty store as `{ open, contents }`: `open()` connects to it as
 * one more replica would, and `contents()` lists all that it holds, drafts included.
 */
export function blobContract(create) {
  let store;
  let blobs;
  beforeEach(async () => {
    store = await create();
    blobs = await store.open();
  });

  test("an empty store is ready, and a check leaves it empty", async () => {
    await blobs.check();
    expect(await store.contents()).toEqual([]);
  });

  test("a missing key is absent, and cannot be lent", async () => {
    const use = vi.fn();
    expect(await blobs.get("team/none")).toBeUndefined();
    expect(await blobs.has("team/none")).toBe(false);
    await expect(blobs.withFile("team/none", use)).rejects.toMatchObject({
      code: "not-found",
      message: expect.stringContaining("team/none"),
    });
    expect(use).not.toHaveBeenCalled();
  });

  test.each([
    ["bytes", Buffer.from([0, 255, 13, 10]), (bytes) => bytes],
    ["no bytes", Buffer.alloc(0), (bytes) => bytes],
    ["a view into more bytes", Buffer.from("bc"), () => new TextEncoder().encode("abcd").subarray(1, 3)],
    ["a short stream", Buffer.from("short"), (bytes) => Readable.from([bytes.subarray(0, 2), bytes.subarray(2)])],
    ["an empty stream", Buffer.alloc(0), () => Readable.from([])],
    ["a long stream", LARGE, (bytes) => Readable.from([bytes.subarray(0, 999), bytes.subarray(999)])],
  ])("another replica reads back %s", async (_name, bytes, contentOf) => {
    await blobs.put("team/a/blob", contentOf(bytes));
    const other = await store.open();
    expect(await other.has("team/a/blob")).toBe(true);
    expect(sha256(await other.get("team/a/blob"))).toBe(sha256(bytes));
    expect(sha256(await other.withFile("team/a/blob", readFile))).toBe(sha256(bytes));
    expect(await store.contents()).toEqual(["team/a/blob"]);
  });

  test("keys that differ only in how a URL would spell them stay apart", async () => {
    const keys = ["a b", "a+b", "a%20b", "a?b#c", "видео 影片.mp4"].map((name) => `team/${name}`);
    for (const key of keys) await blobs.put(key, Buffer.from(key));
    for (const key of keys) expect(String(await blobs.get(key))).toBe(key);
    expect((await store.contents()).sort()).toEqual(keys.toSorted());
  });

  test.each(["", "/team/a", "team//a", "team/./a", "team/../other/a"])("%j is refused as a key", async (key) => {
    const refusal = { code: "invalid", reason: "BLOB_KEY_INVALID" };
    await expect(blobs.put(key, Buffer.from("x"))).rejects.toMatchObject(refusal);
    await expect(blobs.put(key, Readable.from(["x"]))).rejects.toMatchObject(refusal);
    await expect(blobs.get(key)).rejects.toMatchObject(refusal);
    await expect(blobs.has(key)).rejects.toMatchObject(refusal);
    await expect(blobs.withFile(key, readFile)).rejects.toMatchObject(refusal);
  });

  test("a blob is not seen until its stream has ended", async () => {
    const stream = new PassThrough();
    const put = blobs.put("team/video", stream);
    stream.write(LARGE);
    await expect.poll(store.contents, { timeout: 60_000 }).toHaveLength(1);
    expect(await blobs.has("team/video")).toBe(false);
    stream.end();
    await put;
    expect(await blobs.has("team/video")).toBe(true);
  });

  test("of writers that race, one wins whole", async () => {
    const versions = ["a", "b", "c", "d"].map((letter) => Buffer.alloc(300_000, letter));
    await Promise.all(versions.map((bytes) => blobs.put("team/frame", bytes)));
    expect(versions.map(sha256)).toContain(sha256(await blobs.get("team/frame")));
    expect(await store.contents()).toEqual(["team/frame"]);
  });

  test.each([
    ["early", Buffer.from("start")],
    ["after some parts", LARGE],
  ])("a stream that fails %s gives its own error and changes nothing", async (_when, start) => {
    // What a client that hangs up causes, which is no outage of the store.
    const fault = Object.assign(new Error("aborted"), { code: "ECONNRESET" });
    async function* broken() {
      yield start;
      yield Buffer.from("more");
      throw fault;
    }
    await blobs.put("team/old", Buffer.from("kept"));
    await expect(blobs.put("team/old", Readable.from(broken()))).rejects.toBe(fault);
    await expect(blobs.put("team/new", Readable.from(broken()))).rejects.toBe(fault);
    expect(String(await blobs.get("team/old"))).toBe("kept");
    expect(await store.contents()).toEqual(["team/old"]);
  });

  test.each([
    ["fails", new Error("broken"), "broken"],
    ["is closed", undefined, "Premature close"],
  ])("a stream that %s before it is read stores nothing", async (_how, fault, message) => {
    const stream = new PassThrough();
    const put = blobs.put("team/video", stream);
    stream.destroy(fault);
    await expect(put).rejects.toThrow(message);
    expect(await store.contents()).toEqual([]);
  });

  test("a folder's blobs are listed, and one is removed only if it has not been used since", async () => {
    const keys = ["team/frames/a/one", "team/frames/two"];
    for (const key of [...keys, "team/frames-other/three"]) await blobs.put(key, Buffer.from("abc"));
    const listed = await Readable.from(blobs.list("team/frames")).toArray();
    expect(listed.map(({ key, bytes }) => [key, bytes]).sort()).toEqual(keys.map((key) => [key, 3]));
    expect(await Readable.from(blobs.list("team/none")).toArray()).toEqual([]);

    const [{ key, usedAt }] = listed;
    expect(await blobs.remove(key, usedAt - 1000)).toBe(false);
    expect(await blobs.renew(key)).toBe(true);
    expect(await blobs.remove(key, usedAt + 86_400_000)).toBe(true);
    expect(await blobs.renew(key)).toBe(false);
    expect(await store.contents()).toHaveLength(2);
  });

  test("a lent file keeps its name, and the borrower's error is its own", async () => {
    const fault = new Error("no video");
    await blobs.put("team/clip.mp4", Buffer.from("x"));
    expect(await blobs.withFile("team/clip.mp4", async (path) => path)).toMatch(/^\/.*\/clip\.mp4$/);
    await expect(blobs.withFile("team/clip.mp4", () => Promise.reject(fault))).rejects.toBe(fault);
    expect(await blobs.has("team/clip.mp4")).toBe(true);
  });
}
