import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { FileDigests } from "../../../cli/datasets/file-digests.ts";
import { TransferProgress } from "../../../cli/terminal/transfer-progress.ts";
import { sha256 } from "../../../core/base/digest.ts";
import { scratch } from "../../support/scratch.ts";

afterEach(() => vi.unstubAllEnvs());

test("a digest is remembered until its file changes, and a broken cache is only forgotten", async () => {
  const [home, folder] = [scratch(), scratch()];
  vi.stubEnv("XDG_CACHE_HOME", home);
  const path = join(folder, "video.mp4");
  const digest = async () => {
    const digests = await FileDigests.open(folder);
    return digests.of(path, new AbortController().signal).finally(() => digests.save());
  };
  writeFileSync(path, "first");
  utimesSync(path, 1, 1);
  expect(await digest()).toBe(sha256("first"));

  const cache = join(home, "framegauge", readdirSync(join(home, "framegauge"))[0]);
  writeFileSync(cache, readFileSync(cache, "utf8").replace(sha256("first"), "remembered"));
  expect(await digest()).toBe("remembered");

  writeFileSync(path, "second");
  utimesSync(path, 1, 1);
  expect(await digest()).toBe(sha256("second"));
  writeFileSync(cache, "{");
  expect(await digest()).toBe(sha256("second"));
});

test("a long transfer writes a line now and then to a log, and one at its end", () => {
  const lines = [];
  let time = 0;
  const progress = new TransferProgress({ write: (line) => lines.push(line) }, "Uploading", 4e9, () => time);
  for (time of [5000, 10_000, 15_000, 16_000]) progress.advance(1e9);
  progress.end();
  expect(lines).toEqual(["Uploading: 2,000 of 4,000 MB (50%)\n", "Uploading: 4,000 of 4,000 MB (100%)\n"]);
});
