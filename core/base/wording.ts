import type { CheckpointName, Delivery, Provenance, Report } from "../../protos/types.ts";
import { METRIC_NAMES } from "../scoring/open-ended/metrics.ts";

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

export function titleOf({ protocol, provenance }: Report): string {
  if (provenance.calibration) return "Calibration";
  if (provenance.settings?.blind) return "Blind baseline";
  return protocol === "budget" ? "Frame budget" : "Positional bias";
}

/** What a report is about: the model, or else the files that were analysed. */
export function subjectOf({ model, checkpoint, files }: Provenance): string {
  const name = model ?? (files.join(", ") || "Stored results");
  return checkpoint === undefined ? name : `${name} @ ${checkpoint}`;
}

export function labelOf({ model, checkpoint }: CheckpointName): string {
  return `${model}@${checkpoint}`;
}

const DELIVERIES: Record<Delivery, string> = {
  images: "sent as images",
  "frame-lists": "sent as frame lists",
  mp4: "sent as one MP4",
};

/** What the figures rest on. */
export function basisOf({ provenance, items, position, budget }: Report): string {
  const sizes = [counted(items, "item"), ...(position ? [counted(position.positions.length, "position")] : [])];
  const { delivery, timestamps, captioner, judge, metric } = provenance.settings ?? {};
  const form = delivery && `${DELIVERIES[delivery]}${timestamps ? " with timestamps" : ""}`;
  const sent = captioner ? `captions by ${labelOf(captioner)}` : form;
  const shown = provenance.settings?.blind ? "without any video" : sent;
  const scoring = metric && `scored by ${judge ? labelOf(judge) : METRIC_NAMES[metric]}`;
  return [provenance.dataset, ...sizes, budget?.source && `${budget.source} frames`, shown, scoring]
    .filter((fact) => fact !== undefined)
    .join(" · ");
}

/** What a reader must know before any figure, if the report is not whole. */
export function gapOf({ complete, stoppedEarly, itemsLeftOut }: Report): string | undefined {
  if (complete && !stoppedEarly) return undefined;
  const state = stoppedEarly ? "Stopped early" : "Incomplete";
  return itemsLeftOut === 0 ? `${state}.` : `${state}: ${counted(itemsLeftOut, "item is", "items are")} left out.`;
}

const NAMES_SHOWN = 5;

/** The first few names, and how many more there are. */
export function someOf(names: string[]): string {
  const shown = names.slice(0, NAMES_SHOWN).join(", ");
  return names.length > NAMES_SHOWN ? `${shown} and ${names.length - NAMES_SHOWN} more` : shown;
}

/** What a running evaluation waits for when nothing holds it up. */
export const WAITING_FOR_REPLIES = "the model's replies";
