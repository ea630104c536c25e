import { z } from "zod";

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
  context: z.enum(["multi-video"]).default("multi-video"),
  positions: z.int().min(2).max(100).default(10),
  framesPerClip: z.int().min(1).max(64).default(6),
  frameWidth: z.int().min(16).max(4096).default(800),
  frameHeight: z.int().min(16).max(4096).default(600),
};
