// The controls of an evaluation's settings, and of a checkpoint's server.
import { ENUM_WORDS } from "../../protos/enums.ts";
import type { Protocol } from "../../protos/types.ts";
import type { SettingFlag } from "../../views/model/protocol-view.ts";
import { VIEWS } from "../../views/protocols/index.ts";
import type { Control } from "../parts/control.ts";

export const PROTOCOL: Control = { field: "protocol", label: "Protocol", takes: ENUM_WORDS.Protocol };

const USUAL: Control[] = [
  { field: "limitClips", label: "Only this many clips", takes: "count", placeholder: "all" },
  { field: "seed", label: "Seed", takes: "count", placeholder: "0" },
];

export function roleControls(role: string, label: string): Control[] {
  return [
    { field: `${role}.model`, label: `${label} model`, takes: "text" },
    { field: `${role}.checkpoint`, label: `${label} checkpoint`, takes: "text" },
  ];
}

export const SCORING: Control[] = [
  { field: "metric", label: "Metric", takes: ENUM_WORDS.Metric, hint: "For open-ended items." },
  ...roleControls("judge", "Judge"),
  { field: "judgeMaxTokens", label: "Judge max tokens", takes: "count" },
];

const RARE: Control[] = [
  { field: "delivery", label: "Delivery", takes: ENUM_WORDS.Delivery },
  { field: "timestamps", label: "Timestamps", takes: "nothing" },
  { field: "maxTokens", label: "Max tokens", takes: "count" },
  { field: "thinking", label: "Thinking", takes: ENUM_WORDS.Thinking },
  { field: "optionProbabilities", label: "Option probabilities", takes: "nothing" },
  { field: "recipe", label: "Recipe", takes: ENUM_WORDS.Recipe },
  { field: "sampleItems", label: "Sample items", takes: "count" },
  { field: "replicate", label: "Replicate", takes: "count", hint: "Another number asks everything afresh." },
  { field: "where", label: "Where", takes: "pairs", placeholder: "task=OCR" },
  { field: "extraBody", label: "Extra body", takes: "json", hint: "JSON that goes with each request." },
  ...SCORING,
  ...roleControls("captioner", "Captioner"),
  { field: "captionMaxTokens", label: "Caption max tokens", takes: "count" },
];

export function settingsControls(protocol: string | undefined): { usual: Control[]; rare: Control[] } {
  const { flags = [] } = VIEWS[protocol as Protocol] ?? {};
  return {
    usual: [...flags.filter(({ form }) => form).flatMap(controlsOf), ...USUAL],
    rare: [...flags.filter(({ form }) => !form).flatMap(controlsOf), ...RARE],
  };
}

function controlsOf({ flag, description, takes, form }: SettingFlag): Control[] {
  if (takes === "size") {
    return [
      { field: "frameWidth", label: "Frame width", takes: "count", placeholder: "800" },
      { field: "frameHeight", label: "Frame height", takes: "count", placeholder: "600" },
    ];
  }
  const words = /[a-z][a-z-]*/.exec(flag)?.[0] ?? "";
  const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
  const field = words.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
  return [
    {
      takes,
      ...(form ?? { field, label: capitalised(words.replaceAll("-", " ")), hint: `${capitalised(description)}.` }),
    },
  ];
}

export const SERVER: Control[] = [
  {
    field: "endpoints",
    label: "Endpoints",
    takes: "texts",
    placeholder: "http://localhost:8000/v1",
    hint: "One URL for each replica, with commas between.",
  },
  { field: "servedModel", label: "Served as", takes: "text", hint: "The name that the server knows it by." },
  {
    field: "apiKeyEnv",
    label: "Key variable",
    takes: "text",
    hint: "The variable on this server that holds its API key, if any.",
  },
];

export const PRICE: Control[] = [
  { field: "price.input", label: "Input price", takes: "number", hint: "For a million tokens." },
  { field: "price.output", label: "Output price", takes: "number" },
];

export const SERVER_RARE: Control[] = [
  { field: "price.cachedInput", label: "Cached input price", takes: "number" },
  { field: "concurrency", label: "Concurrency", takes: "count", placeholder: "8 a replica" },
  { field: "profile", label: "Profile", takes: ENUM_WORDS.ProfileName },
  { field: "acceptedFaults", label: "Accepted faults", takes: "texts", placeholder: "FRAMES_SHRUNK" },
  { field: "headerEnvs", label: "Header variables", takes: "pairs", placeholder: "X-Token=MY_VARIABLE" },
  { field: "sendFramesOnce", label: "Send frames once", takes: "nothing" },
];

export const CAP: Control = {
  field: "spendingCap",
  label: "Spending cap",
  takes: "number",
  hint: "It pauses at this cost, which needs a price.",
};

export const CONTROLS: Control[] = [
  ...ENUM_WORDS.Protocol.flatMap((protocol) => Object.values(settingsControls(protocol)).flat()),
  ...SERVER,
  ...SERVER_RARE,
];
