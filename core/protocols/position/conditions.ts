import { FramegaugeError } from "../../base/errors.ts";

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
