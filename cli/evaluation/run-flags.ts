import { type Command, InvalidArgumentError } from "commander";
import { enumWords, protoRoot } from "../../protos/schema.ts";
import type { Context, Delivery, Price, ProfileName, Protocol, Thinking } from "../../protos/types.ts";
import { addGateFlags, type GateOptions } from "../comparison/flags.ts";
import { addOutputFlags, addPlaceFlags, type OutputOptions, type PlaceOptions, setting } from "../flags.ts";
import { addPair, collect, positiveNumber, wholeNumber } from "../option-parsers.ts";

export interface ServingOptions {
  endpoint?: string[];
  model?: string;
  servedModel?: string;
  profile?: ProfileName;
  apiKeyEnv?: string;
  concurrency?: number;
  timeout?: number;
  maxAttempts?: number;
  outageTimeout?: number;
  price?: Price;
  header?: Record<string, string>;
  headerEnv?: Record<string, string>;
}

export interface SettingsOptions {
  settings?: string;
  protocol?: Protocol;
  context?: Context;
  positions?: number;
  framesPerClip?: number;
  frameSize?: { frameWidth: number; frameHeight: number };
  maxTokens?: number;
  seed?: number;
  limitClips?: number;
  delivery?: Delivery;
  thinking?: Thinking;
  optionProbabilities?: boolean;
  extraBody?: Record<string, unknown>;
}

export interface RunOptions extends ServingOptions, SettingsOptions, GateOptions, PlaceOptions, OutputOptions {
  dataset: string;
  videos: string;
  checkpoint?: string;
  step?: number;
  waitForEndpoint?: number;
  baseline?: string;
  dryRun?: boolean;
  spendingCap?: number;
  skipPreflight?: boolean;
}

/** The platform checks each range, so that it is stated once. */
const count = wholeNumber(0, 2 ** 31 - 1);
const SECONDS_IN_A_DAY = 86_400;

const words = (name: string): string[] => [...enumWords(protoRoot().lookupEnum(name)).keys()];

export function addRunFlags(command: Command): Command {
  command
    .optionsGroup("The dataset:")
    .addOption(setting("--dataset <file>", "the questions").makeOptionMandatory())
    .addOption(setting("--videos <dir>", "the folder that holds their videos").makeOptionMandatory());
  addServingFlags(command)
    .addOption(setting("--checkpoint <name>", "names these weights, so that their stored replies are reused"))
    .addOption(setting("--step <n>", "the checkpoint's training step", count))
    .addOption(
      setting(
        "--wait-for-endpoint <seconds>",
        "wait this long for the server to come up",
        wholeNumber(0, SECONDS_IN_A_DAY),
      ),
    )
    .addOption(
      setting("--spending-cap <amount>", "pause once the calls have cost this much; needs --price", positiveNumber),
    )
    .option("--skip-preflight", "do not check that the server keeps every frame; the report says so");
  addSettingsFlags(command).option("--dry-run", "count the cost, and call no model");
  command
    .optionsGroup("The gate:")
    .addOption(setting("--baseline <results>", "compare with this results file or evaluation, and exit by the gate"));
  return addOutputFlags(addPlaceFlags(addGateFlags(command)));
}

export function addServingFlags(command: Command): Command {
  return command
    .optionsGroup("The model:")
    .addOption(setting("--endpoint <url>", "the server's URL, usually ending in /v1; repeat it for replicas", collect))
    .addOption(setting("--model <name>", "the model's name"))
    .addOption(setting("--served-model <name>", "what the server calls it, if that differs"))
    .addOption(setting("--profile <name>", "the kind of server (default: detected)").choices(words("ProfileName")))
    .addOption(
      setting("--api-key-env <name>", "the variable with the server's key (default: FRAMEGAUGE_MODEL_API_KEY)"),
    )
    .addOption(setting("--concurrency <n>", "calls in flight (default: 8 for each endpoint)", count))
    .addOption(setting("--timeout <seconds>", "the deadline of one attempt (default: 600)", positiveNumber))
    .addOption(setting("--max-attempts <n>", "attempts at a call before its trial fails (default: 4)", count))
    .addOption(
      setting("--outage-timeout <seconds>", "how long to wait for a server that goes away (default: 900)", count),
    )
    .addOption(setting("--price <in,out[,cached]>", "what a million tokens cost", price))
    .addOption(setting("--header <name=value>", "an extra header; repeat it for more", addPair))
    .addOption(setting("--header-env <name=variable>", "an extra header whose value is a secret", addPair));
}

export function addSettingsFlags(command: Command): Command {
  return command
    .optionsGroup("The experiment:")
    .addOption(setting("--protocol <name>", "what to vary (default: position)").choices(words("Protocol")))
    .addOption(setting("--context <name>", "what surrounds the probe (default: multi-video)").choices(words("Context")))
    .addOption(setting("--positions <n>", "segments in the context (default: 10)", count))
    .addOption(setting("--frames-per-clip <n>", "frames in a segment (default: 6)", count))
    .addOption(setting("--frame-size <WxH>", "the size of each frame (default: 800x600)", frameSize))
    .addOption(setting("--max-tokens <n>", "the most tokens in a reply (default: 512)", count))
    .addOption(setting("--delivery <name>", "how frames reach the model (default: images)").choices(words("Delivery")))
    .addOption(
      setting("--thinking <switch>", "whether the model reasons first (default: the server's)").choices(
        words("Thinking"),
      ),
    )
    .option("--option-probabilities", "record the probability of each option's letter")
    .addOption(setting("--extra-body <json>", "fields to merge into every request", jsonObject))
    .addOption(setting("--seed <n>", "decides every random draw (default: 0)", count))
    .addOption(setting("--settings <file>", "these settings and the prompts, as YAML or JSON; a flag wins over it"))
    .addOption(setting("--limit-clips <n>", "try this many clips first", count));
}

function price(text: string): Price {
  const [input, output, cachedInput, ...more] = text
    .split(",")
    .map((part) => (part.trim() ? Number(part) : Number.NaN));
  if (input === undefined || output === undefined || more.length > 0 || !(input + output + (cachedInput ?? 0) >= 0)) {
    throw new InvalidArgumentError("Give the price of input, output and, if it differs, cached input: 2.5,10,1.25.");
  }
  return { input, output, cachedInput };
}

function jsonObject(text: string): Record<string, unknown> {
  try {
    // The settings check what it holds.
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('Give a JSON object, such as {"seed":1}.');
  }
}

function frameSize(text: string): SettingsOptions["frameSize"] {
  const [, width, height] = /^(\d{1,5})[x×](\d{1,5})$/i.exec(text) ?? [];
  if (!width || !height) throw new InvalidArgumentError("Give a width and a height, such as 800x600.");
  return { frameWidth: Number(width), frameHeight: Number(height) };
}
