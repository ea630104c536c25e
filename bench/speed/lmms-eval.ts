import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "csv-parse/sync";
import { at, range } from "../../core/base/collections.ts";
import { fillPrompt } from "../../core/evaluation/prompt.ts";
import { ALONE } from "../../core/protocols/position/conditions.ts";
import { POSITION_DEFAULTS, POSITION_STYLE } from "../../core/protocols/position/settings.ts";
import { install, type Measured, measure, runFramegauge } from "./commands.ts";
import { type Measure, timeRatio, withServers } from "./measure.ts";
import { type BenchServer, MODEL } from "./server.ts";
import { cutClips, stampReader } from "./stamped-footage.ts";
import { type Answered, describeDifferences } from "./tool-differences.ts";
import { FRAMES_PER_CLIP, POSITIONS, questionsOn, type Row, withBackgrounds, writeWorkload } from "./workload.ts";

/** The fewest clips that fill the context. lmms-eval would need hours for the usual 438. */
const CLIPS = POSITIONS;
/** The size that lmms-eval resizes 768×576 to, since it rounds each side to a multiple of 28. */
const SIZE = { width: 756, height: 588 };
const concurrency = 8;

const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

interface Trial {
  item: string;
  condition: string;
  videos: string[];
  prompt: string;
  answer: string;
}

export const lmmsEval: Measure = async ({ folder, scale }) => {
  const [python = "", footage = ""] = install("install-lmms-eval.sh");
  const all = questionsOn(await cutClips(footage, join(folder, "videos"), CLIPS));
  const rows = withBackgrounds(all, ({ video }) => video).slice(0, Math.ceil(all.length * Math.min(1, scale)));
  const workload = await writeWorkload(folder, SIZE, rows);
  const trials = rows.flatMap((row) => trialsOf(row, workload.videos));

  const runs = await withServers(1, { slots: concurrency, model: stampReader(CLIPS) }, async (servers) => ({
    cold: await runFramegauge(workload, { servers, concurrency, checkpoint: "first" }),
    next: await runFramegauge(workload, { servers, concurrency, checkpoint: "second" }),
    theirs: await runLmmsEval(python, folder, trials, at(servers, 0)),
  }));
  console.error(describeDifferences(await ourAnswers(folder, trials), await theirAnswers(folder)));

  const { cold, next, theirs } = runs;
  return [
    { when: "cold, with registration", ours: cold, least: 20 },
    { when: "on the next checkpoint", ours: next, least: 100 },
  ].map(({ when, ours, least }) => ({
    measure: `Wall time of lmms-eval ÷ ours, ${when}`,
    target: `≥ ${least}`,
    measured: timeRatio(theirs, ours),
    value: theirs.seconds / ours.seconds,
    holds: theirs.seconds / ours.seconds >= least,
  }));
};

function trialsOf(row: Required<Row>, videos: string): Trial[] {
  const { id: item, video, backgrounds, answer } = row;
  const prompt = fillPrompt(POSITION_DEFAULTS.multipleChoice.prompt, row, POSITION_STYLE);
  return range(POSITIONS + 1).map((position) => {
    const shown = position === 0 ? [video] : backgrounds.toSpliced(position - 1, 0, video);
    const condition = position === 0 ? ALONE : String(position);
    return { item, condition, videos: shown.map((name) => join(videos, name)), prompt, answer };
  });
}

/** lmms-eval caches no frames between runs, so one run represents both the first checkpoint and later ones. */
async function runLmmsEval(python: string, folder: string, trials: Trial[], { url }: BenchServer): Promise<Measured> {
  await writeFile(join(folder, "trials.jsonl"), trials.map((trial) => `${JSON.stringify(trial)}\n`).join(""));
  const model = `model=${MODEL},base_url=${url},api_key=none,max_frames_num=${FRAMES_PER_CLIP},num_concurrent=${concurrency}`;
  const task = ["--tasks=position", `--include_path=${beside("lmms-task")}`];
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    LMMS_IMAGE_ENCODE_FORMAT: "JPEG",
    FORCE_QWENVL_VIDEO_READER: "decord",
    HF_HUB_OFFLINE: "1",
  };
  const command = [python, "-m", "lmms_eval", "--model=openai", `--model_args=${model}`, ...task];
  const run = await measure([...command, "--log_samples", "--output_path=lmms-results"], { cwd: folder, env });
  // lmms-eval exits with 0 even after an error.
  if (!existsSync(join(folder, "lmms-results"))) throw new Error(`lmms-eval failed:\n${run.stderr}`);
  return run;
}

async function readOutput(folder: string, name: RegExp): Promise<string> {
  const file = (await readdir(folder, { recursive: true })).find((path) => name.test(path));
  if (!file) throw new Error(`No file in ${folder} matches ${name}.`);
  return readFile(join(folder, file), "utf8");
}

async function ourAnswers(folder: string, trials: Trial[]): Promise<Answered[]> {
  const table = await readOutput(join(folder, "framegauge-reports"), /\.csv$/);
  const rows = parse<Record<string, string>>(table, { columns: true });
  const byTrial = new Map(rows.map((row) => [`${row.item} ${row.condition}`, row]));
  return trials.map(({ item, condition }) => {
    const { response = "", outcome } = byTrial.get(`${item} ${condition}`) ?? {};
    return { reply: response, isRight: outcome === "correct" };
  });
}

async function theirAnswers(folder: string): Promise<Answered[]> {
  const lines = (await readOutput(join(folder, "lmms-results"), /samples.*\.jsonl$/)).trim().split("\n");
  const samples: { doc_id: number; filtered_resps: unknown; accuracy: number }[] = lines.map((line) =>
    JSON.parse(line),
  );
  return samples
    .sort((a, b) => a.doc_id - b.doc_id)
    .map(({ filtered_resps, accuracy }) => ({ reply: String(filtered_resps), isRight: accuracy === 1 }));
}
