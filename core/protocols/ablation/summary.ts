import type { AblationEffect, AblationFactor, AblationReport, EffectVerdict, Obstacle } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { counted, formatPercent, formatScore } from "../../base/wording.ts";
import { MIN_CLIPS } from "../../statistics/jackknife.ts";
import { SMALL_EFFECT } from "./conditions.ts";

const FACTOR_WORDS: Record<AblationFactor, string> = {
  vision: "the video",
  frames: "more than one frame",
  order: "the frames' order",
  direction: "the direction of time",
};

const MEANINGLESS: Partial<Record<Obstacle, (ablation: AblationReport) => string>> = {
  unanswered: () => "over a fifth of its replies hold no answer, so read some and fix the prompt or the token limit",
  "at-chance": ({ chanceAccuracy }) =>
    `it cannot be told from guessing or repeating one letter (${formatPercent(chanceAccuracy)}), ` +
    "so check the model, its prompt and that it gets the frames",
  "near-zero": () => "its replies score next to nothing, so read some of them beside their references",
};

const AND = new Intl.ListFormat("en-GB");

/** What was found and what to do about it, as the body of a sentence. */
export function ablationFinding(ablation: AblationReport): string {
  const { items, clips, obstacle, conditions, effects, continuous } = ablation;
  if (items === 0) return "no item has a result under every condition, so fix the faults and retry";
  const { accuracy } = at(conditions, 0);
  const score = continuous ? `scores ${formatScore(accuracy, 1)}` : `gets ${formatPercent(accuracy)}`;
  const lead = `the model ${score} with all the frames`;
  const meaningless = obstacle && MEANINGLESS[obstacle];
  if (meaningless) return `${lead}, and the effects mean nothing, because ${meaningless(ablation)}`;
  if (effects.length === 0) return `${lead}, and there is no other condition to compare that with`;
  if (obstacle)
    return `${lead}, but ${counted(clips, "clip")} cannot tell an effect from noise, so run at least ${MIN_CLIPS}`;

  const clause = (verdict: EffectVerdict, word: (effect: AblationEffect) => string, say: (list: string) => string) => {
    const own = effects.filter((effect) => effect.verdict === verdict);
    return own.length > 0 ? [say(AND.format(own.map(word)))] : [];
  };
  const named = ({ factor }: AblationEffect): string => FACTOR_WORDS[factor];
  const measured = (effect: AblationEffect): string => `${named(effect)} (${formatScore(effect.difference, 1)} points)`;
  return [
    lead,
    ...clause("matters", measured, (list) => `it uses ${list}`),
    ...clause("small", named, (list) => `it gains under ${SMALL_EFFECT} points from ${list}`),
    ...clause("undecided", named, (list) => `it takes more clips to tell whether it uses ${list}`),
  ].join("; ");
}
