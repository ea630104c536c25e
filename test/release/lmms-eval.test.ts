// Real lmms-eval, with its own task files on made-up items, and framegauge, against one recording server.
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { range } from "../../core/base/collections.ts";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { runCli } from "../support/cli.ts";
import { makeNumberedVideo } from "../support/data/videos.ts";
import { scratch } from "../support/scratch.ts";
import { serverForTest } from "../support/stand-ins/model-server.ts";

const SLOW = 1_200_000;
const run = promisify(execFile);
const home = scratch();
const REPLIES = ["A", "B.", "(C)", "The answer is B"];
const OPTIONS = ["Cup", "Hat", "Key", "Map"];
let python;
let tasks;

const videoMme = range(6).map((number) => ({
  video_id: `00${number % 3}`,
  videoID: `v${number % 3}`,
  duration: ["short", "medium", "long"][number % 3],
  domain: "Knowledge",
  sub_category: "Law",
  question_id: `00${number % 3}-${number}`,
  task_type: "Counting Problem",
  question: `What is held in scene ${number}?`,
  options: OPTIONS.map((text, index) => `${"ABCD"[index]}. ${text}.`),
  answer: "ABAB"[number % 4],
}));
const mvBench = (from, count) =>
  range(count).map((index) => ({
    video: `v${index % 3}.mp4`,
    question: `What is held in scene ${from + index}?`,
    candidates: OPTIONS,
    answer: "Hat",
  }));

beforeAll(async () => {
  [python] = (await run(join(PACKAGE_ROOT, "bench/speed/install-lmms-eval.sh"))).stdout.split("\n");
  const where = "import importlib.util as u; print(u.find_spec('lmms_eval').submodule_search_locations[0])";
  tasks = join((await run(python, ["-c", where])).stdout.trim(), "tasks");
  for (const id of range(3)) {
    for (const folder of ["videomme/data", "mvbench_video/perception/videos"])
      await makeNumberedVideo(join(home, folder, `v${id}.mp4`), { id, frames: 31, width: 224, height: 168 });
  }
  mkdirSync(join(home, "videomme/subtitle"));
  const cue = (second, text) =>
    `${second}\n00:00:0${second},000 --> 00:00:0${second},900\n<font color="white" size=".72c">${text}</font>\n\n`;
  writeFileSync(join(home, "videomme/subtitle/v0.srt"), cue(1, "Look here") + cue(2, "and there"));
}, SLOW);

/** Each task is lmms-eval's own, but for where its rows come from. */
async function runTheirs(tables, server) {
  const cwd = scratch();
  for (const [task, file] of tables) {
    const source = { dataset_path: "json", dataset_name: null, dataset_kwargs: { data_files: { test: file } } };
    const own = {
      include: join(tasks, task.split("_")[0], `${task}.yaml`),
      task: `${task}_here`,
      test_split: "test",
      ...source,
    };
    writeFileSync(join(cwd, `${task}.yaml`), JSON.stringify(own));
  }
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    HF_HOME: home,
    HF_HUB_OFFLINE: "1",
    LMMS_IMAGE_ENCODE_FORMAT: "JPEG",
    FORCE_QWENVL_VIDEO_READER: "decord",
  };
  const flags = [
    `--model_args=model=${server.model},base_url=${server.url},api_key=none,max_frames_num=4`,
    `--tasks=${tables.map(([task]) => `${task}_here`)}`,
    `--include_path=${cwd}`,
  ];
  const { stderr } = await run(
    python,
    ["-m", "lmms_eval", "--model=openai", ...flags, "--log_samples", "--output_path=out"],
    { cwd, env },
  );
  const summary = readdirSync(cwd, { recursive: true }).find((name) => name.endsWith("_results.json"));
  expect(summary, stderr).toBeDefined();
  const { results } = JSON.parse(readFileSync(join(cwd, summary), "utf8"));
  const scores = Object.values(results).map(
    (one) => one["videomme_perception_score,none"] ?? one["mvbench_accuracy,none"],
  );
  return { score: scores.reduce((sum, one) => sum + one) / scores.length, out: join(cwd, "out") };
}

/** lmms-eval now and then sends one frame in place of another (docs/results.md), so only their number counts. */
function seenBy({ calls }) {
  const seen = calls.map(({ prompt, body, images }) => ({
    prompt,
    roles: body.messages.map(({ role }) => role),
    maxTokens: body.max_tokens,
    frames: images.length,
  }));
  return seen.sort((a, b) => (a.prompt < b.prompt ? -1 : 1));
}

test.each([
  ["video-mme", { videomme: videoMme }, "videomme/data", []],
  [
    "video-mme-subtitles",
    { videomme_w_subtitle: videoMme },
    "videomme/data",
    ["--subtitles", join(home, "videomme/subtitle")],
  ],
  ["mvbench", { mvbench_action_count: mvBench(0, 4), mvbench_character_order: mvBench(5, 1) }, "mvbench_video", []],
])(
  "the recipe %s sends lmms-eval's prompts, and gives its score",
  { timeout: SLOW },
  async (recipe, byTask, videos, more) => {
    const dataset = scratch();
    const tables = Object.entries(byTask).map(([task, rows]) => {
      const file = join(dataset, `${task.replace("mvbench_", "")}.json`);
      writeFileSync(file, JSON.stringify(rows));
      return [task, file];
    });
    const server = await serverForTest({ answer: ({ prompt }) => REPLIES[/scene (\d)/.exec(prompt)[1] % 4] });
    const theirs = await runTheirs(tables, server);
    const asked = seenBy(server);
    server.calls = [];

    const flags = [
      "--dataset",
      dataset,
      "--videos",
      join(home, videos),
      "--recipe",
      recipe,
      ...more,
      "--protocol",
      "budget",
      "--budgets",
      "4f",
    ];
    const ours = await runCli([
      "run",
      ...flags,
      "--endpoint",
      server.url,
      "--model",
      server.model,
      "--data-dir",
      scratch(),
      "--json",
    ]);
    expect(ours.code, ours.stderr).toBe(0);
    expect(seenBy(server)).toEqual(asked);
    const { reports } = JSON.parse((await runCli(["analyze", `4f=${theirs.out}`, "--json"])).stdout);
    const scores = [JSON.parse(ours.stdout), ...reports].map(({ benchmark }) => benchmark.scores[0].score);
    expect(scores).toEqual([expect.closeTo(theirs.score), expect.closeTo(theirs.score)]);
  },
);
