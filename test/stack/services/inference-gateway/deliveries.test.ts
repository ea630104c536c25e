import { rm } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readResults } from "../../../../core/formats/results.ts";
import { renderReport } from "../../../../views/reports/report-terminal.ts";
import { framesOfMp4 } from "../../../support/data/mp4.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { readFrameNumber } from "../../../support/data/videos.ts";
import { ended, SMALL, startEmbedded } from "../../../support/platform.ts";
import { CHAT } from "../../../support/stand-ins/self-hosted.ts";
import { serve } from "../../../support/stand-ins/serve.ts";
import { vllm } from "../../../support/stand-ins/vllm.ts";

let platform;
let dataset;

beforeAll(async () => {
  const [started, { path, videos }] = await Promise.all([
    startEmbedded(),
    makeNumberedDataset({ clips: 3, questions: 1 }),
  ]);
  platform = started;
  dataset = (await platform.api.checkDataset({ path, videos })).dataset.id;
});

afterAll(() => platform.stop());

async function start(checkpoint, server, settings, serving) {
  const { api } = platform;
  await api.createCheckpoint({
    model: "m",
    name: checkpoint,
    serving: { endpoints: [server.url], concurrency: 1, ...serving },
  });
  const small = { ...(settings.protocol ? {} : SMALL), limitClips: 1, ...settings };
  return api.createEvaluation({ model: "m", checkpoint, dataset, settings: small });
}

async function bytesOf(chunks) {
  const pieces = [];
  for await (const { data } of chunks) pieces.push(data);
  return Buffer.concat(pieces);
}

/** The frames of each request since the last time, whichever way they came. */
async function framesSeen({ seen }) {
  const trials = seen
    .splice(0)
    .filter(({ text }) => text.includes("Question"))
    .map(async ({ media }) => {
      const pictures = await Promise.all(
        media.map(({ image, frames, mp4 }) => frames ?? (mp4 ? framesOfMp4(mp4) : [image])),
      );
      return JSON.stringify(await Promise.all(pictures.flat().map(readFrameNumber)));
    });
  return (await Promise.all(trials)).sort();
}

test("every delivery shows the same frames in the same order, and the report says which was used", async () => {
  const { api } = platform;
  const server = await serve(vllm({ root: "/weights/Qwen2.5-VL" }));
  const shown = [];
  for (const [delivery, parts, words, cautions] of [
    ["images", 6, "sent as images", ["VIDEO_AS_IMAGES"]],
    ["frame-lists", 3, "sent as frame lists", []],
    ["mp4", 1, "sent as one MP4", []],
  ]) {
    const { id, state } = await ended(api, await start("all", server, { delivery }));
    const report = await api.getReport({ id });
    expect([state, report.outcomes.failed, report.provenance.server.profile]).toEqual(["completed", 0, "vllm"]);
    expect(renderReport(report, { width: 100, color: false })).toContain(words);
    expect(String(await bytesOf(api.renderReport({ id })))).toContain(words);
    expect(report.warnings.map(({ reason }) => reason).filter((reason) => reason.startsWith("VIDEO_"))).toEqual(
      cautions,
    );
    expect(Math.max(...server.seen.map(({ media }) => media.length))).toBe(parts);
    shown.push(await framesSeen(server));
  }
  expect(new Set(shown[0]).size).toBe(4);
  expect(shown).toEqual([shown[0], shown[0], shown[0]]);
});

test("a lost MP4 is made again, and costs no trial", async () => {
  const { api, dataDir } = platform;
  const server = await serve(vllm());
  const chat = server.routes[CHAT];
  server.routes[CHAT] = async (request) => {
    if (!JSON.stringify(request.body).includes("Question")) return chat(request);
    server.routes[CHAT] = chat;
    await rm(join(dataDir, "blobs/default/mp4"), { recursive: true });
    return { status: 400 };
  };
  const { id, outcomes } = await ended(api, await start("lost", server, { delivery: "mp4", framesPerClip: 3 }));
  expect(outcomes.failed).toBe(1);
  expect((await ended(api, await api.retryEvaluation({ id, skipPreflight: true }))).outcomes.failed).toBe(0);
  expect(await framesSeen(server)).toHaveLength(4);
});

test("extra fields reach the server, and the options' probabilities reach the trials and the export", async () => {
  const { api } = platform;
  const server = await serve(vllm({ trusts: true }));
  const extraBody = { seed: 0, temperature: null, mm_processor_kwargs: { max_pixels: 1000 } };
  const { id } = await ended(api, await start("extra", server, { optionProbabilities: true, extraBody }));
  const { messages: _, ...fields } = server.requests.findLast(({ body }) => body).body;
  expect(fields).toEqual({
    ...extraBody,
    temperature: undefined,
    model: "m",
    max_tokens: 512,
    logprobs: true,
    top_logprobs: 20,
  });

  // The server also gave "I", which is no option, and neither "C" nor "D".
  const expected = Array(4).fill({ A: expect.closeTo(0.25, 9), B: expect.closeTo(0.5, 9) });
  expect((await api.listTrials({ id })).trials.map((trial) => trial.optionProbabilities)).toEqual(expected);
  for (const format of ["csv", "jsonl", "parquet"]) {
    const file = { name: `a.${format}`, bytes: await bytesOf(api.exportResults({ id, format })) };
    const [{ results, provenance }] = await readResults([{ path: file.name, files: [file] }], {});
    expect(results.map((result) => result.optionProbabilities)).toEqual(expected);
    expect(provenance.settings.extraBody).toEqual(extraBody);
  }
});

const timesSeen = ({ seen }) =>
  seen
    .splice(0)
    .filter(({ text }) => text.includes("Question"))
    .map(({ prompt }) => prompt.match(/[\d.]+(?= seconds>)/g).join(" "));

test("timestamps run on one clock across a context, and the report records them", async () => {
  const server = await serve(vllm());
  const { id } = await ended(platform.api, await start("stamped", server, { timestamps: true, positions: 2 }));
  const report = await platform.api.getReport({ id });
  expect(report.provenance).toMatchObject({ settings: { timestamps: true }, preflight: { frameTimes: "exact" } });
  expect(renderReport(report, { width: 100, color: false })).toContain("with timestamps");
  // Videos of 10 to 12 frames at 10 a second.
  const [last, first, alone] = timesSeen(server).map((times) => times.split(" ").map(Number));
  const length = alone[1] + 0.1;
  expect([alone[0], first[2], last[3] - last[2]]).toEqual([0, expect.closeTo(length), expect.closeTo(alone[1])]);
  expect(last[2]).toBeCloseTo(last[1] + 0.1);
});

test("a list gets its true times where the server takes them, and replies under wrong ones are not reused", async () => {
  const { api } = platform;
  const settings = { protocol: "budget", budgets: ["1f", "2f"], delivery: "frame-lists" };
  const ids = [];
  const told = [];
  for (const trusts of [false, true]) {
    const server = await serve(vllm({ trusts }));
    ids.push((await ended(api, await start("lists", server, settings))).id);
    told.push(timesSeen(server));
  }
  expect(told[0]).toEqual(["0.5", "0.5"]);
  expect(told[1]).toHaveLength(2);
  expect(told[1]).not.toEqual(told[0]);
  const { warnings } = await api.createComparison({ baseline: ids[0], candidate: ids[1] });
  expect(warnings).toContainEqual({
    reason: "FRAME_TIMES_DIFFER",
    message: expect.stringContaining("wrong in the baseline, and exact"),
  });
});

test("a server that shrinks frames gets no trial, unless the fault is accepted, and those replies are kept apart", async () => {
  const { api } = platform;
  const settings = { delivery: "mp4", framesPerClip: 4, frameWidth: 128, frameHeight: 128 };
  const shrinking = await serve(vllm({ videoPixels: 8 * 128 * 128 }));
  expect((await ended(api, await start("shrunk", shrinking, settings))).failure.reason).toBe("FRAMES_SHRUNK");
  expect(await framesSeen(shrinking)).toEqual([]);

  const accepting = { acceptedFaults: ["FRAMES_SHRUNK"] };
  const { id } = await ended(api, await start("shrunk", shrinking, settings, accepting));
  const { provenance, warnings } = await api.getReport({ id });
  expect(provenance.preflight.acceptedFaults).toEqual(["FRAMES_SHRUNK"]);
  expect(warnings.map(({ reason }) => reason)).toContain("FRAMES_SHRUNK");

  const sound = await serve(vllm());
  await ended(api, await start("shrunk", sound, settings, accepting));
  expect(await framesSeen(sound)).toHaveLength(4);
});
