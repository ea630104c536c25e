// What each stage asks of a clip. Stage 0 is the position run itself. Stage 1 looks for the cause, tries the remedies and
// tries other lengths. Stage 2 measures the best remedy.
import type { Choices } from "../../../protos/types.ts";
import { seededRandom } from "../../statistics/random.ts";
import { ALONE } from "../position/conditions.ts";
import { askedPositions, depthsOf, lengthCondition, type Variant, variantCondition } from "./conditions.ts";
import type { ExplainSettings } from "./settings.ts";

/** The stratum that says which half of the clips an item is in. */
export const HALF = "explain_half";

export type Half = "first" | "second";

export interface Subject {
  clip: string;
  half: Half;
}

/** Some positions, under the run's own settings or under one change to them. */
export interface Ask {
  positions: number[];
  variant?: Variant;
  length?: number;
}

export function lastStageOf(choices: Choices): number {
  return choices.remedies.length > 0 ? 2 : 1;
}

export function weakPositionsOf({ half }: Subject, { firstHalf, secondHalf }: Choices): number[] {
  return half === "first" ? firstHalf : secondHalf;
}

/** The odd or the even positions, so that harm away from the weak ones counts too. */
export function measuredPositions({ clip }: Subject, settings: ExplainSettings): number[] {
  const parity = seededRandom(settings.seed, "remedy positions", clip).below(2);
  return askedPositions(settings).filter((_, index) => index % 2 === parity);
}

export function asksOf(stage: number, subject: Subject, settings: ExplainSettings, choices?: Choices): Ask[] {
  if (stage === 0 || !choices) return [{ positions: askedPositions(settings) }];
  const { hasLoss, remedies, remedy } = choices;
  const isFirst = subject.half === "first";
  if (stage === 2) return isFirst ? [] : [{ variant: remedy, positions: measuredPositions(subject, settings) }];
  // `numbered` shows what `pointed` does up to the question, and so finds it in the server's cache.
  const variants: Variant[] = hasLoss ? ["pointed", ...(isFirst ? remedies : []), "blank"] : [];
  return [
    ...variants.map((variant) => ({ variant, positions: weakPositionsOf(subject, choices) })),
    ...settings.lengths.map((length) => ({ length, positions: depthsOf(length) })),
  ];
}

/** The name of one of an ask's positions. Only the run's own ask has the probe alone. */
export function conditionOf({ variant, length }: Ask, position: number): string {
  if (variant) return variantCondition(variant, position);
  return length ? lengthCondition(position, length) : String(position);
}

export function conditionsOf(ask: Ask): string[] {
  const placed = ask.positions.map((position) => conditionOf(ask, position));
  return ask.variant || ask.length ? placed : [ALONE, ...placed];
}
