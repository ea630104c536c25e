import { writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { z } from "zod";
import { at } from "../core/collections.ts";
import { digestOf, sha256 } from "../core/digest.ts";
import { FramegaugeError } from "../core/errors.ts";
import { parseOrRefuse } from "../core/settings.ts";
import { encodeVideo } from "../platform/ffmpeg.ts";
import { type ClipFormat, drawClip, SMALL_CLIPS, videoOf } from "./draw.ts";
import { GRID } from "./layout.ts";
import { type Probe, planSuite } from "./suite.ts";
import { installSuite } from "./suite-folder.ts";
import { CLIPS_PER_ROUND, MAX_CLIPS } from "./titles.ts";

const DATASET = "probes.jsonl";
const DESCRIPTIONS = "descriptions.jsonl";
const VIDEOS = "videos";

const optionsSchema = z.object({
  folder: z.string().min(1),
  clips: z.int().min(1).max(MAX_CLIPS).default(CLIPS_PER_ROUND),
  seed: z.int32().min(0).default(0),
  width: z.int().min(GRID.width).max(1920).multipleOf(GRID.width).default(SMALL_CLIPS.width),
  frames: z.int().min(2).max(4096).default(SMALL_CLIPS.frames),
});

export interface GeneratedProbes {
  /** The dataset file of multiple choice. */
  dataset: string;
  /** The dataset file of open-ended items. */
  descriptions: string;
  /** The folder of videos. */
  videos: string;
  items: number;
}

/** Writes videos and questions whose answers are known by construction, unless the folder holds them already. */
export async function generateProbes(options: z.input<typeof optionsSchema>): Promise<GeneratedProbes> {
  const { folder, clips, seed, ...format } = parseOrRefuse(
    optionsSchema,
    options,
    "PROBES_INVALID",
    "the options for probes",
  );
  const probes = planSuite(clips, seed);
  // A sample frame makes a version that draws differently replace the videos of an older one.
  const sample = sha256(drawClip(at(probes, 0).scene).next().value);
  await installSuite(folder, {
    digest: digestOf({ probes, format, sample }),
    names: [...probes.map(({ video }) => `${VIDEOS}/${video}`), DATASET, DESCRIPTIONS],
    write: (target) => writeSuite(target, probes, format),
  }).catch((error: unknown) => {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new FramegaugeError("invalid", "PROBES_FOLDER_UNWRITABLE", `Cannot write to ${folder}: ${error.message}`);
  });
  const items = probes.flatMap(({ rows }) => rows).length;
  return {
    dataset: join(folder, DATASET),
    descriptions: join(folder, DESCRIPTIONS),
    videos: join(folder, VIDEOS),
    items,
  };
}

async function writeSuite(folder: string, probes: Probe[], format: ClipFormat): Promise<void> {
  const lines = (rows: object[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
  await writeFile(join(folder, DATASET), lines(probes.flatMap(({ rows }) => rows)));
  await writeFile(join(folder, DESCRIPTIONS), lines(probes.map(({ description }) => description)));
  const limit = pLimit(availableParallelism());
  const encodings = probes.map(({ video, scene }) =>
    limit(() =>
      encodeVideo({ ...videoOf(format), frames: drawClip(scene, format), path: join(folder, VIDEOS, video) }),
    ),
  );
  // Even after a failure, no encoder may still be writing when the caller clears the folder.
  await Promise.allSettled(encodings);
  await Promise.all(encodings);
}
