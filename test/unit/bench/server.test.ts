import { expect, onTestFinished, test } from "vitest";
import { PrefixCache, prefixesOf } from "../../../bench/speed/prefix-cache.ts";
import { startServer } from "../../../bench/speed/server.ts";

const prefixes = (frames) => prefixesOf([...frames].map((frame) => ({ frame })));

test("the cache matches only a prefix, and loses the end of the oldest prompt first", () => {
  const cache = new PrefixCache(6);
  cache.add(prefixes("abcd"));
  expect(["abcd", "abxd", "bcd"].map((frames) => cache.match(prefixes(frames)))).toEqual([4, 2, 0]);
  expect(cache.match(prefixesOf([{ text: "First," }, { frame: "a" }]))).toBe(0);
  cache.add(prefixes("wxyz"));
  expect(["abcd", "wxyz"].map((frames) => cache.match(prefixes(frames)))).toEqual([2, 4]);
});

test("the server counts the frames of a request that are distinct, and those that it must prefill", async () => {
  const { url, served, close } = await startServer({ slots: 1 });
  onTestFinished(close);
  for (const frames of ["abab", "abcd"]) {
    const content = [...frames].map((frame) => ({ image_url: { url: `data:image/jpeg;base64,${btoa(frame)}` } }));
    await fetch(`${url}/chat/completions`, { method: "POST", body: JSON.stringify({ messages: [{ content }] }) });
  }
  expect(served).toMatchObject([
    { frames: 4, distinctFrames: 2, prefilledFrames: 4 },
    { frames: 4, distinctFrames: 4, prefilledFrames: 2 },
  ]);
});
