// The frames that a budget takes from one clip.

import { type BudgetSampling, cachedCount } from "../../evaluation/budget-sampling.ts";
import type { ClipSpan } from "../../evaluation/item.ts";
import { type ClipRequest, type PlanInput, secondsOf, type VideoShape } from "../../evaluation/plan.ts";
import type { Budget } from "./conditions.ts";
import type { BudgetSettings } from "./settings.ts";

/** `frames` is a forecast from the packet index. The final count depends on how many frames really decode. */
export function requestOf(
  clip: ClipSpan,
  { frames, fps = 0, pixels, policy }: Budget,
  input: PlanInput,
  { source, delivery }: Pick<BudgetSettings, "source" | "delivery">,
  shift?: BudgetSampling["shift"],
): ClipRequest {
  const { video, seconds } = measure(clip, input);
  const most = frames ?? Math.max(1, Math.round(seconds * fps));
  return {
    ...clip,
    frames: Math.min(most, framesHeld(clip, input, source)),
    // An MP4's sides are even, and its encoder would round them up.
    ...sizeWithin(video, pixels, delivery === "mp4" ? 2 : 1),
    sampling: { most, policy, source, ...(fps > 0 && { isRate: true }), ...(shift && { shift }) },
  };
}

/** How many frames there are to choose from. A part of a video is assumed to have a proportional share. */
export function framesHeld(clip: ClipSpan, input: PlanInput, source: BudgetSampling["source"]): number {
  const { video, seconds } = measure(clip, input);
  if (source === "cache") return cachedCount(seconds);
  return Math.max(1, Math.round(video.frameCount * (seconds < video.duration ? seconds / video.duration : 1)));
}

function measure(clip: ClipSpan, { videos }: PlanInput): { video: VideoShape; seconds: number } {
  const [video, seconds] = [videos.get(clip.video), secondsOf(clip, videos)];
  if (!video || seconds === undefined) throw new RangeError(`The dataset has no video "${clip.video}"`);
  return { video, seconds };
}

/** The video's shape within a cap on pixels, never enlarged, with sides that are multiples of `step`. */
export function sizeWithin(
  { width, height }: Pick<VideoShape, "width" | "height">,
  pixels: number,
  step = 1,
): { width: number; height: number } {
  const side = (own: number, other: number): number => {
    const longest = Math.min(own, Math.sqrt((pixels * own) / other), pixels / step);
    return step * Math.max(1, Math.floor(longest / step));
  };
  return { width: side(width, height), height: side(height, width) };
}
