// The settings that every protocol has.

import * as z from "zod";
import type { Generation } from "../../../protos/types.ts";
import { RECIPE_NAMES } from "../../evaluation/recipes.ts";
import { extraBodySchema } from "../../evaluation/serving/extra-body.ts";
import { SCORING_FIELDS } from "../../scoring/open-ended/settings.ts";

export const COMMON_FIELDS = {
  seed: z.int32().min(0).default(0),
  limitClips: z.int32().min(1).optional(),
  sampleItems: z.int32().min(1).optional(),
  where: z.record(z.string().min(1), z.string()).optional(),
  maxTokens: z.int().min(1).max(131_072),
  systemPrompt: z.string().max(10_000).default("You are a helpful assistant."),
  prompt: z.string().max(10_000).includes("{question}", "must hold {question}"),
  delivery: z.enum(["images", "frame-lists", "mp4"]).default("images"),
  thinking: z.enum(["on", "off"]).optional(),
  optionProbabilities: z.boolean().optional(),
  extraBody: extraBodySchema.optional(),
  replicate: z
    .int32()
    .min(0)
    .transform((number) => number || undefined)
    .optional(),
  timestamps: z
    .boolean()
    .transform((isOn) => isOn || undefined)
    .optional(),
  recipe: z.enum(RECIPE_NAMES).optional(),
  ...SCORING_FIELDS,
};

export type CommonSettings = z.output<z.ZodObject<typeof COMMON_FIELDS>>;

/** A protocol's settings, checked and with their defaults. */
export type SettingsWith<Name extends string, Fields extends z.ZodRawShape> = { protocol: Name } & CommonSettings &
  z.output<z.ZodObject<Fields>>;

/** The part of the settings that goes into every request. */
export function generationOf(settings: CommonSettings): Generation {
  const { maxTokens, delivery, thinking, optionProbabilities, extraBody, replicate, timestamps } = settings;
  return { maxTokens, temperature: 0, delivery, thinking, optionProbabilities, extraBody, replicate, timestamps };
}
