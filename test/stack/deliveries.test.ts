import { rm } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { renderReport } from "../../cli/terminal/report-view.ts";
import { readResults } from "../../core/formats/results.ts";
import { framesOfMp4 } from "../support/mp4.ts";
import { makeNumberedDataset } from "../support/numbered-dataset.ts";
import { ended, SMALL, startEmbedded } from "../support/platform.ts";
import { vllm } from "../support/stand-ins/self-hosted.ts";
import { serve } from "../support/stand-ins/serve.ts";
import { readFrameNumber } from "../support/videos.ts";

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

/** The stand-in has no model behind it, so it could not pass preflight. */
async function start(checkpoint, server, settings) {
  const { api } = platform;
  await api.createCheckpoint({ model: "m", name: checkpoint, serving: { endpoints: [server.url], concurrency: 1 } });
  const small = { ...SMALL, limitClips: 1, ...settings };
  return api.createEvaluation({ model: "m", checkpoint, dataset, settings: small, skipPreflight: true });
}

async function bytesOf(chunks) {
  const pieces = [];
  for await (const { data } of chunks) pieces.push(data);
  return Buffer.concat(pieces);
}

/** The frames of each request since the last time, whichever way they came. */
async function framesSeen({ seen }) {
  const trials = seen.splice(0).map(async ({ media }) => {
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
    ["mp4", 1, "sent as one MP4", ["VIDEO_RESAMPLED"]],
  ]) {
    const { id, state } = await ended(api, await start("all", server, { delivery }));
    const report = await api.getReport({ id });
    expect([state, report.outcomes.failed, report.provenance.server.profile]).toEqual(["completed", 0, "vllm"]);
    expect(renderReport(report, { width: 100, color: false })).toContain(words);
    expect(String(await bytesOf(api.renderReport({ id })))).toContain(words);
    expect(report.warnings.map(({ reason }) => reason).filter((reason) => reason.startsWith("VIDEO_"))).toEqual(
      cautions,
    );
    expect(server.seen[0].media).toHaveLength(parts);
    shown.push(await framesSeen(server));
  }
  expect(new Set(shown[0]).size).toBe(4);
  expect(shown).toEqual([shown[0], shown[0], shown[0]]);
});

test("a retry makes a lost MP4 again", async () => {
  const { api, dataDir } = platform;
  const server = await serve(vllm());
  server.next = async () => {
    await rm(join(dataDir, "blobs/default/mp4"), { recursive: true });
    return { status: 400 };
  };
  const { id, outcomes } = await ended(api, await start("lost", server, { delivery: "mp4", framesPerClip: 3 }));
  expect(outcomes.failed).toBe(4);
  expect((await ended(api, await api.retryEvaluation({ id, skipPreflight: true }))).outcomes.failed).toBe(0);
  expect(server.seen).toHaveLength(4);
});

test("extra fields reach the server, and the options' probabilities reach the trials and the export", async () => {
  const { api } = platform;
  const server = await serve(vllm());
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
