import { mkdir, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { range } from "../../core/base/collections.ts";
import { drawSome } from "../../core/protocols/position/backgrounds.ts";
import { seededRandom } from "../../core/statistics/random.ts";
import { drawPicture } from "../../services/inference-gateway/preflight/pictures.ts";

/** The size of Video-LevelGauge's multiple choice: 12,947 trials. */
const USUAL = { clips: 438, items: 1177 };
export const POSITIONS = 10;
export const FRAMES_PER_CLIP = 6;

export interface Size {
  width: number;
  height: number;
}

export const PAPER_FRAMES: Size = { width: 800, height: 600 };
/** For measures that depend on how many frames there are, and not on their bytes. */
export const SMALL_FRAMES: Size = { width: 64, height: 48 };

export interface Workload {
  folder: string;
  dataset: string;
  videos: string;
  size: Size;
  trials: number;
}

export interface Row {
  id: string;
  video: string;
  question: string;
  options: string[];
  answer: string;
  task: string;
  backgrounds?: string[];
}

export interface Design {
  /** A multiplier for the usual number of clips and items. */
  scale: number;
  size: Size;
  /** If false, all questions on a clip share one background. */
  backgroundPerQuestion?: boolean;
}

/** Each clip is a folder of frames, and no two frames are alike. */
export async function drawWorkload(folder: string, { scale, size, backgroundPerQuestion }: Design): Promise<Workload> {
  const clips = range(clipsAt(scale)).map((number) => `clip-${number}`);
  await pLimit(2 * availableParallelism()).map(clips, async (clip) => {
    const path = join(folder, "videos", clip);
    await mkdir(path, { recursive: true });
    const random = seededRandom(clip);
    for (const frame of range(FRAMES_PER_CLIP)) {
      await writeFile(join(path, `${frame}.jpg`), await drawPicture("green", size.width, size.height, random));
    }
  });
  const rows = questionsOn(clips);
  return writeWorkload(folder, size, backgroundPerQuestion ? withBackgrounds(rows, ({ id }) => id) : rows);
}

export function clipsAt(scale: number): number {
  return Math.max(POSITIONS, Math.round(USUAL.clips * scale));
}

export function questionsOn(clips: string[]): Row[] {
  return range(Math.round((clips.length * USUAL.items) / USUAL.clips)).map((number) => ({
    id: `q${number}`,
    video: clips[number % clips.length] as string,
    question: `Question ${number}: in the clip with the wooden table, what does the person put down last?`,
    options: ["A red cup", "A straw hat", "A bunch of keys", "A folded map"],
    answer: "ABCD".charAt(number % 4),
    task: `task-${number % 6}`,
  }));
}

/** Rows with the same key get the same background. */
export function withBackgrounds(rows: Row[], keyOf: (row: Row) => string): Required<Row>[] {
  const clips = [...new Set(rows.map(({ video }) => video))];
  return rows.map((row) => ({
    ...row,
    backgrounds: drawSome(clips, POSITIONS - 1, seededRandom(keyOf(row)), (clip) => clip !== row.video),
  }));
}

export async function writeWorkload(folder: string, size: Size, rows: Row[]): Promise<Workload> {
  const dataset = join(folder, "questions.jsonl");
  await writeFile(dataset, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  return { folder, dataset, videos: join(folder, "videos"), size, trials: rows.length * (POSITIONS + 1) };
}
