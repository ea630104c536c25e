import type { Settings } from "../../../protos/types.ts";
import { range } from "../../base/collections.ts";
import { FramegaugeError } from "../../base/errors.ts";
import type { ConditionRules } from "../common/protocol.ts";

/** The probe without any context. */
export const ALONE = "alone";
/** The question without any video. It is an evaluation's only condition. */
export const BLIND = "blind";

/** The positions among some conditions, in order. */
export function positionsOf(conditions: Iterable<string>): number[] {
  const placed = [...new Set(conditions)].filter((condition) => condition !== ALONE);
  const unknown = placed.filter((condition) => !/^[1-9]\d{0,5}$/.test(condition)).sort();
  if (unknown.length > 0) {
    const shown = unknown.slice(0, 5).map((condition) => JSON.stringify(condition));
    const more = unknown.length > shown.length ? ` and ${unknown.length - shown.length} more` : "";
    const message = `A condition must be "${ALONE}" or a position from 1, but the results have ${shown.join(", ")}${more}.`;
    throw new FramegaugeError("invalid", "CONDITION_UNKNOWN", message);
  }
  return placed.map(Number).sort((a, b) => a - b);
}

/** The distinct conditions in order: the probe alone and then the positions, or else the one blind condition. */
export function inOrder(conditions: string[]): string[] {
  const named = new Set(conditions);
  if (named.size === 1 && named.has(BLIND)) return [BLIND];
  return [...(named.has(ALONE) ? [ALONE] : []), ...positionsOf(named).map(String)];
}

export const POSITION_CONDITIONS: ConditionRules = {
  plural: "positions",
  examples: "alone or a position from 1",
  spell(text) {
    const name = text.trim().toLowerCase();
    return name === ALONE || name === BLIND ? name : /^0*([1-9]\d{0,2})(?:[.,]0+)?$/.exec(name)?.[1];
  },
  planned({ blind, positions, atPositions = [] }) {
    if (blind) return [BLIND];
    if (positions === undefined) return [];
    return [ALONE, ...(atPositions.length > 0 ? atPositions : range(positions).map((index) => index + 1)).map(String)];
  },
  // Position 5 of 10 is not position 5 of 20.
  isComparable: (condition, baseline, candidate) =>
    condition === ALONE || !baseline?.positions || !candidate?.positions || baseline.positions === candidate.positions,
  position: (condition) => Number(condition) || undefined,
  allowsShuffledOptions: true,
};

/** Whether these settings give a curve by position. */
export function drawsCurve({ protocol = "position", blind }: Settings = {}): boolean {
  return protocol === "position" && !blind;
}
