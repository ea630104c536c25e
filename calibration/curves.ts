import { at, range } from "../core/base/collections.ts";
import { FramegaugeError } from "../core/base/errors.ts";
import type { Pattern } from "../protos/types.ts";

/** A pattern's name, or relative scores in percent from the first position to the last. */
export type Curve = Pattern | readonly number[];

/** The share of questions that the model gets right with the probe alone. */
export const ACCURACY_ALONE = 0.9;
/** A higher relative score would take an accuracy above 100%. */
const HIGHEST_SCORE = Math.floor(100 / ACCURACY_ALONE);

/** The relative score at each depth, from 0 at the first position to 1 at the last. */
const PATTERNS: Record<Pattern, (depth: number) => number> = {
  stable: () => 97,
  "neighbor-preference": (depth) => 78 + 20 * depth,
  "head-preference": (depth) => 98 - 20 * depth,
  "lost-in-the-middle": (depth) => 78 + 20 * (2 * depth - 1) ** 2,
  volatile: (depth) => 88 + 10 * Math.cos(4 * Math.PI * depth),
};

export const PATTERN_NAMES = Object.keys(PATTERNS) as Pattern[];

/** The relative score at each position, in percent. A list is stretched over the positions by straight lines. */
export function plantedCurve(curve: Curve, positions: number): number[] {
  if (!Number.isInteger(positions) || positions < 2) throw new RangeError("A curve needs 2 positions or more");
  return range(positions).map((index) =>
    typeof curve === "string"
      ? PATTERNS[curve](index / (positions - 1))
      : interpolate(curve, (index * (curve.length - 1)) / (positions - 1)),
  );
}

function interpolate(scores: readonly number[], index: number): number {
  const [below, above] = [at(scores, Math.floor(index)), at(scores, Math.ceil(index))];
  return below + (above - below) * (index % 1);
}

/** Reads a pattern's name, or scores with commas between them. */
export function parseCurve(text: string): Curve {
  const scores = text.split(",").map((score) => (score.trim() === "" ? Number.NaN : Number(score)));
  const curve = PATTERN_NAMES.find((name) => name === text) ?? scores;
  checkCurve(curve);
  return curve;
}

export function checkCurve(curve: Curve): void {
  const valid =
    typeof curve === "string"
      ? PATTERN_NAMES.includes(curve)
      : curve.length >= 2 && curve.every((score) => score >= 0 && score <= HIGHEST_SCORE);
  if (valid) return;
  throw new FramegaugeError(
    "invalid",
    "CURVE_INVALID",
    `A curve is one of ${PATTERN_NAMES.join(", ")}, ` +
      `or 2 or more relative scores from 0 to ${HIGHEST_SCORE}, such as 100,80,95.`,
  );
}
