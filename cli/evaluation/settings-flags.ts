import { type Command, InvalidArgumentError, type Option } from "commander";
import { enumWords, protoRoot } from "../../protos/schema.ts";
import type { Settings } from "../../protos/types.ts";
import { setting } from "../flags/flags.ts";
import { addPair, wholeNumber } from "../flags/option-parsers.ts";
import { addCaptionerFlags, addJudgeFlags, type ErrandOptions } from "./role-flags.ts";

export interface SettingsOptions extends Settings, ErrandOptions {
  /** A file of them. */
  settings?: string;
  frameSize?: { frameWidth: number; frameHeight: number };
}

/** The platform checks each range, so that it is stated once. */
export const count = wholeNumber(0, 2 ** 31 - 1);

export const words = (name: string): string[] => [...enumWords(protoRoot().lookupEnum(name)).keys()];

function choice(flags: string, description: string, enumName: string): Option {
  return setting(flags, description).choices(words(enumName));
}

export function addSettingsFlags(command: Command): Command {
  command
    .optionsGroup("The position protocol:")
    .addOption(choice("--context <name>", "what surrounds the probe (default: multi-video)", "Context"))
    .addOption(setting("--positions <n>", "segments in the context (default: 10)", count))
    .addOption(setting("--at-positions <list>", "ask at these only, such as 1,5,10", (text) => list(text).map(count)))
    .addOption(setting("--frames-per-clip <n>", "frames in a segment (default: 6)", count))
    .addOption(setting("--probe-frames <n>", "frames of the probe, if that differs", count))
    .addOption(setting("--frame-size <WxH>", "the size of each frame (default: 800x600)", frameSize))
    .addOption(setting("--tokens-per-frame <n>", "what a frame costs the model, for cutting passages", count))
    .option("--blind", "send the questions without any video")
    .optionsGroup("The budget protocol:")
    .addOption(setting("--budgets <list>", "the conditions (default: text,16f,32f,64f)", list))
    .addOption(choice("--source <name>", "sample the video, or a copy at 1 fps (default: raw)", "FrameSource"))
    .addOption(setting("--repeat-control <budget>", "repeat this budget with shifted frames, to measure the noise"))
    .addOption(setting("--frame-ceiling <n>", "leave out the budgets of more frames", count))
    .optionsGroup("Other models, and open-ended items:")
    .addOption(choice("--metric <name>", "how replies are scored (default: judge, or else token-f1)", "Metric"));
  return addCaptionerFlags(addJudgeFlags(command))
    .optionsGroup("The experiment:")
    .addOption(choice("--protocol <name>", "what to vary (default: position)", "Protocol"))
    .addOption(setting("--max-tokens <n>", "the most tokens in a reply (default: the paper's)", count))
    .addOption(choice("--delivery <name>", "how frames reach the model (default: images)", "Delivery"))
    .option("--timestamps", 'put each image\'s time before it, as "<3.3 seconds>"')
    .addOption(choice("--thinking <switch>", "whether the model reasons first (default: the server's)", "Thinking"))
    .option("--option-probabilities", "record the probability of each option's letter")
    .addOption(setting("--extra-body <json>", "fields to merge into every request", jsonObject))
    .addOption(setting("--seed <n>", "decides every random draw (default: 0)", count))
    .addOption(setting("--replicate <n>", "buy every reply again, under this number", count))
    .addOption(setting("--settings <file>", "these settings and the prompts, as YAML or JSON; a flag wins over it"))
    .option("--where <column=value>", "ask only such items, as duration=short; repeat it for more columns", addPair)
    .addOption(setting("--sample-items <n>", "ask this many items, with each task in proportion", count))
    .addOption(setting("--limit-clips <n>", "try this many clips first", count));
}

export function list(text: string): string[] {
  return text.split(",").map((part) => part.trim());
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
