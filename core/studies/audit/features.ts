// What is known of an item before any model is asked.
import type { ClipMeasure } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { itemKey } from "../../evaluation/plan.ts";
import type { GridRow } from "../../protocols/budget/table.ts";
import { mean, variance } from "../../statistics/summary.ts";
import { VIDEO_FEATURES } from "./video-features.ts";

export interface Feature {
  name: string;
  group: string;
  /** One for each row of the grid. */
  values: number[];
}

export interface Features {
  features: Feature[];
  /** The names of the features that never vary, or that some item lacks. */
  untested: string[];
}

const COUNTING = /\b(how many|how often|number of|count(s|ed|ing)?)\b/i;
const ORDER = /\b(before|after(wards?)?|first|last|order|sequence|earlier|later|beginning|finally|next|then|when)\b/i;
const NEGATION = /\b(not|never|no|none|except|cannot|incorrect|false)\b|n['’]t\b/i;
const NUMBER = /^\W*(\d|(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|once|twice)\b)/i;

const OF_WORDING: Record<string, (question: string) => number> = {
  "question-length": (question) => [...question.trim()].length,
  counting: (question) => Number(COUNTING.test(question)),
  "temporal-order": (question) => Number(ORDER.test(question)),
  negation: (question) => Number(NEGATION.test(question)),
};

const OF_OPTIONS: Record<string, (options: string[]) => number> = {
  "option-length": (options) => mean(options.map((option) => [...option.trim()].length)),
  "numeric-options": (options) => Number(options.filter((option) => NUMBER.test(option)).length > options.length / 2),
};

/** A spread below this is rounding. */
const ROUNDING = 1e-9;
/** In standard deviations. One outlier video must not determine a coefficient. */
const FARTHEST = 3;

export function itemFeatures(rows: GridRow[], clips: ClipMeasure[]): Features {
  const measures = new Map(clips.flatMap(({ itemKeys, features }) => itemKeys.map((key) => [key, features] as const)));
  const measured = rows.map(({ item }) => measures.get(itemKey(item)));
  const questions = rows.map(({ trials }) => trials.find(({ question }) => question)?.question);
  const options = rows.map(({ trials }) => trials.find((trial) => trial.options?.length)?.options);
  const candidates = [
    ...VIDEO_FEATURES.map((name, index) => featureOf(name, "video", measured, (own) => at(own, index))),
    ...Object.entries(OF_WORDING).map(([name, read]) => featureOf(name, "question", questions, read)),
    ...Object.entries(OF_OPTIONS).map(([name, read]) => featureOf(name, "question", options, read)),
  ];
  return {
    features: candidates.filter(varies),
    untested: candidates.filter((feature) => !varies(feature)).map(({ name }) => name),
  };
}

/** It has no values unless every item has one. */
export function featureOf<T>(name: string, group: string, of: (T | undefined)[], read: (own: T) => number): Feature {
  return { name, group, values: of.includes(undefined) ? [] : (of as T[]).map((own) => read(own)) };
}

export function varies({ values }: Feature): boolean {
  return values.length > 0 && Math.sqrt(variance(values)) > ROUNDING;
}

/** To a mean of 0 and a standard deviation of 1. */
function standardised(values: number[]): number[] {
  const [centre, spread] = [mean(values), Math.sqrt(variance(values))];
  return values.map((value) => (value - centre) / spread);
}

/** Like `standardised`, after outliers have been clipped. */
export function tamed(values: number[]): number[] {
  return standardised(standardised(values).map((value) => Math.max(-FARTHEST, Math.min(FARTHEST, value))));
}
