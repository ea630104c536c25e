import type { Estimate, TrialShape } from "../../protos/types.ts";
import { at } from "../base/collections.ts";
import { indicesIn } from "../evaluation/frame-order.ts";
import { paddedCount, spacingOf } from "../evaluation/frame-times.ts";
import { clipName } from "../evaluation/item.ts";
import type { ClipRequest, Plan, PlanInput, PlannedTrial } from "../evaluation/plan.ts";
import { pixelsIn } from "../evaluation/plan.ts";
import { distinctFrames } from "../evaluation/two-stage.ts";
import { sum } from "../statistics/summary.ts";
import type { ResolvedSettings } from "./index.ts";
import { protocolNamed } from "./index.ts";

export function estimatePlan(
  plan: Plan,
  settings: ResolvedSettings,
  videos: PlanInput["videos"] = new Map(),
): Estimate {
  const { items, conditions, groups, warnings = [] } = plan;
  const shapes = groups.flatMap(({ clips, trials }) => trials.map((trial) => shapeOf(trial, clips, settings)));
  const { detectableDip, grid } = protocolNamed(settings.protocol).estimate?.(plan, settings, shapes) ?? {};
  return {
    settings,
    items: items.length,
    clips: new Set(items.map(({ clip }) => clipName(clip))).size,
    conditions,
    trials: shapes.length,
    framesSent: sum(shapes.map(({ frames }) => frames)),
    largestTrial: {
      ...largestTrialOf(groups, shapes),
      ...(settings.timestamps && { interleaved: true }),
      spacing: spacingOf(groups, videos),
      ...(grid && { grid }),
      ...("tokensPerFrame" in settings && { assumedTokensPerFrame: settings.tokensPerFrame }),
    },
    videos: new Set(groups.flatMap(({ clips }) => clips.flatMap(({ video, drawn }) => (drawn ? [] : video)))).size,
    detectableDip,
    captions: settings.captioner && distinctFrames(groups),
    warnings,
  };
}

function largestTrialOf(groups: Plan["groups"], shapes: TrialShape[]): TrialShape {
  const largest = shapes.reduce((a, b) =>
    (pixelsIn(b) - pixelsIn(a) || b.frames - a.frames || b.textCharacters - a.textCharacters) > 0 ? b : a,
  );
  const isOtherSize = ({ width, height }: ClipRequest): boolean =>
    width !== largest.frameWidth || height !== largest.frameHeight;
  return {
    ...largest,
    interleaved: groups.some(({ trials }) => trials.some(hasTextBeforeClip)),
    frameSizesVary: groups.some(({ clips }) => clips.some(isOtherSize)),
  };
}

function hasTextBeforeClip({ messages }: PlannedTrial): boolean {
  return messages.some(({ parts }) => parts.some(({ clip }, index) => clip !== undefined && parts[index - 1]?.text));
}

/** Plain loops, since a large plan has hundreds of millions of parts. */
function shapeOf({ messages }: PlannedTrial, clips: ClipRequest[], { delivery }: ResolvedSettings): TrialShape {
  const shape = { clips: 0, frames: 0, frameWidth: 0, frameHeight: 0, textCharacters: 0 };
  for (const { parts } of messages) {
    for (const { clip, text } of parts) {
      shape.textCharacters += text?.length ?? 0;
      if (clip === undefined) continue;
      const { frames, order, width, height } = at(clips, clip);
      const count = order ? indicesIn(order, frames).length : frames;
      shape.clips += 1;
      shape.frames += delivery === "mp4" ? paddedCount(count) : count;
      shape.frameWidth = Math.max(shape.frameWidth, width);
      shape.frameHeight = Math.max(shape.frameHeight, height);
    }
  }
  return shape;
}
