// Videos as a player shows them, and benchmarks by their recipes.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { ffmpegIn, makeNumberedVideo, readFrameNumber } from "../../../support/data/videos.ts";
import { ended, evaluate, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { meanColour, serverForTest } from "../../../support/stand-ins/model-server.ts";

const videos = scratch();
const ROW = { id: "q", question: "What is held?", options: ["Cup", "Hat"], answer: "B" };
let platform;
let api;

beforeAll(async () => {
  platform = await startEmbedded();
  ({ api } = platform);
  await makeNumberedVideo(join(videos, "plain.mp4"), { id: 1, frames: 60 });
});
afterAll(() => platform.stop());

function tableOf(rows) {
  const path = join(scratch(), "questions.jsonl");
  writeFileSync(path, rows.map((row) => JSON.stringify(row)).join("\n"));
  return path;
}

async function ask(rows, settings, more) {
  const server = await serverForTest({ answer: () => "B" });
  const { id: dataset } = await api.createDataset({ path: tableOf(rows), videos, ...more });
  return { server, ...(await evaluate(api, { dataset, server, settings: { protocol: "budget", ...settings } })) };
}

async function framesOf(row, budget) {
  const { server, report } = await ask([{ ...ROW, ...row }], { budgets: [budget] });
  expect(report.complete).toBe(true);
  return server.calls[0].images;
}

const numbersOf = async (...args) =>
  (await Promise.all((await framesOf(...args)).map(readFrameNumber))).map(({ index }) => index);

test("a span goes by the player's clock where the picture starts after the sound", async () => {
  await ffmpegIn(
    videos,
    "-itsoffset 3 -i plain.mp4 -f lavfi -t 9 -i anullsrc=r=8000 -c:v copy -c:a pcm_s16le late.mkv",
  );
  expect(await numbersOf({ video: "late.mkv", start: 7, end: 8 }, "2f")).toEqual([40, 49]);
});

test("a folder of frames goes by its fps", async () => {
  mkdirSync(join(videos, "frames"));
  await ffmpegIn(videos, "-i plain.mp4 -q:v 2 frames/%05d.jpg");
  expect(await numbersOf({ video: "frames", start: 10, end: 20, fps: 3 }, "2f")).toEqual([30, 59]);
});

test("a rate takes a frame for each second where the frame rate varies", async () => {
  await ffmpegIn(
    videos,
    "-i plain.mp4 -vf settb=1/1000,setpts='if(lt(N,55),N*10,(N-54)*1000)' -vsync 0 -enc_time_base 1:1000 vfr.mkv",
  );
  const numbers = await numbersOf({ video: "vfr.mkv" }, "1fps");
  expect(numbers.filter((number) => number < 54)).toEqual([0]);
  expect(new Set(numbers).size).toBeGreaterThanOrEqual(5);
});

test("times may repeat where the size changes", async () => {
  await ffmpegIn(videos, "-i plain.mp4 -frames:v 30 -bf 0 a.h264");
  await ffmpegIn(videos, "-i plain.mp4 -vf trim=start_frame=30,setpts=PTS-STARTPTS,scale=128:96 -bf 0 b.h264");
  const overlapping = "setts=pts=(N-2*floor(N/30))/10/TB:dts=(N-2)/10/TB";
  await ffmpegIn(videos, `-r 10 -i concat:a.h264|b.h264 -c copy -bsf:v ${overlapping} resized.mp4`);
  expect(await numbersOf({ video: "resized.mp4" }, "4f")).toEqual([0, 20, 39, 59]);
});

test.each(["smpte2084", "arib-std-b67"])("HDR in %s is tone-mapped", async (transfer) => {
  await sharp({ create: { width: 64, height: 48, channels: 3, background: { r: 150, g: 40, b: 40 } } }).toFile(
    join(videos, "red.png"),
  );
  const convert = `zscale=tin=bt709:pin=bt709:t=${transfer}:p=bt2020:m=bt2020nc:r=tv:npl=203,format=yuv420p10le`;
  const tags = `-color_trc ${transfer} -color_primaries bt2020 -colorspace bt2020nc`;
  await ffmpegIn(videos, `-i red.png -vf format=gbrp,${convert} ${tags} ${transfer}.mp4`);
  const colour = await meanColour((await framesOf({ video: `${transfer}.mp4` }, "1f"))[0]);
  expect(Math.max(...[150, 40, 40].map((value, index) => Math.abs(value - colour[index])))).toBeLessThan(12);
});

test("a video is found under another extension unless that is ambiguous, and bad videos can be skipped", async () => {
  mkdirSync(join(videos, "1106"));
  for (const name of ["upper.MP4", "twice.mkv", "twice.webm", "1106/77.mp4"])
    copyFileSync(join(videos, "plain.mp4"), join(videos, name));
  const rows = [{ video: "upper.mp4" }, { video: "twice.mp4" }, { video: "77.mp4" }, { video: "plain.mp4", start: 6 }];
  const path = tableOf(rows.map((row, id) => ({ ...ROW, ...row, id })));
  expect((await api.checkDataset({ path, videos })).problems.map(({ row }) => row)).toEqual([2, 3, 4]);
  const dataset = await api.createDataset({ path, videos, skipBadRows: true });
  const flags = ["upload", path, "--videos", videos, "--skip-bad-rows", "--server", platform.url, "--json"];
  const uploaded = JSON.parse((await runCli(flags)).stdout);
  expect([dataset.items, dataset.videos, uploaded.digest]).toEqual([1, 1, dataset.digest]);
  expect(dataset.warnings.map(({ message }) => message).join()).toMatch(
    /"twice.mkv", "twice.webm".*is missing.*starts at 6/,
  );
  const nextQa = { video: 77, qid: 1, question: "Why?", answer: 0, a0: "a", a1: "b", a2: "c", a3: "d", a4: "e" };
  expect((await api.createDataset({ path: tableOf([nextQa]), videos })).items).toBe(1);
});

test("Video-MME's recipe puts the subtitles in the prompt, and gives its figure in the position protocol too", async () => {
  const subtitles = scratch();
  writeFileSync(join(subtitles, "plain.srt"), "1\n00:00:01,000 --> 00:00:02,000\n<i>Take {question}</i>\n");
  copyFileSync(join(videos, "plain.mp4"), join(videos, "mute.mp4"));
  const rows = ["plain", "mute"].map((videoID) => ({
    ...ROW,
    id: undefined,
    videoID,
    question_id: videoID,
    options: ["A. Cup", "B. Hat"],
    duration: "short",
  }));
  const settings = {
    protocol: "position",
    context: "template",
    positions: 2,
    framesPerClip: 1,
    frameWidth: 64,
    frameHeight: 48,
    recipe: "video-mme-subtitles",
  };
  await expect(ask(rows, settings)).rejects.toMatchObject({ problems: [{ field: "recipe" }] });
  const { server, report } = await ask(rows, settings, { subtitles });
  expect(new Set(server.calls.map(({ prompt }) => prompt.split("\n")[1]))).toEqual(
    new Set(["Take {question}", "No subtitles available"]),
  );
  expect([server.calls[0].body.max_tokens, server.calls[0].body.messages.length]).toEqual([16, 1]);
  expect(report.benchmark.scores[0]).toEqual({
    condition: "alone",
    score: 100,
    groups: [{ group: "short", score: 100 }],
  });
});

test("LongVideoBench's subtitles go between the frames, also when they are uploaded", async () => {
  const [subtitles, server] = [scratch(), await serverForTest({ answer: () => "B" })];
  writeFileSync(join(subtitles, "p.json"), JSON.stringify([{ timestamp: [13, 15], text: "Later" }]));
  const row = { id: "a", video_path: "plain.mp4", question: "What?", candidates: ["Cup", "Hat"], correct_choice: 1 };
  const path = tableOf([{ ...row, subtitle_path: "p.json", starting_timestamp_for_subtitles: 10 }]);
  const data = [
    "--dataset",
    path,
    "--videos",
    videos,
    "--subtitles",
    subtitles,
    "--recipe",
    "longvideobench-subtitles",
  ];
  const model = ["--endpoint", server.url, "--model", server.model, "--server", platform.url];
  const { stdout } = await runCli(["run", ...data, ...model, "--protocol", "budget", "--budgets", "text,3f"]);
  const shown = server.calls.map(({ parts }) =>
    parts
      .slice(0, -1)
      .map(({ text = "frame" }) => text)
      .join(),
  );
  expect(shown.sort()).toEqual(["Later", "frame,frame,Later,frame"]);
  expect(stdout).toContain("LongVideoBench with subtitles: pooled over items");
});

test("a test set gives predictions, and no score", async () => {
  const server = await serverForTest({ answer: ({ prompt }) => (prompt.includes("Why") ? "Who knows" : "B") });
  const path = tableOf(["What?", "Why?"].map((Ask) => ({ Ask, vid: "plain", one: "Cup", two: "Hat", answer: "NA" })));
  const flags = ["run", "--dataset", path, "--videos", videos, "--columns", "question=ask,video=vid,options=one+two"];
  flags.push(
    "--protocol",
    "budget",
    "--budgets",
    "1f",
    "--endpoint",
    server.url,
    "--model",
    server.model,
    "--server",
    platform.url,
  );
  expect(await runCli(flags)).toMatchObject({ code: 2, stderr: expect.stringContaining("Its answers are hidden") });
  const { code, cwd, stdout } = await runCli([...flags, "--export-predictions", "out.json"]);
  expect([code, stdout]).toEqual([0, ""]);
  expect(JSON.parse(readFileSync(join(cwd, "out.json"), "utf8"))).toEqual({ "questions-1": "B", "questions-2": "" });
  const [{ id }] = (await api.listEvaluations({})).evaluations;
  expect(await api.getReport({ id })).toMatchObject({ items: 0, outcomes: { failed: 2, correct: 0, wrong: 0 } });
});

test("choices are read again with no model call", async () => {
  const { server, evaluation, report } = await ask([{ ...ROW, video: "plain.mp4" }], { budgets: ["1f"] });
  await server.close();
  const { id, revision } = await ended(api, await api.rescoreEvaluation({ id: evaluation.id }));
  const again = await api.getReport({ id });
  expect([revision, again.outcomes, again.provenance.versions.reader]).toEqual([2, report.outcomes, "2"]);
  expect((await api.listTrials({ id })).trials[0].choice).toBe("B");
});
