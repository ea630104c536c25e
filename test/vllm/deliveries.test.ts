import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { range } from "../../core/base/collections.ts";
import { sum } from "../../core/statistics/summary.ts";
import { framesOfMp4 } from "../support/data/mp4.ts";
import { makeNumberedVideo, readFrameNumber } from "../support/data/videos.ts";
import { launchFlags } from "../support/launch-line.ts";
import { scratch } from "../support/scratch.ts";
import { exchangesWith, promptOf } from "../support/stand-ins/vllm-exchanges.ts";
import { doctor, realVllm, run } from "./servers.ts";

const SMALL = ["--frame-size", "128x96", "--max-tokens", 2];
const position = (frames) => [...SMALL, "--positions", 3, "--frames-per-clip", frames, "--limit-clips", 1];
const BUDGET = ["--protocol", "budget", "--budgets", "text,1f,5f,16f,40f", "--max-tokens", 2, "--limit-clips", 1];

/** Three videos of 10 minutes, whose frame n is shown at 2.5 n seconds. */
let dataset;
beforeAll(async () => {
  const videos = scratch();
  const rows = range(3).map((id) => ({
    id: `q${id}`,
    video: `${id}.mp4`,
    question: "Question?",
    options: ["Cup", "Hat"],
    answer: "A",
  }));
  for (const id of range(3))
    await makeNumberedVideo(join(videos, `${id}.mp4`), { id, frames: 241, fps: 0.4, width: 128, height: 96 });
  dataset = { videos, path: join(videos, "questions.jsonl") };
  await writeFile(dataset.path, rows.map((row) => JSON.stringify(row)).join("\n"));
});

/** Of each trial with frames: their numbers as sent, and the tokens and the times in the server's own prompt. */
async function shownIn(server, trials) {
  const shown = [];
  for (const body of trials.filter(({ messages }) => Array.isArray(messages.at(-1).content))) {
    const urls = body.messages.at(-1).content.flatMap((part) => (part.image_url ?? part.video_url)?.url ?? []);
    const pictures = await Promise.all(
      urls.map((url) => {
        const files = url
          .split(",")
          .slice(1)
          .map((file) => Buffer.from(file, "base64"));
        return url.startsWith("data:video/mp4") ? framesOfMp4(files[0]) : files;
      }),
    );
    const prompt = await promptOf(server, body);
    expect(prompt.lastIndexOf("]")).toBeLessThan(prompt.indexOf("Question?"));
    shown.push({
      clips: await Promise.all(pictures.map((clip) => Promise.all(clip.map(readFrameNumber)))),
      tokens: sum([...prompt.matchAll(/\[(\d+)\]/g)].map(([, count]) => Number(count))),
      times: [...prompt.matchAll(/<([\d.]+) seconds>/g)].map(([, time]) => Number(time)),
    });
  }
  return shown.sort((a, b) => a.clips.flat().length - b.clips.flat().length);
}

async function evaluate(server, ...flags) {
  const { code, stderr, report, trials } = await run(server, dataset, ...flags);
  expect(code, stderr).toBe(0);
  expect(report).toMatchObject({ complete: true, outcomes: { failed: 0 } });
  return { report, shown: await shownIn(server, trials) };
}

/** `cost` is the tokens of an image, or of a pair of a video's frames. */
function testDelivery(server, delivery, cost) {
  const tokensOf = (clips) =>
    sum(clips.map(({ length }) => cost * (delivery === "images" ? length : Math.ceil(length / 2))));

  test(`doctor finds no fault with ${delivery}`, async () => {
    const { code, faults, checks } = await doctor(server, "--delivery", delivery, ...position(6));
    expect([code, faults]).toEqual([0, []]);
    expect(checks.find(({ name }) => name === "frames").result).toBe("passed");
  });

  test.each([1, 3])(`a position run as ${delivery} shows all %i frames of each clip, in order`, async (frames) => {
    const { shown } = await evaluate(server, "--delivery", delivery, ...position(frames));
    expect(shown.map(({ tokens }) => tokens)).toEqual(shown.map(({ clips }) => tokensOf(clips)));
    const distinct = shown.map(({ clips }) => [...new Set(clips.flat().map(({ id, index }) => `${id}:${index}`))]);
    const [alone, ...inContext] = distinct;
    expect(alone.map((name) => Number(name.split(":")[1]))).toEqual(frames === 1 ? [120] : [0, 120, 240]);
    expect(inContext.map(({ length }) => length)).toEqual(Array(3).fill(3 * frames));
    expect(
      inContext.map((names) => names.join().indexOf(alone.join()) >= 0 && names.indexOf(alone[0]) / frames).sort(),
    ).toEqual([0, 1, 2]);
  });

  test(`a budget run as ${delivery} shows every frame`, async () => {
    const { shown } = await evaluate(server, "--delivery", delivery, ...BUDGET);
    expect(shown.map(({ clips }) => new Set(clips.flat().map(({ index }) => index)).size)).toEqual([1, 5, 16, 40]);
    expect(shown.map(({ tokens }) => tokens)).toEqual(shown.map(({ clips }) => tokensOf(clips)));
  });
}

const SIXTEEN = ["--protocol", "budget", "--budgets", "16f", "--max-tokens", 2, "--limit-clips", 1];
const TRUE_PAIRS = [20, 100, 180, 260, 340, 420, 500, 580];

describe("Qwen3-VL, launched as the docs say", () => {
  const server = realVllm("tiny-qwen3-vl", launchFlags());
  testDelivery(server, "images", 70);
  testDelivery(server, "frame-lists", 12);
  testDelivery(server, "mp4", 12);

  test("answers as recorded", async () => {
    await expect(await exchangesWith(server)).toMatchFileSnapshot("recorded/qwen3-as-documented.json");
  });

  test("takes the default trial of 60 frames of 800×600 at full size", async () => {
    const { faults, tokensPerFrame } = await doctor(server, "--delivery", "mp4", "--max-tokens", 2);
    expect(faults).toEqual([]);
    expect(tokensPerFrame).toBeGreaterThan(475 / 2);
  });

  test("is told the true times of a 10-minute MP4", async () => {
    const { report, shown } = await evaluate(server, "--delivery", "mp4", ...SIXTEEN);
    expect([report.provenance.preflight.frameTimes, shown[0].times]).toEqual(["exact", TRUE_PAIRS]);
  });

  test("is told one clock across an MP4's clips", async () => {
    const { shown } = await evaluate(server, "--delivery", "mp4", ...position(4));
    expect(shown.map(({ times }) => times)).toEqual([[100, 500], ...Array(3).fill([100, 500, 900, 1300, 1700, 2100])]);
  });

  test("is told each image's time with --timestamps", async () => {
    const { shown } = await evaluate(server, "--timestamps", ...position(2));
    expect(shown.map(({ times }) => times)).toEqual([[0, 600], ...Array(3).fill([0, 600, 602.5, 1202.5, 1205, 1805])]);
  });

  test("cannot be told a list's times, and preflight names a delivery that can", async () => {
    const { checks } = await doctor(server, "--delivery", "frame-lists", ...SIXTEEN);
    const found = expect.stringMatching(/--trust-request-mm-kwargs, or --delivery mp4/);
    expect(checks.find(({ name }) => name === "times")).toMatchObject({ reason: "TIMES_WRONG", found });
  });

  test("takes frames by their ids", async () => {
    const { code, trials } = await run(server, dataset, "--send-frames-once", "--concurrency", 1, ...position(2));
    expect([code, trials.length]).toEqual([0, 4]);
    expect(JSON.stringify(trials)).toContain('"image_url":null');
  });
});

describe("Qwen3-VL that trusts requests", () => {
  const server = realVllm("tiny-qwen3-vl", ["--trust-request-mm-kwargs"]);
  testDelivery(server, "frame-lists", 12);

  test("answers as recorded", async () => {
    await expect(await exchangesWith(server)).toMatchFileSnapshot("recorded/qwen3-trusting.json");
  });

  test("is told the true times of a list", async () => {
    const { report, shown } = await evaluate(server, "--delivery", "frame-lists", ...SIXTEEN);
    expect([report.provenance.preflight.frameTimes, shown[0].times]).toEqual(["exact", TRUE_PAIRS]);
  });
});

describe("Qwen2.5-VL, launched as the docs say", () => {
  const server = realVllm("tiny-qwen2.5-vl", launchFlags());
  for (const delivery of ["images", "frame-lists", "mp4"]) testDelivery(server, delivery, 15);

  test("answers as recorded", async () => {
    await expect(await exchangesWith(server)).toMatchFileSnapshot("recorded/qwen2.5-as-documented.json");
  });
});

describe("SmolVLM2, with real weights", () => {
  const server = realVllm(
    "smol",
    launchFlags().filter((flag) => !/^--(max-model-len|mm-processor)/.test(flag)),
  );

  test("names the colours of preflight, and completes a position run", async () => {
    const { checks } = await doctor(server, "--positions", 2, "--frames-per-clip", 1, "--max-tokens", 4);
    expect(checks.find(({ name }) => name === "images").result).toBe("passed");
    const { shown } = await evaluate(
      server,
      "--positions",
      2,
      "--frames-per-clip",
      1,
      "--max-tokens",
      4,
      "--limit-clips",
      1,
    );
    expect(shown.map(({ tokens }) => tokens)).toEqual([64, 128, 128]);
  });

  test("completes a budget run", async () => {
    const { shown } = await evaluate(
      server,
      "--protocol",
      "budget",
      "--budgets",
      "text,1f,2f",
      "--max-tokens",
      4,
      "--limit-clips",
      1,
    );
    expect(shown.map(({ tokens }) => tokens)).toEqual([64, 128]);
  });

  test("takes no video, and doctor says so", async () => {
    const { code, faults } = await doctor(server, "--delivery", "mp4", ...position(2));
    expect([code, faults]).toEqual([
      2,
      [{ reason: "DELIVERY_UNSUPPORTED", message: expect.stringContaining("--delivery images") }],
    ]);
  });
});
