import { z } from "zod";
import type { Generation, Problem, Settings } from "../protos/types.ts";
import { refuseProblems } from "./errors.ts";
import { extraBodySchema } from "./extra-body.ts";

/** The prompts of Video-LevelGauge (arXiv 2508.19650, appendix A.4), laid out as its released code does. */
const PAPER_SYSTEM_PROMPT = "You are a helpful assistant.";
const PAPER_PROMPT = [
  "Select the best answer to the following multiple-choice question based on the video. " +
    "Respond with only the letter ({letters}) of the correct option.",
  "{question}",
  "{options}",
  "",
  "Answer with the option's letter from the given choices directly.",
].join("\n");

const settingsSchema = z.strictObject({
  protocol: z.enum(["position"]).default("position"),
  seed: z.int32().min(0).default(0),
  context: z.enum(["multi-video"]).default("multi-video"),
  positions: z.int().min(2).max(100).default(10),
  framesPerClip: z.int().min(1).max(64).default(6),
  frameWidth: z.int().min(16).max(4096).default(800),
  frameHeight: z.int().min(16).max(4096).default(600),
  limitClips: z.int32().min(1).optional(),
  maxTokens: z.int().min(1).max(131_072).default(512),
  systemPrompt: z.string().max(10_000).default(PAPER_SYSTEM_PROMPT),
  prompt: z
    .string()
    .max(10_000)
    .refine((text) => text.includes("{question}") && text.includes("{options}"), "must hold {question} and {options}")
    .default(PAPER_PROMPT),
  delivery: z.enum(["images", "frame-lists", "mp4"]).default("images"),
  thinking: z.enum(["on", "off"]).optional(),
  optionProbabilities: z.boolean().optional(),
  extraBody: extraBodySchema.optional(),
});

export type ResolvedSettings = z.output<typeof settingsSchema>;

/** Checks settings and fills in the defaults, so that what is stored and reported is complete. */
export function resolveSettings(settings: Settings = {}): ResolvedSettings {
  return parseOrRefuse(settingsSchema, settings, "SETTINGS_INVALID", "the settings");
}

/** The part of the settings that goes into every request. */
export function generationOf(settings: ResolvedSettings): Generation {
  const { maxTokens, delivery, thinking, optionProbabilities, extraBody } = settings;
  return { maxTokens, temperature: 0, delivery, thinking, optionProbabilities, extraBody };
}

export function parseOrRefuse<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  reason: string,
  subject: string,
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  const problems = (parsed.error?.issues ?? []).map(
    ({ path, message }): Problem => (path.length > 0 ? { field: path.join("."), message } : { message }),
  );
  refuseProblems(reason, subject, problems);
  return parsed.data as z.output<Schema>;
}
