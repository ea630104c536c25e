// What a model server receives. The expected values are those of Video-LevelGauge (arXiv 2508.19650).
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { groupBy, paginate, range } from "../../../../core/base/collections.ts";
import { sha256 } from "../../../../core/base/digest.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { readFrameNumber } from "../../../support/data/videos.ts";
import { evaluate, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { serverForTest } from "../../../support/stand-ins/model-server.ts";

/** By video: floor(i·(T−1)/5), where T is 10 + the video's id. */
const INDICES = [
  [0, 1, 3, 5, 7, 9],
  [0, 2, 4, 6, 8, 10],
  [0, 2, 4, 6, 8, 11],
  [0, 2, 4, 7, 9, 12],
  [0, 2, 5, 7, 10, 13],
  [0, 2, 5, 8, 11, 14],
  [0, 3, 6, 9, 12, 15],
  [0, 3, 6, 9, 12, 16],
  [0, 3, 6, 10, 13, 17],
  [0, 3, 7, 10, 14, 18],
  [0, 3, 7, 11, 15, 19],
];

let platform;
let files;

beforeAll(async () => {
  [platform, files] = await Promise.all([startEmbedded(), makeNumberedDataset({ clips: INDICES.length })]);
});
afterAll(() => platform.stop());

/** Evaluates at the defaults, and gives each item's calls, with the videos that their frames show. */
async function callsByItem(path, settings) {
  const server = await serverForTest();
  const { id: dataset } = await platform.api.createDataset({ path, videos: files.videos });
  await evaluate(platform.api, { dataset, server, settings });

  const shown = new Map();
  for (const [hash, [jpeg]] of groupBy(
    server.calls.flatMap(({ images }) => images),
    sha256,
  )) {
    expect(await sharp(jpeg).metadata()).toMatchObject({ format: "jpeg", width: 800, height: 600 });
    shown.set(hash, await readFrameNumber(jpeg));
  }
  // A frame is the same bytes wherever it appears.
  expect(new Set([...shown.values()].map(({ id, index }) => `${id} ${index}`)).size).toBe(shown.size);

  const calls = server.calls.map((call) => {
    const frames = call.images.map((jpeg) => shown.get(sha256(jpeg)));
    const videos = paginate(frames, 6).map(([{ id }]) => id);
    expect(frames).toEqual(videos.flatMap((id) => INDICES[id].map((index) => ({ id, index }))));
    return { ...call, ...askedIn(call.prompt), videos };
  });
  return [...groupBy(calls, ({ item }) => item).values()];
}

function expectLayouts(calls, background) {
  const [{ video }] = calls;
  const layouts = [[video], ...range(10).map((before) => background.toSpliced(before, 0, video))];
  expect(calls.map(({ videos }) => videos).sort()).toEqual(layouts.sort());
}

test("an item is asked 11 times: alone, and at each position among the same backgrounds", async () => {
  const items = await callsByItem(files.path, { limitClips: 3 });
  expect(items).toHaveLength(6);
  for (const calls of items) {
    const [{ video, item }] = calls;
    // The background is drawn for the clip, so both of its questions share one.
    const [first] = items.filter(([other]) => other.video === video);
    const background = first.find(({ videos }) => videos.length > 1).videos.filter((id) => id !== video);
    expect(new Set(background).size).toBe(9);
    expectLayouts(calls, background);

    const text = `Select the best answer to the following multiple-choice question based on the video. \
Respond with only the letter (A, B, C, or D) of the correct option.
Question ${item.at(-1)} about video ${video}?
(A) Cup
(B) Hat
(C) Key
(D) Map

Answer with the option's letter from the given choices directly.`;
    for (const { body, images } of calls) {
      const frames = images.map((jpeg) => ({
        type: "image_url",
        image_url: { url: `data:image/jpeg;base64,${jpeg.toString("base64")}` },
      }));
      expect(body).toEqual({
        model: "scripted",
        temperature: 0,
        max_tokens: 512,
        messages: [
          { role: "system", content: "You are a helpful assistant." },
          { role: "user", content: [...frames, { type: "text", text }] },
        ],
      });
    }
  }
});

test("a Video-LevelGauge dataset is shown with the backgrounds that it names, in its order", async () => {
  const backgrounds = [
    [9, 3, 10, 5, 1, 8, 2, 7, 4],
    [6, 2, 9, 4, 10, 3, 7, 5, 8],
  ];
  const rows = backgrounds.map((background, number) => ({
    question_id: `lg-${number}`,
    video_name: "v0.mp4",
    question_type: "Count Problem",
    question: `Question ${number} about video 0?`,
    candidates: ["Cup", "Hat", "Key", "Map"],
    answer_number: number,
    "9_background": Object.fromEntries(background.map((id) => [`v${id}.mp4`, "a caption"])),
  }));
  const path = join(scratch(), "levelgauge.json");
  await writeFile(path, JSON.stringify(rows));

  const items = await callsByItem(path, {});
  expect(items).toHaveLength(2);
  for (const calls of items) expectLayouts(calls, backgrounds[calls[0].item.at(-1)]);
});
