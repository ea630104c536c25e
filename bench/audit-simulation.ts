// Budget results with known effects, for the audits' tests and for their error rates.

import { at, range } from "../core/base/collections.ts";
import { itemKey } from "../core/evaluation/plan.ts";
import type { TrialResult } from "../core/evaluation/results.ts";
import type { BudgetInput } from "../core/protocols/budget/analysis/analysis.ts";
import { seededRandom } from "../core/statistics/random.ts";
import { VIDEO_FEATURES } from "../core/studies/audit/video-features.ts";
import type { ClipMeasure } from "../protos/types.ts";

export interface SimulatedItem {
  /** Video features by name, each roughly standard normal. The three motion features are almost identical. */
  video: Record<string, number>;
  counting: boolean;
}

export interface Simulation {
  seed: number;
  /** Seeds only the outcomes, so that two runs can have the same items. */
  run?: number;
  videos?: number;
  /** Added to the log odds of a right answer. */
  effect?: (item: SimulatedItem, condition: string) => number;
}

const CONDITIONS = ["text", "16f", "32f", "64f"];

/** Each video has one to five questions, which share their kind and much of their noise under each condition. */
export function simulateRun({ seed, run = 0, videos = 120, effect = () => 0 }: Simulation): {
  run: BudgetInput;
  clips: ClipMeasure[];
} {
  const [random, luck] = [seededRandom(seed, "items"), seededRandom(seed, "outcomes", run)];
  const results: TrialResult[] = [];
  const clips = range(videos).map((number): ClipMeasure => {
    const motion = random.normal();
    const features = VIDEO_FEATURES.map((name) =>
      name.includes("motion") ? motion + random.normal() / 20 : random.normal(),
    );
    const video = Object.fromEntries(VIDEO_FEATURES.map((name, index) => [name, at(features, index)]));
    const shared = CONDITIONS.map(() => 1.5 * luck.normal());
    const countingShare = random.next() ** 2;
    const ids = range(1 + random.below(5)).map((question) => `q${number}-${question}`);
    for (const item of ids) {
      const counting = random.next() < countingShare;
      const numeric = counting === random.next() < 0.9;
      const extras = [
        random.next() < 0.03 ? " not" : "",
        random.next() < 0.3 ? " first" : "",
        " x".repeat(random.below(30)),
      ];
      const facts = {
        item,
        clip: `v${number}.mp4`,
        task: `task ${random.below(3)}`,
        question: `${counting ? "How many" : "Which of"}${extras.join("")} in ${item}?`,
        options: range(4).map((option) => `${numeric ? option : "x"}${"y".repeat(random.below(9))}`),
        truth: at("ABCD", random.below(4)),
      };
      const ease = 1 + 2 * random.normal();
      for (const [column, condition] of CONDITIONS.entries()) {
        const odds = ease + at(shared, column) + effect({ video, counting }, condition) - (column === 0 ? 3 : 0);
        const isRight = luck.next() < 1 / (1 + Math.exp(-odds));
        const choice = isRight ? facts.truth : at("ABCD".replace(facts.truth, ""), luck.below(3));
        results.push({ ...facts, condition, outcome: isRight ? "correct" : "wrong", score: Number(isRight), choice });
      }
    }
    return { itemKeys: ids.map(itemKey), features };
  });
  return { run: { provenance: { files: [], versions: {}, calibration: false }, results }, clips };
}
