// The planted behaviours that an ablation should find: how much of a clip the model takes in.
import { ACCURACY_ALONE } from "./curves.ts";
import type { Question } from "./probes/questions.ts";

export const VISIONS = ["ordered", "no-order", "one-frame", "blind"] as const;

export type Vision = (typeof VISIONS)[number];

/** The share of the questions on still facts that one frame is enough for. */
const ACCURACY_ON_ONE_FRAME = 0.6;

/** The frames that the model looks at. */
export function framesSeen<Frame>(vision: Vision, frames: Frame[]): Frame[] {
  const middle = frames.length >> 1;
  if (vision === "blind") return [];
  return vision === "one-frame" ? frames.slice(middle, middle + 1) : frames;
}

export function knowsFrom({ length }: unknown[], { difficulty }: Question): boolean {
  return length > 0 && difficulty < (length > 1 ? ACCURACY_ALONE : ACCURACY_ON_ONE_FRAME);
}
