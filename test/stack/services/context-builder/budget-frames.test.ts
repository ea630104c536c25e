import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { budgetIndices } from "../../../../core/evaluation/budget-sampling.ts";
import { makeNumberedVideo, readFrameNumber } from "../../../support/data/videos.ts";
import { evaluate, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { serverForTest } from "../../../support/stand-ins/model-server.ts";

const videos = scratch();
const path = join(videos, "one.jsonl");
let platform;

beforeAll(async () => {
  const row = { id: "q", video: "v.mp4", question: "Which?", options: ["Cup", "Hat"], answer: "A" };
  await writeFile(path, JSON.stringify(row));
  [platform] = await Promise.all([startEmbedded(), makeNumberedVideo(join(videos, "v.mp4"), { id: 1, frames: 121 })]);
});
afterAll(() => platform.stop());

/** What a server is shown of a video of 12.1 s at 10 fps, call by call. */
async function run(settings) {
  const { api } = platform;
  const server = await serverForTest({ answer: () => "A" });
  const { id: dataset } = await api.createDataset({ path, videos });
  const options = { dataset, server, serving: { concurrency: 1 }, settings: { protocol: "budget", ...settings } };
  const { evaluation, report } = await evaluate(api, options);
  expect(evaluation.state).toBe("completed");
  const shown = await Promise.all(server.calls.map(({ images }) => Promise.all(images.map(readFrameNumber))));
  return { report, server, shown, indices: shown.map((frames) => frames.map(({ index }) => index)) };
}

const drawn = (total) => budgetIndices(total, { most: 4, policy: "random" }, "v.mp4");
const POLICIES = ["text", "4f", "4f/dense-start", "4f/random"];

test("each policy, rate and cap shows its frames of the video", async () => {
  const { indices, server, report } = await run({ budgets: [...POLICIES, "0.25fps", "4f@1k"] });
  expect(indices).toEqual([[], [0, 40, 80, 120], [0, 13, 27, 40], drawn(121), [0, 60, 120], [0, 40, 80, 120]]);
  expect(await sharp(server.calls[1].images[0]).metadata()).toMatchObject({ width: 64, height: 48 });
  expect(await sharp(server.calls[5].images[0]).metadata()).toMatchObject({ width: 36, height: 27 });
  expect(report.provenance.settings.source).toBe("raw");
});

test("the cache has one frame a second, and budgets that take them all are asked for once", async () => {
  const { indices, report } = await run({ source: "cache", budgets: [...POLICIES, "16f", "32f"] });
  const all = [4, 14, 24, 34, 44, 54, 64, 74, 84, 94, 104, 114];
  expect(indices).toEqual([[], [4, 44, 74, 114], [4, 14, 24, 34], drawn(12).map((second) => all[second]), all]);
  expect(report.provenance.settings.source).toBe("cache");
  expect(report.warnings).toContainEqual({ reason: "SAME_INPUT", message: expect.stringContaining("16f, 32f are") });
});

test("the repeat control shifts its frames, and the ceiling names what it leaves out", async () => {
  const { indices, report } = await run({ budgets: ["2f", "4f", "64f"], repeatControl: "4f", frameCeiling: 8 });
  expect(indices).toEqual([
    [0, 120],
    [0, 40, 80, 120],
    [20, 60, 100, 120],
  ]);
  expect(report.warnings).toContainEqual({ reason: "OVER_FRAME_CEILING", message: expect.stringContaining("64f") });
});

test("a video that is replaced under its name is read anew", async () => {
  await run({ budgets: ["1f"] });
  await makeNumberedVideo(join(videos, "v.mp4"), { id: 2, frames: 11 });
  expect((await run({ budgets: ["1f"] })).shown).toEqual([[{ id: 2, index: 5 }]]);
});
