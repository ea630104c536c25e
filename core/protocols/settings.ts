import { z } from "zod";
import type { Generation, Problem, Settings } from "../../protos/types.ts";
import { digestOf } from "../base/digest.ts";
import { refuseProblems } from "../base/errors.ts";
import { extraBodySchema } from "../evaluation/serving/extra-body.ts";
import { SCORING_FIELDS, scoringDefaults, scoringProblems } from "../scoring/open-ended/settings.ts";
import { BUDGET_DEFAULTS, BUDGET_FIELDS } from "./budget/settings.ts";
import { POSITION_DEFAULTS, POSITION_FIELDS, settlePosition } from "./position/settings.ts";

const COMMON_FIELDS = {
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
  ...SCORING_FIELDS,
};

const positionSchema = z.strictObject({ protocol: z.literal("position"), ...POSITION_FIELDS, ...COMMON_FIELDS });
const budgetSchema = z.strictObject({ protocol: z.literal("budget"), ...BUDGET_FIELDS, ...COMMON_FIELDS });
const settingsSchema = z.discriminatedUnion("protocol", [positionSchema, budgetSchema]);

export type PositionSettings = z.output<typeof positionSchema>;
export type BudgetSettings = z.output<typeof budgetSchema>;
export type ResolvedSettings = PositionSettings | BudgetSettings;

/**
 * Checks settings and fills in the defaults, so that what is stored and reported is complete. With a metric, those are
 * the defaults for open-ended items.
 */
export function resolveSettings(settings: Settings = {}): ResolvedSettings {
  const stated = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
  const given = { ...scoringDefaults(settings), ...stated };
  const { protocol = "position", metric } = given;
  refuseProblems("SETTINGS_INVALID", "the settings", [...scoringProblems(given), ...timestampProblems(given)]);
  const [defaults, foreignFields, other] =
    protocol === "budget"
      ? [BUDGET_DEFAULTS, POSITION_FIELDS, "position"]
      : [POSITION_DEFAULTS, BUDGET_FIELDS, "budget"];
  refuseProblems(
    "SETTINGS_INVALID",
    "the settings",
    Object.keys(given)
      .filter((field) => field in foreignFields)
      .map((field) => ({ field, message: `belongs to the ${other} protocol (--protocol ${other})` })),
  );
  const whole = { protocol, ...(metric ? defaults.openEnded : defaults.multipleChoice), ...given };
  const parsed = parseOrRefuse(settingsSchema, whole, "SETTINGS_INVALID", "the settings");
  return parsed.protocol === "position" ? settlePosition(parsed) : parsed;
}

function timestampProblems({ timestamps, delivery = "images", captioner, blind }: Settings): Problem[] {
  if (!timestamps || (delivery === "images" && !captioner && !blind)) return [];
  const message = "go before images, so they need --delivery images, and neither --captioner nor --blind";
  return [{ field: "timestamps", message }];
}

/** Baselines are found by this, so a setting that a release lacked must resolve to nothing at its default. */
export function experimentDigest(datasetDigest: string, settings: Settings): string {
  return digestOf([datasetDigest, settings]);
}

/** The part of the settings that goes into every request. */
export function generationOf(settings: ResolvedSettings): Generation {
  const { maxTokens, delivery, thinking, optionProbabilities, extraBody, replicate, timestamps } = settings;
  return { maxTokens, temperature: 0, delivery, thinking, optionProbabilities, extraBody, replicate, timestamps };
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
