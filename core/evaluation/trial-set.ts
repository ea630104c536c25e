import type { TrialSet } from "../../protos/types.ts";
import { refuseProblems } from "../base/errors.ts";
import { MAX_TRIALS } from "../base/limits.ts";
import { counted } from "../base/wording.ts";

/** A trial's place in its plan: item by item, and within an item condition by condition. */
export function trialNumber(itemNumber: number, condition: string, conditions: string[]): number {
  const place = conditions.indexOf(condition);
  if (place < 0) throw new RangeError(`The plan has no condition "${condition}"`);
  return itemNumber * conditions.length + place;
}

export function toTrialSet(numbers: number[]): TrialSet {
  const highest = numbers.reduce((a, b) => Math.max(a, b), -1);
  const bits = new Uint8Array((highest >> 3) + 1);
  for (const number of numbers) bits[number >> 3] = (bits[number >> 3] ?? 0) | (1 << (number & 7));
  return { bits };
}

export function holdsTrial({ bits }: TrialSet, number: number): boolean {
  return ((bits[number >> 3] ?? 0) & (1 << (number & 7))) !== 0;
}

export function countTrials({ bits }: TrialSet): number {
  return bits.reduce((count, byte) => count + byte.toString(2).replaceAll("0", "").length, 0);
}

/** Call this before the trials are planned. */
export function checkTrialCount(items: number, conditions: number): void {
  if (items * conditions <= MAX_TRIALS) return;
  const message =
    `${counted(items, "item")} under ${counted(conditions, "condition")} are more than the ` +
    `${counted(MAX_TRIALS, "trial")} that an evaluation may have. Split them with --where, or use --limit-clips.`;
  refuseProblems("TOO_MANY_TRIALS", "the settings", [{ message }]);
}
