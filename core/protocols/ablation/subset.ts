import { at } from "../../base/collections.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { isClearlyBetter } from "../../evaluation/tally.ts";
import { ABLATED } from "./conditions.ts";

/**
 * The items that need several frames and their order, each by its `full` trial, which is the first. One that is
 * answered without any frame needs neither. Undefined where the conditions cannot tell.
 */
export function subsetOf(items: TrialResult[][], conditions: string[]): TrialResult[] | undefined {
  if (!conditions.includes(ABLATED.frames) || !conditions.includes(ABLATED.order)) return undefined;
  return items.flatMap((trials) => {
    const rivals = trials.slice(1).filter(({ condition }) => condition !== ABLATED.direction);
    return rivals.every((rival) => isClearlyBetter(at(trials, 0), rival)) ? at(trials, 0) : [];
  });
}
