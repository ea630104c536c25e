import { writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import * as z from "zod";
import { at } from "../../core/base/collections.ts";
import { digestOf, sha256 } from "../../core/base/digest.ts";
import { FramegaugeError } from "../../core/base/errors.ts";
import { parseOrRefuse } from "../../core/base/parse.ts";
import { encodeVideo } from "../../platform/media/ffmpeg.ts";
import { type ClipFormat, drawClip, SMALL_CLIPS, videoOf } from "./draw.ts";
import { GRID } from "./layout.ts";
import type { Scene } from "./scene.ts";
import { planSuite } from "./suite.ts";
import { installSuite } from "./suite-folder.ts";
import { FRAMES_PER_SCENE, planBackgrounds, planPassages } from "./surroundings.ts";
import { CLIPS_PER_ROUND, MAX_CLIPS } from "./titles.ts";

const DATASET = "probes.jsonl";
const DESCRIPTIONS = "descriptions.jsonl";
const PASSAGES = "passages.json";
const VIDEOS = "videos";
const BACKGROUNDS = "backgrounds";

/** The defaults are the quickest suite that gives a planted curve back. */
const optionsSchema = z.object({
  folder: z.string().min(1),
  clips: z.int().min(1).max(MAX_CLIPS).default(CLIPS_PER_ROUND),
  seed: z.int32().min(0).default(0),
  width: z.int().min(GRID.width).max(1920).multipleOf(GRID.width).default(SMALL_CLIPS.width),
  frames: z.int().min(2).max(4096).default(SMALL_CLIPS.frames),
  /** Short background videos, and as many long ones. With none there are no passages either. */
  backgrounds: z.int().min(0).max(1000).default(0),
});

/** Paths, and the number of questions. */
export interface GeneratedProbes {
  /** The dataset file of multiple choice. */
  dataset: string;
  /** The dataset file of open-ended items, one for each clip. */
  descriptions: string;
  videos: string;
  backgrounds?: string;
  passages?: string;
  items: number;
}

/** A video to draw: its scenes follow one another. */
interface Film extends ClipFormat {
  name: string;
  scenes: Scene[];
  fps?: number;
}

/** Writes videos and questions whose answers are known by construction, unless the folder holds them already. */
export async function generateProbes(
  options: z.input<typeof optionsSchema>,
  onProgress?: (drawn: number, videos: number) => void,
): Promise<GeneratedProbes> {
  const parsed = parseOrRefuse(optionsSchema, options, "PROBES_INVALID", "the options for probes");
  const { folder, clips, seed, width, frames, backgrounds } = parsed;
  const probes = planSuite(clips, seed);
  const questions = probes.flatMap(({ rows }) => rows);
  const texts = Object.entries({
    [DATASET]: jsonLines(questions),
    [DESCRIPTIONS]: jsonLines(probes.map(({ description }) => description)),
    ...(backgrounds > 0 && { [PASSAGES]: `${JSON.stringify(planPassages(seed), null, 2)}\n` }),
  });
  const films: Film[] = [
    ...probes.map(({ video, scene }) => ({ name: `${VIDEOS}/${video}`, scenes: [scene], width, frames })),
    ...planBackgrounds(backgrounds, seed).map(({ video, ...film }) => ({
      name: `${BACKGROUNDS}/${video}`,
      ...film,
      width,
      frames: FRAMES_PER_SCENE,
    })),
  ];
  // A sample frame makes a version that draws differently replace the videos of an older one.
  const sample = sha256(drawClip(at(probes, 0).scene).next().value);
  await installSuite(folder, {
    digest: digestOf({ texts: texts.map(([, text]) => sha256(text)), films, sample }),
    names: [...films.map(({ name }) => name), ...texts.map(([name]) => name)],
    async write(target) {
      for (const [name, text] of texts) await writeFile(join(target, name), text);
      await writeFilms(target, films, onProgress);
    },
  }).catch((error: unknown) => {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new FramegaugeError("invalid", "PROBES_FOLDER_UNWRITABLE", `Cannot write to ${folder}: ${error.message}`);
  });
  return {
    dataset: join(folder, DATASET),
    descriptions: join(folder, DESCRIPTIONS),
    videos: join(folder, VIDEOS),
    ...(backgrounds > 0 && { backgrounds: join(folder, BACKGROUNDS), passages: join(folder, PASSAGES) }),
    items: questions.length,
  };
}

async function writeFilms(
  folder: string,
  films: Film[],
  onProgress?: (drawn: number, videos: number) => void,
): Promise<void> {
  const limit = pLimit(availableParallelism());
  let [drawn, hasFailed] = [0, false];
  async function write(film: Film): Promise<void> {
    if (hasFailed) return;
    const video = { ...videoOf(film), ...(film.fps && { fps: film.fps }) };
    await encodeVideo({ ...video, frames: framesOf(film), path: join(folder, film.name) }).catch((error: unknown) => {
      hasFailed = true;
      throw error;
    });
    drawn += 1;
    onProgress?.(drawn, films.length);
  }
  const encodings = films.map((film) => limit(write, film));
  // Even after a failure, no encoder may still be writing when the caller clears the folder.
  await Promise.allSettled(encodings);
  await Promise.all(encodings);
}

function* framesOf(film: Film): Generator<Buffer> {
  for (const scene of film.scenes) yield* drawClip(scene, film);
}

function jsonLines(rows: object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}
