// Simulated position runs with replies and backgrounds, for the letter test and the audit.
import { at, groupBy } from "../core/base/collections.ts";
import type { TrialResult } from "../core/evaluation/results.ts";
import { tallyTrials } from "../core/evaluation/tally.ts";
import { unknownProvenance } from "../core/formats/results/provenance.ts";
import { drawSome } from "../core/protocols/position/backgrounds.ts";
import { inOrder, positionsOf } from "../core/protocols/position/conditions.ts";
import { asResults, EXAMPLE, EXAMPLE_CURVE, simulate } from "../core/protocols/position/evidence/simulation.ts";
import { findLetterFallback } from "../core/protocols/position/replies/letter-fallback.ts";
import { seededRandom } from "../core/statistics/random.ts";
import { auditLosses } from "../core/studies/audit/loss-audit.ts";
import type { LetterFallback, LossFactorKind } from "../protos/types.ts";

const LETTERS = ["A", "B", "C", "D"];
/** Benchmarks' answers are seldom balanced. */
const TRUTHS = ["A", "A", "A", "A", "B", "B", "B", "C", "C", "D"];

/**
 * A model with the example's curve. Each item has a favourite wrong option, and the questions on a clip tend to share it.
 * At positions 5 and 6, a share of its wrong answers becomes C instead.
 */
export function withLetters(items: number, share: number, seed: number): TrialResult[] {
  const random = seededRandom(seed, "letters");
  const byClip = groupBy(asResults(simulate({ ...EXAMPLE, items, curve: EXAMPLE_CURVE }, seed)), ({ clip }) => clip);
  return [...byClip.values()].flatMap((ofClip) => {
    const liked = random.shuffled(LETTERS);
    return [...groupBy(ofClip, ({ item }) => item).values()].flatMap((trials) => {
      const truth = at(TRUTHS, random.below(TRUTHS.length));
      const wrong = liked.filter((letter) => letter !== truth);
      return trials.map((trial) => {
        const fallsBack = ["5", "6"].includes(trial.condition) && truth !== "C" && random.next() < share;
        const mistake = fallsBack ? "C" : at(wrong, random.next() < 0.5 ? 0 : random.below(wrong.length));
        return { ...trial, truth, options: LETTERS, choice: trial.outcome === "correct" ? truth : mistake };
      });
    });
  });
}

export function letterFallbackIn(results: TrialResult[]): LetterFallback | undefined {
  const conditions = inOrder(results.map(({ condition }) => condition));
  return findLetterFallback(tallyTrials(results, conditions).items, positionsOf(conditions));
}

/** What is planted for each kind of factor. */
export const PLANTED: Record<LossFactorKind, string> = {
  task: "AP",
  "clip-length": "over 20 s",
  "video-type": "sport",
  background: "clip-0",
};

/** Every item loses the same in points. Those of the planted group also lose `share` of what they have right in context. */
export function withGroups(items: number, kind: LossFactorKind, share: number, seed: number): TrialResult[] {
  const random = seededRandom(seed, "groups");
  const tasks = EXAMPLE.tasks.map((task) => ({ ...task, accuracy: 65 }));
  const byClip = groupBy(
    asResults(simulate({ ...EXAMPLE, tasks, items, curve: EXAMPLE_CURVE }, seed)),
    ({ clip }) => clip,
  );
  const clips = [...byClip.keys()];
  return [...byClip].flatMap(([clip, ofClip], index) => {
    const backgrounds = drawSome(clips, 9, random, (other) => other !== clip);
    const facts = {
      backgrounds,
      seconds: at([10, 10, 10, 20, 20, 30, 30], index % 7),
      strata: { video_type: index % 4 ? "film" : "sport" },
    };
    return ofClip.map((trial): TrialResult => {
      const names = [trial.task, facts.seconds > 20 ? "over 20 s" : "", facts.strata.video_type, ...backgrounds];
      const loses = trial.condition !== "alone" && names.includes(PLANTED[kind]) && random.next() < share;
      return { ...trial, ...facts, ...(loses && { outcome: "wrong", score: 0 }) };
    });
  });
}

/** The groups that the audit finds to lose more. */
export function blamedIn(results: TrialResult[]): string[] {
  const { losses } = auditLosses({ provenance: unknownProvenance([]), results });
  return (
    losses?.factors.flatMap(({ groups }) => groups.filter(({ losesMore }) => losesMore).map(({ name }) => name)) ?? []
  );
}
