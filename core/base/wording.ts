import type { CheckpointName, Interval, Provenance } from "../../protos/types.ts";

export const NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");

/** "1 item", "1,177 items". */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? singular : plural}`;
}

export function formatScore(score: number | undefined, digits = 2): string {
  return score === undefined ? "n/a" : score.toFixed(digits).replace(/^-(?=[0.]+$)/, "");
}

/** "+1.50", "-1.50", and no sign on what rounds to zero. */
export function formatSigned(score: number | undefined, digits = 2): string {
  const text = formatScore(score, digits);
  return Number(text) > 0 ? `+${text}` : text;
}

export function formatPercent(score: number | undefined): string {
  return `${formatScore(score, 1)}%`;
}

/** "p = 0.034", or "p < 0.001". */
export function formatPValue(pValue: number | undefined): string {
  if (pValue === undefined) return "n/a";
  return pValue < 0.001 ? "p < 0.001" : `p = ${pValue.toFixed(pValue < 0.1 ? 3 : 2)}`;
}

export const CALIBRATION_NOTICE =
  "This is a calibration, not a real model. Its curve was planted, to check that framegauge measures it.";

/** What a report is about: the model, or else the files that were analysed. */
export function subjectOf({ model, checkpoint, files }: Provenance): string {
  const name = model ?? (files.join(", ") || "Stored results");
  return checkpoint === undefined ? name : `${name} @ ${checkpoint}`;
}

export function labelOf({ model, checkpoint }: CheckpointName): string {
  return `${model}@${checkpoint}`;
}

const NAMES_SHOWN = 5;

/** The first few names, and how many more there are. */
export function someOf(names: string[]): string {
  const shown = names.slice(0, NAMES_SHOWN).join(", ");
  return names.length > NAMES_SHOWN ? `${shown} and ${names.length - NAMES_SHOWN} more` : shown;
}

/** What a running evaluation waits for when it has no blocker. */
export const WAITING_FOR_REPLIES = "the model's replies";

export const WAITING_FOR_IMPORT = "replies: see `framegauge export-requests` and `import-replies`";

/** The user's text as a message shows it: short, and harmless in a terminal. */
export function quote(text: string): string {
  return `"${printable(text.length > 60 ? `${text.slice(0, 60)}…` : text)}"`;
}

export function quoteSome(texts: Iterable<string>): string {
  const all = [...texts];
  const shown = all.slice(0, 20).map(quote).join(", ");
  return all.length > 20 ? `${shown} and ${all.length - 20} more` : shown;
}

export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}]/gu, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function formatInterval(interval: Interval | undefined, digits = 1): string | undefined {
  return interval && `${formatScore(interval.low, digits)} to ${formatScore(interval.high, digits)}`;
}
