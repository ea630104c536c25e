import type { Outcome, OutcomeCounts } from "../../protos/types.ts";

/** One row of the results table: an item under a condition. */
export interface TrialResult {
  item: string;
  /** `alone`, a position from `1`, or a budget such as `text` or `16f`. */
  condition: string;
  clip: string;
  task: string;
  outcome: Outcome;
  /** From 0 to 1; absent when the trial failed. */
  score?: number;
  /** The letter that the reply chose. */
  choice?: string;
  question?: string;
  /** By letter, and not renormalised. */
  optionProbabilities?: Record<string, number>;
  truth?: string;
  strata?: Record<string, string>;
  /** The length of the item's clip. */
  seconds?: number;
  /** The number of frames that the trial was given, if its condition does not state it. */
  frames?: number;
  options?: string[];
  response?: string;
  /** Why the trial failed. */
  failure?: string;
  /** These two are as the server counted them. */
  promptTokens?: number;
  replyTokens?: number;
  latencySeconds?: number;
  /** Of the clip that the question is about, in seconds from the start of its video. */
  frameTimes?: number[];
  /** The names of the other clips, in order. */
  backgrounds?: string[];
}

/** What is left of a task's results under one condition when only the counts were kept. */
export interface TaskTotal {
  condition: string;
  task: string;
  correct: number;
  items: number;
}

export function noOutcomes(): OutcomeCounts {
  return { correct: 0, wrong: 0, scored: 0, unparsed: 0, truncated: 0, refused: 0, failed: 0 };
}

export function countOutcomes(results: Iterable<{ outcome: Outcome }>, start = noOutcomes()): OutcomeCounts {
  const counts = { ...start };
  for (const { outcome } of results) counts[outcome] += 1;
  return counts;
}

export function totalOutcomes(counts: OutcomeCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

/** An evaluation's replies are either correct/wrong or scored. Views hide the outcomes of the other kind. */
export function isShown(outcome: string, counts: OutcomeCounts): boolean {
  const unused = counts.scored > 0 ? ["correct", "wrong"] : ["scored"];
  return !unused.includes(outcome) || counts[outcome as Outcome] > 0;
}

/** Open-ended scores are continuous even where all are 0 or 1. `metric` is what measured them, in a file's own words. */
export function isContinuous(input: {
  results: TrialResult[];
  metric?: string;
  provenance?: { settings?: { metric?: string } };
}): boolean {
  const isScored = ({ outcome, score = 0 }: TrialResult): boolean => outcome === "scored" || (score > 0 && score < 1);
  return (input.provenance?.settings?.metric ?? input.metric) !== undefined || input.results.some(isScored);
}
