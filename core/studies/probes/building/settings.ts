import * as z from "zod";
import type { ProbeSettings } from "../../../../protos/types.ts";
import { parseOrRefuse } from "../../../base/parse.ts";
import { DEFAULT_TASKS } from "./tasks.ts";

/** The captions of a longer clip might not fit in one event. */
const LONGEST_CLIP_SECONDS = 60;

const text = (longest: number): z.ZodString => z.string().trim().min(1).max(longest);
const examples = z
  .array(z.strictObject({ scene: text(500), question: text(500), answer: text(1000), why: text(500).optional() }))
  .max(10)
  .default([]);

export const tasksSchema = z
  .array(
    z.strictObject({
      name: text(100).regex(/^\P{Cc}*$/u, "must be one line"),
      definition: text(4000),
      openEnded: z.boolean().optional(),
      good: examples,
      bad: examples,
    }),
  )
  .min(1)
  .max(32)
  .refine((tasks) => new Set(tasks.map(({ name }) => name)).size === tasks.length, "two tasks have the same name");

const settingsSchema = z
  .strictObject({
    tasks: tasksSchema.default(DEFAULT_TASKS),
    questionsPerTask: z.int().min(1).max(10).default(1),
    options: z.int().min(2).max(10).default(4),
    minClipSeconds: z.number().min(1).default(2),
    maxClipSeconds: z.number().max(LONGEST_CLIP_SECONDS).default(30),
    minMotion: z.number().min(0).max(1).default(0.005),
    minSharpness: z.number().min(0).max(1).default(0.55),
    keepDuplicates: z.boolean().default(false),
    maxTokens: z.int().min(1).default(1024),
    seed: z.int().default(0),
  })
  .refine(({ minClipSeconds, maxClipSeconds }) => maxClipSeconds >= 2 * minClipSeconds, {
    path: ["maxClipSeconds"],
    message: "must be at least twice minClipSeconds, since a scene that is just too long is cut in half",
  });

export type BuildSettings = z.output<typeof settingsSchema>;

export function resolveBuildSettings(given: ProbeSettings = { tasks: [] }): BuildSettings {
  const tasks = given.tasks.length > 0 ? given.tasks : undefined;
  return parseOrRefuse(settingsSchema, { ...given, tasks }, "SETTINGS_INVALID", "the settings");
}
