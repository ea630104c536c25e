// Which frames a budget takes, as in Stable Curves, Unstable Items (arXiv 2608.07014).
import { at, range } from "../base/collections.ts";
import { seededRandom } from "../statistics/random.ts";

export interface BudgetSampling {
  /** The most frames to take. A clip with fewer gives each of its frames once. */
  most: number;
  policy: Policy;
  source: "raw" | "cache";
  /** The budget is in frames a second, so it goes by the clock where the frame rate varies. */
  isRate?: boolean;
  /** The repeat control shifts every frame later by `by / of` of the gap between two frames. */
  shift?: { by: number; of: number };
}

const PAPER_SEED = 42;

/** Ascending indices into `total` frames. The video's name seeds the random policy. */
export function budgetIndices(total: number, { most, policy, shift }: BudgetSampling, video: string): number[] {
  if (most >= total) return range(total);
  if (policy === "random") return drawn(total, most, video, shift?.by ?? 0);
  const last = policy === "dense-start" ? Math.max(most - 1, Math.floor((total - 1) / 3)) : total - 1;
  const { by, of } = shift ?? { by: 0, of: 1 };
  if (most === 1) return [Math.floor(last * ((0.5 + by / of) % 1))];
  return range(most).map((step) => {
    const index = roundHalfToEven(((step * of + by) * last) / ((most - 1) * of));
    // A shifted frame stops short of the end, leaving room for those after it.
    return Math.min(index, last - (most - 1 - step));
  });
}

/** The number of frames in a 1 fps copy of this length. */
export function cachedCount(seconds: number): number {
  return Math.max(1, Math.round(seconds));
}

/** A larger draw begins with every smaller one, so raising the budget only adds frames. */
function drawn(total: number, count: number, video: string, repeat: number): number[] {
  const random = seededRandom(PAPER_SEED, video, repeat);
  const pool = range(total);
  for (let next = 0; next < count; next++) {
    const pick = next + random.below(total - next);
    [pool[next], pool[pick]] = [at(pool, pick), at(pool, next)];
  }
  return pool.slice(0, count).sort((a, b) => a - b);
}

function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 === 1 ? rounded - 1 : rounded;
}

export const POLICIES = ["uniform", "random", "dense-start"] as const;

export type Policy = (typeof POLICIES)[number];
