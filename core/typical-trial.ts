import type { TrialShape } from "../protos/types.ts";
import { range } from "./collections.ts";
import { estimatePlan } from "./estimate.ts";
import type { Item } from "./item.ts";
import { planPosition } from "./position/plan.ts";
import type { ResolvedSettings } from "./settings.ts";

const QUESTION = "In the scene where a person stands at a kitchen counter, what do they pick up before they leave?";
const OPTIONS = ["A white coffee cup", "A set of keys", "A folded newspaper", "A mobile phone"];

/** The largest trial that the settings make of a question of ordinary length, where there is no dataset to plan. */
export function typicalLargestTrial(settings: ResolvedSettings): TrialShape {
  const items = range(settings.positions).map(
    (row): Item => ({
      id: `${row}`,
      row,
      clip: { video: `${row}.mp4` },
      question: QUESTION,
      options: OPTIONS,
      truth: "A",
      task: "any",
    }),
  );
  return estimatePlan(planPosition(items, { ...settings, limitClips: 1 }), settings).largestTrial;
}
