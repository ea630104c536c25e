import { Command } from "commander";
import { FULL_CLIPS } from "../../calibration/probes/draw.ts";
import type { GeneratedProbes } from "../../calibration/probes/generate.ts";
import { CLIPS_PER_ROUND } from "../../calibration/probes/titles.ts";
import { counted } from "../../core/base/wording.ts";
import { count } from "../evaluation/settings-flags.ts";
import { printJson, say } from "../terminal/messages.ts";
import { shellWord } from "../terminal/shell-word.ts";

interface GenerateOptions {
  clips: number;
  seed: number;
  width: number;
  frames: number;
  backgrounds: number;
  json?: boolean;
}

const PROGRESS_INTERVAL_MS = 5000;

export function generateCommand(): Command {
  return new Command("generate")
    .description("write videos, and questions whose answers are known by construction")
    .argument("<folder>", "where to write them")
    .option("--clips <n>", "videos to make, with 3 questions and a description each", count, CLIPS_PER_ROUND)
    .option("--seed <n>", "the same seed gives the same probes", count, 0)
    .option("--width <pixels>", "the width of a frame, whose shape is 4:3; a multiple of 160", count, FULL_CLIPS.width)
    .option("--frames <n>", "in a clip, at 8 a second", count, FULL_CLIPS.frames)
    .option("--backgrounds <n>", "short background videos, and as many long ones; 0 makes no passages either", count, 2)
    .option("--json", "print the paths as JSON")
    .action(generate);
}

async function generate(folder: string, { json, ...options }: GenerateOptions): Promise<void> {
  const { generateProbes } = await import("../../calibration/probes/generate.ts");
  let lastWord = Date.now();
  const suite = await generateProbes({ folder, ...options }, (drawn, videos) => {
    if (Date.now() - lastWord < PROGRESS_INTERVAL_MS) return;
    lastWord = Date.now();
    say(`Drawn ${drawn.toLocaleString("en-US")} of ${counted(videos, "video")}…`);
  });
  if (json) printJson(suite);
  else console.log(describeSuite(folder, options.clips, suite));
}

function describeSuite(folder: string, clips: number, suite: GeneratedProbes): string {
  const { dataset, descriptions, videos, backgrounds, passages, items } = suite;
  return [
    `${folder} holds ${counted(items, "question")} about ${counted(clips, "video")}.`,
    `For open-ended items, use --dataset ${shellWord(descriptions)}`,
    ...(backgrounds && passages
      ? [`For other contexts, add --backgrounds ${shellWord(backgrounds)} --passages ${shellWord(passages)}`]
      : []),
    "To evaluate a model, put in its server and name:",
    "",
    `  framegauge run --dataset ${shellWord(dataset)} --videos ${shellWord(videos)} ` +
      "--endpoint http://localhost:8000/v1 --model NAME",
  ].join("\n");
}
