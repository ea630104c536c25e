import type { Estimate } from "../protos/types.ts";
import { at } from "./collections.ts";
import { clipName } from "./item.ts";
import type { Plan } from "./plan.ts";
import type { ResolvedSettings } from "./settings.ts";

export function estimatePlan({ items, conditions, groups }: Plan, settings: ResolvedSettings): Estimate {
  const frameCounts = groups.flatMap(({ clips, trials }) =>
    trials.map(({ messages }) =>
      messages
        .flatMap(({ parts }) => parts)
        .reduce((sum, { clip }) => sum + (clip === undefined ? 0 : at(clips, clip).frames), 0),
    ),
  );
  return {
    settings,
    items: items.length,
    clips: new Set(items.map(({ clip }) => clipName(clip))).size,
    conditions,
    trials: frameCounts.length,
    framesSent: frameCounts.reduce((sum, count) => sum + count, 0),
    largestTrialFrames: frameCounts.reduce((most, count) => Math.max(most, count), 0),
    videos: new Set(groups.flatMap(({ clips }) => clips.map(({ video }) => video))).size,
  };
}
