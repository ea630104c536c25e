import * as z from "zod";
import type { Problem } from "../../../protos/types.ts";
import { refuseProblems } from "../../base/errors.ts";
import { MAX_CLIP_FRAMES, MAX_FRAME_SIDE, MAX_PASSAGE_BYTES, MAX_POSITIONS } from "../../base/limits.ts";
import { counted } from "../../base/wording.ts";
import type { PromptStyle } from "../../evaluation/prompt.ts";
import type { SettingsWith } from "../common/settings.ts";
import { BYTES_PER_TOKEN } from "./passages.ts";

/** The prompts of Video-LevelGauge (arXiv 2508.19650, appendix A.4), laid out as its released code does. */
const CHOICE_PROMPT = [
  "Select the best answer to the following multiple-choice question based on the video. " +
    "Respond with only the letter ({letters}) of the correct option.",
  "{question}",
  "{options}",
  "",
  "Answer with the option's letter from the given choices directly.",
].join("\n");
const DESCRIPTION_PROMPT =
  "This video consists of multiple segments. You are tasked to provide a detailed description of the segment " +
  "described as: {question}. Focus only on this part and do not describe other segments. Please describe the visual " +
  "content of this segment in as detail as possible, including objects, actions, background, and any temporal " +
  "progression.";

export const POSITION_DEFAULTS = {
  multipleChoice: { prompt: CHOICE_PROMPT, maxTokens: 512 },
  openEnded: { prompt: DESCRIPTION_PROMPT, maxTokens: 512 },
};

export const POSITION_FIELDS = {
  context: z
    .enum(["multi-video", "template", "short-video", "long-video", "long-text", "interleaved"])
    .default("multi-video"),
  positions: z.int().min(2).max(MAX_POSITIONS).default(10),
  framesPerClip: z.int().min(1).max(MAX_CLIP_FRAMES).default(6),
  frameWidth: z.int().min(16).max(MAX_FRAME_SIDE).default(800),
  frameHeight: z.int().min(16).max(MAX_FRAME_SIDE).default(600),
  atPositions: z.array(z.int().min(1)).optional(),
  probeFrames: z.int().min(1).max(MAX_CLIP_FRAMES).optional(),
  tokensPerFrame: z.int().min(1).max(100_000).optional(),
  blind: z.boolean().optional(),
  numberSegments: z.boolean().optional(),
  repeatQuestion: z.boolean().optional(),
};

export type PositionSettings = SettingsWith<"position", typeof POSITION_FIELDS>;

export const POSITION_STYLE: PromptStyle = {
  option: (letter, text) => `(${letter}) ${text}`,
  letters: (all) => `${all.slice(0, -1).join(", ")}${all.length > 2 ? "," : ""} or ${all.at(-1) ?? ""}`,
};

/** The side, in pixels, of the square that Qwen2.5-VL encodes as one token. */
const TOKEN_SIDE = 28;

/** Refuses fields that conflict, and gives each experiment one canonical form, so that equal ones compare equal. */
export function normalisePosition(given: PositionSettings): PositionSettings {
  const { atPositions = [], probeFrames, tokensPerFrame, blind, numberSegments, repeatQuestion, ...rest } = given;
  const { context, positions, framesPerClip, frameWidth, frameHeight } = rest;
  const asked = [...new Set(atPositions)].sort((a, b) => a - b);
  const isAll = asked.length === positions && asked.at(-1) === positions;
  const hasText = context === "long-text" || context === "interleaved";
  const usualTokens = Math.round(frameWidth / TOKEN_SIDE) * Math.round(frameHeight / TOKEN_SIDE);
  const settings = {
    ...rest,
    ...(asked.length > 0 && !isAll && { atPositions: asked }),
    ...(probeFrames !== undefined && probeFrames !== framesPerClip && { probeFrames }),
    ...(hasText && { tokensPerFrame: tokensPerFrame ?? usualTokens }),
    ...(blind && { blind }),
    ...(numberSegments && { numberSegments }),
    ...(repeatQuestion && { repeatQuestion }),
  };
  refuseProblems("SETTINGS_INVALID", "the settings", conflicts(settings));
  return settings;
}

function conflicts(settings: PositionSettings): Problem[] {
  const { context, delivery, positions, framesPerClip, atPositions = [], tokensPerFrame = 0, blind } = settings;
  const textTokens = (positions - 1) * framesPerClip * tokensPerFrame;
  const mostTokens = MAX_PASSAGE_BYTES / BYTES_PER_TOKEN;
  const rules: [broken: boolean | undefined, field: string, message: string][] = [
    [atPositions.some((one) => one > positions), "atPositions", `must lie between 1 and ${positions} (--positions)`],
    [
      blind && (atPositions.length > 0 || context !== "multi-video" || settings.probeFrames !== undefined),
      "blind",
      "shows no video, so it takes no --context, --at-positions or --probe-frames",
    ],
    [
      blind && (settings.numberSegments || settings.repeatQuestion),
      "blind",
      "has no context, so it takes no --number-segments or --repeat-question",
    ],
    [
      settings.numberSegments && delivery === "mp4",
      "numberSegments",
      "one MP4 cannot show a label before each segment. Use --delivery images or frame-lists.",
    ],
    [
      context === "interleaved" && delivery === "mp4",
      "delivery",
      "one MP4 cannot show the text between the clips of the interleaved context. Use images or frame-lists.",
    ],
    [
      textTokens > mostTokens,
      "tokensPerFrame",
      `the passages of one trial would have ${counted(textTokens, "token")}, and the most is ` +
        `${counted(mostTokens, "token")}. Lower it, --positions or --frames-per-clip.`,
    ],
  ];
  return rules.filter(([broken]) => broken).map(([, field, message]) => ({ field, message }));
}
