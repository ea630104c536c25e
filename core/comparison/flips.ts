import type { FlippedItem, Flips } from "../../protos/types.ts";
import { at } from "../base/collections.ts";
import type { TrialResult } from "../evaluation/results.ts";
import { isClearlyBetter } from "../evaluation/tally.ts";
import { sum } from "../statistics/summary.ts";

export const DEFAULT_FLIPS_LISTED = 100;
export const MOST_FLIPS_LISTED = 10_000;

/** Both sides hold the same items and conditions in the same order. */
export function flipsOf(baseline: TrialResult[][], candidate: TrialResult[][], mostListed: number): Flips {
  const flipped = baseline
    .map((before, index): FlippedItem => {
      const after = at(candidate, index);
      const { item, task } = at(before, 0);
      return { item, task, lost: betterIn(before, after), gained: betterIn(after, before) };
    })
    .filter(({ lost, gained }) => lost.length + gained.length > 0);
  const netLoss = ({ lost, gained }: FlippedItem): number => lost.length - gained.length;
  return {
    items: flipped.length,
    lost: sum(flipped.map(({ lost }) => lost.length)),
    gained: sum(flipped.map(({ gained }) => gained.length)),
    listed: flipped.sort((a, b) => netLoss(b) - netLoss(a)).slice(0, mostListed),
  };
}

function betterIn(own: TrialResult[], other: TrialResult[]): string[] {
  return own.filter((trial, index) => isClearlyBetter(trial, at(other, index))).map(({ condition }) => condition);
}
