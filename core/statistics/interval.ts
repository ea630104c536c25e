import type { Interval } from "../../protos/types.ts";
import { type JackknifeEstimate, marginOf } from "./jackknife.ts";

const TAIL = 0.025;

export interface Scale {
  floor?: number;
  ceiling?: number;
  /** One point of accuracy, in the metric's own unit. */
  unit?: number;
}

/** The 95% interval of a metric in percent. */
export function intervalAround(found: JackknifeEstimate, { floor = 0, ceiling = 100, unit = 1 }: Scale = {}): Interval {
  // Even if all the sampled clips agree, this share of clips could differ without any of them being sampled.
  const unseen = 1 - TAIL ** (1 / (found.freedom + 1));
  const margin = found.standardError > 0 ? marginOf(found, 1 - TAIL) : 100 * unseen * unit;
  return { low: Math.max(floor, found.value - margin), high: Math.min(ceiling, found.value + margin) };
}
