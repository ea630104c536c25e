// Each step of a build accounts for all that entered it.
import type { ProbeDrop, ProbeStep, ProbeStepCount } from "../../../../protos/types.ts";
import { at } from "../../../base/collections.ts";

/** Why a clip or a question goes no further. */
export class Loss {
  readonly reason: string;
  readonly fault: boolean;

  constructor(reason: string, fault: boolean) {
    this.reason = reason;
    this.fault = fault;
  }
}

export const dropped = (reason: string): Loss => new Loss(reason, false);
export const fault = (reason: string): Loss => new Loss(reason, true);

export type Subject = Omit<ProbeDrop, "step" | "reason" | "fault">;

/** Called at the end of each step. */
export type Tally = (count: ProbeStepCount, drops: ProbeDrop[]) => Promise<void>;

/** `results` holds the outcome of each input. Returns the ones that pass. */
export async function sift<Kept>(
  tally: Tally,
  step: ProbeStep,
  entered: Subject[],
  results: (Kept | Loss)[],
): Promise<Kept[]> {
  const drops = entered.flatMap(({ video, start, end, task, question, answer }, index): ProbeDrop[] => {
    const result = at(results, index);
    return result instanceof Loss ? [{ step, ...result, video, start, end, task, question, answer }] : [];
  });
  const faults = drops.filter((drop) => drop.fault).length;
  await tally({ step, entered: entered.length, dropped: drops.length - faults, faults }, drops);
  return results.filter((result): result is Kept => !(result instanceof Loss));
}

export const STEPS: ProbeStep[] = [
  "cut",
  "motion",
  "sharpness",
  "duplicates",
  "captions",
  "questions",
  "blind",
  "support",
  "distractors",
];

const BUILD_PREFIX = "pb-";

export function probeBuildId(digest: string): string {
  return BUILD_PREFIX + digest.slice(0, 16);
}

/** A build's auxiliary calls use the same events as an evaluation's. */
export function isProbeBuild(id: string): boolean {
  return id.startsWith(BUILD_PREFIX);
}
