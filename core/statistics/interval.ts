import type { Interval } from "../../protos/types.ts";
import { type JackknifeEstimate, marginOf } from "./jackknife.ts";

const TAIL = 0.025;

export interface Scale {
  floor?: number;
  ceiling?: number;
  /** What one point of accuracy is in the figure's own terms. */
  unit?: number;
}

/** The 95% interval of a figure in percent. */
export function intervalAround(found: JackknifeEstimate, { floor = 0, ceiling = 100, unit = 1 }: Scale = {}): Interval {
  // When all the clips agree there is still doubt: this share of clips could differ, and none of them have been drawn.
  const unseen = 1 - TAIL ** (1 / (found.freedom + 1));
  const margin = found.standardError > 0 ? marginOf(found, 1 - TAIL) : 100 * unseen * unit;
  return { low: Math.max(floor, found.value - margin), high: Math.min(ceiling, found.value + margin) };
}
