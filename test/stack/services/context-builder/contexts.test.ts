import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { groupBy, range } from "../../../../core/base/collections.ts";
import { runCli } from "../../../support/cli.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { makeNumberedVideo, readFrameNumber } from "../../../support/data/videos.ts";
import { ended, evaluate, SMALL, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { meanColour, startModelServer } from "../../../support/stand-ins/model-server.ts";

const CLIPS = 10;
const SETTINGS = { ...SMALL, positions: 4, tokensPerFrame: 100 };
/** How many of the ten items the server gets wrong, by the context's length and the probe's position. */
const LOSSES = { 1: [0], 4: [0, 3, 6, 9], 7: [9, 8, 6, 4, 3, 1, 0] };
const [SHORT, LONG] = [200, 201];

let platform;
let server;
let files;
let plain;
let rich;
let seen = [];

const pictures = new Map();

/** "id:index" for a numbered frame, and otherwise its mean colour. */
function readPicture(url) {
  const jpeg = Buffer.from(url.split(",")[1], "base64");
  const numbered = ({ id, index }) => `${id}:${index}`;
  if (!pictures.has(url))
    pictures.set(
      url,
      readFrameNumber(jpeg).then(numbered, async () => `rgb ${await meanColour(jpeg)}`),
    );
  return pictures.get(url);
}

/** Finds the probe among the segments, and loses the planted number of items there. */
async function answer({ parts, prompt }) {
  const { video, truth } = askedIn(prompt);
  const shown = await Promise.all(parts.slice(0, -1).map((part) => part.text ?? readPicture(part.image_url.url)));
  const segments = [];
  const isProbe = (one) => one.startsWith(`${video}:`);
  while (shown.length > 0) {
    const length = shown[0].endsWith("\n") ? 1 : isProbe(shown[0]) ? shown.filter(isProbe).length : SMALL.framesPerClip;
    segments.push(shown.splice(0, length).join(" "));
  }
  const place = segments.findIndex(isProbe);
  seen.push({ video, segments, place });
  if (place < 0) return "A";
  return video < LOSSES[segments.length][place] ? (truth === "A" ? "B" : "A") : truth;
}

beforeAll(async () => {
  const folder = scratch();
  const context = { backgrounds: join(folder, "backgrounds"), passages: join(folder, "passages.txt") };
  let made;
  [platform, server, made] = await Promise.all([
    startEmbedded(),
    startModelServer({ answer }),
    makeNumberedDataset({ clips: CLIPS, questions: 1 }),
    makeNumberedVideo(join(context.backgrounds, "short.mp4"), { id: SHORT, frames: 51 }),
    makeNumberedVideo(join(context.backgrounds, "long.mp4"), { id: LONG, frames: 251, fps: 1 }),
    writeFile(
      context.passages,
      range(8)
        .map((number) => `passage${number} `.repeat(100))
        .join("\r\n\r\n"),
    ),
  ]);
  await writeFile(join(context.backgrounds, "notes.txt"), "not a video");
  files = { path: made.path, videos: made.videos, ...context };
  plain = await platform.api.createDataset({ path: made.path, videos: made.videos, name: "plain" });
  rich = await platform.api.createDataset(files);
});

afterAll(() => Promise.all([platform.stop(), server.close()]));

/** Checks what every context promises, and gives each probe's background segments. */
async function runContext(dataset, context) {
  seen = [];
  const { report } = await evaluate(platform.api, { dataset: dataset.id, server, settings: { ...SETTINGS, context } });
  expect(report.position.relativeScores.map(Math.round)).toEqual([100, 70, 40, 10]);
  const backgrounds = [...groupBy(seen, ({ video }) => video)].map(([video, trials]) => {
    const probe = `${video}:0 ${video}:${9 + video}`;
    const background = trials.find(({ place }) => place === 3).segments.slice(0, 3);
    const expected = [[probe], ...range(4).map((before) => background.toSpliced(before, 0, probe))];
    expect(trials.map(({ segments }) => segments).sort()).toEqual(expected.sort());
    return background;
  });
  expect(backgrounds).toHaveLength(CLIPS);
  return { backgrounds, report, reasons: report.warnings.map(({ reason }) => reason) };
}

const isClip = (segment) => /^(\d):0 \1:\d+$/.test(segment);
/** 2 frames of 100 tokens are 800 bytes, which hold 88 such words. */
const isPassage = (segment) => /^(passage\d)( \1){87}\n$/.test(segment);

describe("the probe moves through one fixed background, and the planted curve comes back", () => {
  test("multi-video", async () => {
    const { backgrounds } = await runContext(rich, "multi-video");
    expect(backgrounds.flat().every(isClip)).toBe(true);
  });

  test("template", async () => {
    const { backgrounds } = await runContext(rich, "template");
    const [segment, ...others] = new Set(backgrounds.flat());
    expect(others).toEqual([]);
    const channels = segment.match(/\d+/g).map(Number);
    expect(channels).toHaveLength(6);
    for (const [index, value] of channels.entries()) {
      expect(Math.abs(value - [123.675, 116.28, 103.53][index % 3])).toBeLessThan(1.5);
    }
  });

  test.each([
    ["short-video", SHORT, 10],
    ["long-video", LONG, 50],
  ])("%s", async (context, id, step) => {
    const { backgrounds, reasons } = await runContext(rich, context);
    const even = range(3).map((segment) => `${id}:${2 * segment * step} ${id}:${(2 * segment + 1) * step}`);
    expect(backgrounds).toEqual(backgrounds.map(() => even));
    expect(reasons).not.toContain("GENERATED_BACKGROUNDS");
  });

  test("long-text, whose passages can be traced", async () => {
    const { backgrounds, report } = await runContext(rich, "long-text");
    // The server counts 10 tokens for a frame.
    expect(report.warnings).toContainEqual({
      reason: "TOKENS_PER_FRAME_DIFFER",
      message: expect.stringContaining("--tokens-per-frame 10."),
    });
    expect(backgrounds.flat().every(isPassage)).toBe(true);
    expect(backgrounds.map((background) => new Set(background).size)).toEqual(backgrounds.map(() => 3));

    const id = report.provenance.evaluation;
    const [trial] = (await platform.api.listTrials({ id, condition: "4" })).trials;
    const { manifest } = await platform.api.getTrial({ id, trial: trial.id });
    expect(backgrounds).toContainEqual(manifest.messages[1].parts.slice(0, 3).map(({ text }) => text));
  });

  test("interleaved", async () => {
    const segments = (await runContext(rich, "interleaved")).backgrounds.flat();
    const [clips, passages] = [segments.filter(isClip).length, segments.filter(isPassage).length];
    expect(clips + passages).toBe(segments.length);
    expect(Math.min(clips, passages)).toBeGreaterThan(5);
  });

  test("without background videos, grey ones are generated, and the report says so", async () => {
    const { backgrounds, reasons } = await runContext(plain, "long-video");
    expect(backgrounds.flat().filter((segment) => !/^rgb (\d+),\1,\1 rgb (\d+),\2,\2$/.test(segment))).toEqual([]);
    expect(reasons).toContain("GENERATED_BACKGROUNDS");
  });
});

test("blind asks each item once, with no video", async () => {
  seen = [];
  const { report } = await evaluate(platform.api, {
    dataset: plain.id,
    server,
    settings: { blind: true },
    model: "blind",
  });
  expect(seen.map(({ segments }) => segments)).toEqual(range(CLIPS).map(() => []));
  expect(report.blind.overall).toMatchObject({
    accuracy: expect.closeTo(30),
    chanceAccuracy: expect.closeTo(30),
    aboveChance: false,
  });
  expect(report.position).toBeUndefined();
  const [{ metrics, reports }] = (await platform.api.getHistory({ model: "blind" })).points;
  expect(metrics[`${reports[0].entry}/accuracy_blind`]).toBeCloseTo(30);
  const scraped = await (await fetch(`${platform.url}/metrics`)).text();
  expect(Number(/^framegauge_blind_accuracy_ratio{.*model="blind".*} (.*)$/m.exec(scraped)?.[1])).toBeCloseTo(0.3);
});

test("a dataset's digest covers its backgrounds and passages, and bad ones are named", async () => {
  const { api } = platform;
  const { backgrounds, passages, ...bare } = files;
  const others = await Promise.all(
    [{ backgrounds }, { passages }].map((more) => api.createDataset({ ...bare, ...more, name: "part" })),
  );
  expect(new Set([plain, rich, ...others].map(({ digest }) => digest)).size).toBe(4);
  expect(rich).toMatchObject({ videos: CLIPS, backgrounds: 2, passages: 8 });

  const broken = scratch();
  await writeFile(join(broken, "cut.mp4"), "");
  const { problems } = await api.checkDataset({ ...bare, backgrounds: broken, passages: join(broken, "none.txt") });
  expect(problems.map(({ message }) => message)).toEqual([
    "there is no such file",
    expect.stringContaining('background video "cut.mp4"'),
  ]);
});

describe("a sweep", () => {
  test("asks for what its runs share once, finds the shift, and resumes after failures", async () => {
    const file = join(scratch(), "sweep.json");
    const { path, ...paths } = files;
    await writeFile(
      file,
      JSON.stringify({
        dataset: path,
        ...paths,
        settings: SETTINGS,
        checkpoints: [{ model: server.model, checkpoint: "swept", endpoint: server.url }],
        axes: {
          lengths: [4, { positions: 7, atPositions: [1, 2, 4, 7] }],
          contexts: ["multi-video", "template"],
          probeFrames: [2, 3],
        },
      }),
    );
    const sweep = () => runCli(["sweep", file, "--server", platform.url, "--json"]);
    seen = [];
    server.answer = (call) => (call.images.length === 3 ? { status: 400, body: { error: "not now" } } : answer(call));
    const first = await sweep();
    // 4 runs of 50 trials, of which 3 share the 10 with the probe alone.
    expect(first.stderr).toContain("4 runs have 200 trials, of which 20 repeat another. That leaves 180 requests");
    expect(first.code).not.toBe(0);
    expect(JSON.parse(first.stdout).complete).toBe(false);

    server.answer = answer;
    const second = await sweep();
    const report = JSON.parse(second.stdout);
    expect(second.code).toBe(0);
    expect(second.stderr).toContain(`Resuming ${JSON.parse(first.stdout).sweep}`);
    expect(seen).toHaveLength(180);
    // Uploaded, it is the same dataset as by its paths.
    expect((await platform.api.getSweep({ id: report.sweep })).dataset).toBe(rich.id);

    expect(report.panels.map(({ axis, steps }) => [axis, ...steps.map(({ verdict }) => verdict)])).toEqual([
      ["length", "changed"],
      ["context", "not-detected"],
      ["probe-frames", "not-detected"],
    ]);
    const longer = report.runs[report.panels[0].series[1].run].report.position;
    expect(longer.positions).toEqual([1, 2, 4, 7]);
    expect(longer.relativeScores.map(Math.round)).toEqual([10, 20, 60, 100]);
  });

  test("is started once for each idempotent request, and a cancelled one does not unseat a ranked row", async () => {
    const { api } = platform;
    const request = {
      dataset: rich.id,
      settings: SETTINGS,
      checkpoints: [{ model: server.model, checkpoint: "swept" }],
      axes: { contexts: ["multi-video", "short-video"] },
    };
    server.answerCheck = () => undefined;
    server.answer = () => undefined;
    const post = async () => {
      const headers = { "content-type": "application/json", "idempotency-key": "once" };
      return (
        await fetch(`${platform.url}/v1/sweeps`, { method: "POST", headers, body: JSON.stringify(request) })
      ).json();
    };
    const [{ id, runs }, again] = await Promise.all([post(), post()]);
    expect(again.id).toBe(id);
    expect((await api.listSweeps({})).sweeps).toHaveLength(2);
    expect((await api.cancelSweep({ id })).state).toBe("cancelled");
    for (const { evaluation } of runs) await ended(api, evaluation);

    const { boards } = await api.getLeaderboard({ dataset: rich.id });
    const rowsOf = (context) => {
      const { ranked, unranked } = boards.find(
        ({ label }) => label === `position · ${context}positions 4 · framesPerClip 2 · frameWidth 64 · frameHeight 48`,
      );
      return [...ranked, ...unranked].map((row) => [row.rank ?? row.unrankedReason, row.checkpoint === "swept"]);
    };
    expect(rowsOf("")).toEqual([
      [1, false],
      [1, true],
    ]);
    expect(rowsOf("context short-video · ")).toEqual([
      [1, false],
      ["incomplete", true],
    ]);
  });
});
