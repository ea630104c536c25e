import * as z from "zod";
import type { Problem, Settings } from "../../protos/types.ts";
import { digestOf } from "../base/digest.ts";
import { refuseProblems } from "../base/errors.ts";
import { parseOrRefuse } from "../base/parse.ts";
import { RECIPES } from "../evaluation/recipes.ts";
import { scoringDefaults, scoringProblems } from "../scoring/open-ended/settings.ts";
import { COMMON_FIELDS } from "./common/settings.ts";
import { ALL_PROTOCOLS, DEFAULT_PROTOCOL, protocolNamed, type ResolvedSettings } from "./index.ts";

const SCHEMAS = new Map(
  ALL_PROTOCOLS.map(({ name, settings }) => [
    name,
    z.strictObject({ protocol: z.literal(name), ...settings.fields, ...COMMON_FIELDS }),
  ]),
);

/**
 * Checks settings and fills in the defaults, so that what is stored and reported is complete. With a metric, those are
 * the defaults for open-ended items.
 */
export function resolveSettings(settings: Settings = {}): ResolvedSettings {
  const stated = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
  const given = { ...scoringDefaults(settings), ...stated };
  const { protocol: name = DEFAULT_PROTOCOL, metric } = given;
  const schema = SCHEMAS.get(name);
  const unknown = { field: "protocol", message: `must be one of ${[...SCHEMAS.keys()].join(", ")}` };
  refuse([
    ...(schema ? [] : [unknown]),
    ...scoringProblems(given),
    ...timestampProblems(given),
    ...recipeProblems(given),
  ]);
  const { fields, defaults, normalise } = protocolNamed(name).settings;
  refuse(Object.keys(given).flatMap((field) => (field in fields ? [] : foreignProblems(field))));
  const whole = {
    protocol: name,
    ...(metric ? defaults.openEnded : defaults.multipleChoice),
    ...recipeDefaults(given),
    ...given,
  };
  const parsed = parseOrRefuse(schema as z.ZodType, whole, "SETTINGS_INVALID", "the settings") as ResolvedSettings;
  return normalise?.(parsed) ?? parsed;
}

function refuse(problems: Problem[]): void {
  refuseProblems("SETTINGS_INVALID", "the settings", problems);
}

function foreignProblems(field: string): Problem[] {
  const owner = ALL_PROTOCOLS.find(({ settings }) => field in settings.fields)?.name;
  return owner ? [{ field, message: `belongs to the ${owner} protocol (--protocol ${owner})` }] : [];
}

function timestampProblems({ timestamps, delivery = "images", captioner, blind }: Settings): Problem[] {
  if (!timestamps || (delivery === "images" && !captioner && !blind)) return [];
  const message = "go before images, so they need --delivery images, and neither --captioner nor --blind";
  return [{ field: "timestamps", message }];
}

/** lmms-eval sends no system prompt. */
function recipeDefaults({ recipe }: Settings): Settings {
  const known = recipe && Object.hasOwn(RECIPES, recipe) ? RECIPES[recipe] : undefined;
  return known ? { prompt: known.prompt, maxTokens: known.maxTokens, systemPrompt: "" } : {};
}

function recipeProblems({ recipe, metric, delivery = "images", captioner }: Settings): Problem[] {
  if (recipe && metric)
    return [{ field: "recipe", message: "is for multiple choice: add --where kind=multiple-choice" }];
  if (recipe !== "longvideobench-subtitles" || (delivery === "images" && !captioner)) return [];
  return [
    { field: "recipe", message: "puts text between the frames, so it needs --delivery images, and no --captioner" },
  ];
}

/** Baselines are looked up by this digest, so a newly added setting must resolve to nothing at its default. */
export function experimentDigest(datasetDigest: string, settings: Settings): string {
  return digestOf([datasetDigest, settings]);
}
