import type { TrialShape } from "../../protos/types.ts";
import { range } from "../base/collections.ts";
import type { Item } from "../evaluation/item.ts";
import { estimatePlan } from "./estimate.ts";
import type { ResolvedSettings } from "./index.ts";
import { planEvaluation } from "./plan.ts";

const QUESTION = "In the scene where a person stands at a kitchen counter, what do they pick up before they leave?";
const OPTIONS = ["A white coffee cup", "A set of keys", "A folded newspaper", "A mobile phone"];
/** Enough for the longest context. */
const CLIPS = 100;
const VIDEO = { duration: 600, frameCount: 18_000, width: 1280, height: 720 };

/** The largest trial that the settings make of a question of ordinary length, where there is no dataset to plan. */
export function typicalLargestTrial(settings: ResolvedSettings): TrialShape {
  const items = range(CLIPS).map(
    (row): Item => ({
      id: `${row}`,
      row,
      clip: { video: `${row}.mp4` },
      question: QUESTION,
      options: settings.metric ? [] : OPTIONS,
      truth: "A",
      task: "any",
    }),
  );
  const videos = new Map(items.map(({ clip }) => [clip.video, VIDEO]));
  const { plan } = planEvaluation({ items, videos }, { ...settings, where: undefined, limitClips: 1 });
  return estimatePlan(plan, settings, videos).largestTrial;
}
