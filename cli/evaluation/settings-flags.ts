import { type Command, InvalidArgumentError, Option } from "commander";
import { ENUM_WORDS } from "../../protos/enums.ts";
import type { Settings } from "../../protos/types.ts";
import type { SettingFlag } from "../../views/model/protocol-view.ts";
import { VIEWS } from "../../views/protocols/index.ts";
import { setting } from "../flags/flags.ts";
import { addPair, wholeNumber } from "../flags/option-parsers.ts";
import { addCaptionerFlags, addJudgeFlags, type RoleOptions } from "./role-flags.ts";

export interface SettingsOptions extends Settings, RoleOptions {
  /** The path of a settings file. */
  settings?: string;
  frameSize?: { frameWidth: number; frameHeight: number };
}

/** The platform checks each setting's range, so that ranges are defined in one place. */
export const count = wholeNumber(0, 2 ** 31 - 1);

type EnumName = keyof typeof ENUM_WORDS;

export const words = (name: EnumName): string[] => ENUM_WORDS[name];

function choice(flags: string, description: string, enumName: EnumName): Option {
  return setting(flags, description).choices(words(enumName));
}

function protocolFlag({ flag, description, takes }: SettingFlag): Option {
  if (takes === "nothing") return new Option(flag, description);
  if (typeof takes !== "string") return setting(flag, description).choices(takes);
  const parsers = {
    count,
    counts: (text: string) => list(text).map(count),
    text: String,
    texts: list,
    size: frameSize,
  };
  return setting<unknown>(flag, description, parsers[takes]);
}

export function addSettingsFlags(command: Command): Command {
  for (const [name, { flags }] of Object.entries(VIEWS)) {
    command.optionsGroup(`The ${name} protocol:`);
    for (const flag of flags) command.addOption(protocolFlag(flag));
  }
  command
    .optionsGroup("Other models, and open-ended items:")
    .addOption(choice("--metric <name>", "how replies are scored (default: judge, or else token-f1)", "Metric"));
  return addCaptionerFlags(addJudgeFlags(command))
    .optionsGroup("The experiment:")
    .addOption(choice("--protocol <name>", "what to vary (default: position)", "Protocol"))
    .addOption(choice("--recipe <name>", "ask and average as a benchmark does, to get its published figure", "Recipe"))
    .addOption(setting("--max-tokens <n>", "the most tokens in a reply (default: the paper's)", count))
    .addOption(choice("--delivery <name>", "how frames reach the model (default: images)", "Delivery"))
    .option("--timestamps", 'put each image\'s time before it, as "<3.3 seconds>"')
    .addOption(choice("--thinking <switch>", "whether the model reasons first (default: the server's)", "Thinking"))
    .option("--option-probabilities", "record the probability of each option's letter")
    .addOption(setting("--extra-body <json>", "fields to merge into every request", jsonObject))
    .addOption(setting("--seed <n>", "decides every random draw (default: 0)", count))
    .addOption(setting("--replicate <n>", "make every call again, under this number", count))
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
    // The content is checked later, with the other settings.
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
