// The server's advice names flags and commands. These pages have a control for each, and name that.
import { CONTROLS } from "./settings/controls.ts";

const OTHER_FLAGS: Record<string, string> = {
  "frame-size": "Frame width",
  price: "Input price",
  "accept-fault": "Accepted faults",
  "header-env": "Header variables",
  "api-key-env": "Key variable",
  "served-model": "Served as",
  "limit-clips": "Only this many clips",
  model: "Model",
  checkpoint: "Checkpoint name",
  dataset: "Dataset",
  protocol: "Protocol",
  judge: "Judge model",
  captioner: "Captioner model",
  "spending-cap": "Spending cap",
  "skip-bad-rows": "Skip bad rows",
  "answer-as": "Answer is written as",
  "export-predictions": "Keep hidden answers",
  "export-subset": "↓ Subset",
  backgrounds: "Backgrounds",
  passages: "Passages",
  subtitles: "Subtitles",
  "common-part": "Compare what they have in common",
  rerun: "Rerun a sample",
};
const LABELS = new Map([
  ...CONTROLS.map(
    ({ field, label }) => [field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`), label] as const,
  ),
  ...Object.entries(OTHER_FLAGS),
]);
const CHOICES = new Set([
  "position",
  "budget",
  "ablation",
  ...CONTROLS.flatMap(({ takes }) => (typeof takes === "string" ? [] : takes)),
]);

const PHRASES: [RegExp, string][] = [
  [/ \(in the API, \w+\)| \(\w+ in the API\)/g, ""],
  [/try: --columns .*?(?=\.$)/, "fill in “Columns”"],
  [/ \(--price, --judge-price\)/, ": fill in “Input price” and “Output price”"],
  [/`?framegauge retry( ev-\w+)?`?/g, "“Resume” or “Retry”"],
  [/`?framegauge rescore( ev-\w+)?`?/g, "“Rescore”"],
  [/`framegauge doctor`/g, "“Check the server”"],
  [/`framegauge discard`/g, "“Discard its replies”"],
  [/`framegauge audit`/g, "the tab “Audit”"],
  [/framegauge audit ev-\w+ /g, ""],
  [/`?framegauge run\b( --protocol position`)?/g, "“New evaluation”"],
];

/** The flags of other programs, such as vLLM's, stay as they are. */
export function inAppWords(text: string): string {
  const worded = PHRASES.reduce((rest, [phrase, words]) => rest.replace(phrase, words), text);
  return worded.replace(/(?<![^\s(`])--([a-z-]+)(?: (FILE|DIR|[\w=-]+))?/g, (whole, flag: string, next?: string) => {
    const label = LABELS.get(flag);
    if (!label) return whole;
    if (next === undefined || next === "FILE" || next === "DIR") return `“${label}”`;
    if (next.startsWith("--")) return `“${label}” and ${inAppWords(next)}`;
    return `“${label}” ${CHOICES.has(next) || /^\d|=|^[A-Z_]{4,}$/.test(next) ? "set to " : ""}${next}`;
  });
}
