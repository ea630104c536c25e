import type { AblationFactor } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import type { Statistic } from "../../statistics/jackknife.ts";

/** The sampled frames in their true order. */
export const FULL = "full";

/** The condition that takes each factor away. */
export const ABLATED = {
  vision: "text",
  frames: "single",
  order: "shuffled",
  direction: "reversed",
} as const satisfies Record<AblationFactor, string>;

export const FACTORS = Object.keys(ABLATED) as AblationFactor[];

export const CONDITIONS = [FULL, ...Object.values(ABLATED)] as const;

/** In points. */
export const SMALL_EFFECT = 5;

export type Condition = (typeof CONDITIONS)[number];

/** Those of some names that are conditions, in the order of reports. */
export function conditionsAmong(names: string[]): Condition[] {
  return CONDITIONS.filter((condition) => names.includes(condition));
}

/** Undefined where the conditions lack one of the two. */
export function effectOf(factor: AblationFactor, conditions: string[]): Statistic | undefined {
  const [full, ablated] = [conditions.indexOf(FULL), conditions.indexOf(ABLATED[factor])];
  return full < 0 || ablated < 0 ? undefined : (means) => at(means, full) - at(means, ablated);
}
