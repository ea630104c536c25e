// How many more items would decide an inconclusive gate.
import type { GateCheck } from "../../../protos/types.ts";
import { counted } from "../../base/wording.ts";
import { normalQuantile } from "../../statistics/distributions.ts";
import { MIN_CLIPS } from "../../statistics/jackknife.ts";
import type { Regression } from "./regression.ts";

/** The chance that the suggested number of items decides a check, if the check's estimate is the true value. */
const POWER = 0.8;
/** No dataset grows by more than this. */
const MOST_MORE_ITEMS = 100_000;

export interface OpenCheck {
  worsening: Regression;
  check: GateCheck;
}

export function adviceOn(open: OpenCheck[], items: number): { advice: string; moreItems?: number } {
  const fewestClips = Math.min(...open.map(({ worsening }) => worsening.clips));
  if (fewestClips < MIN_CLIPS) {
    const moreItems = roundUp(items * (MIN_CLIPS / Math.max(1, fewestClips) - 1));
    const advice =
      `A check needs ${MIN_CLIPS} clips, and one has ${fewestClips}: that takes about ` +
      `${counted(moreItems, "more item")}, and a verdict usually takes hundreds.`;
    return { advice, moreItems };
  }
  if (open.some(({ worsening }) => !worsening.estimate)) {
    return { advice: "RS is undefined where the probe alone is hardly ever answered, so more items would not help." };
  }
  // The gate fails if any check fails, but passes only if all of them pass.
  const failing = open.filter(({ check }) => excessOf(check) > 0);
  const growth = failing.length > 0 ? Math.min(...failing.map(growthToDecide)) : Math.max(...open.map(growthToDecide));
  const needed = items * (growth - 1);
  if (needed > MOST_MORE_ITEMS) {
    return { advice: "A regression is so near its tolerance that more items would not help: change the tolerance." };
  }
  const moreItems = roundUp(needed);
  return { advice: `About ${counted(moreItems, "more item")}, on new clips, would decide it.`, moreItems };
}

function excessOf({ worsening = 0, rule }: GateCheck): number {
  return worsening - (rule.tolerance ?? 0);
}

/**
 * The factor by which the items must grow for a bound to clear the tolerance. A margin shrinks with the square root of
 * the number of items. If all clips agree, it shrinks in proportion to that number.
 */
function growthToDecide({ worsening: { estimate }, check }: OpenCheck): number {
  const { worsening = 0, lowerBound = 0, upperBound = 0 } = check;
  const excess = excessOf(check);
  const error = estimate?.standardError ?? 0;
  const margin = excess > 0 ? worsening - lowerBound : upperBound - worsening;
  return ((margin + normalQuantile(POWER) * error) / Math.abs(excess)) ** (error > 0 ? 2 : 1);
}

/** To two digits, since it is a rough figure. */
function roundUp(count: number): number {
  const step = 10 ** Math.max(0, Math.floor(Math.log10(Math.max(1, count))) - 1);
  return Math.max(1, Math.ceil(count / step) * step);
}
