// The frame timestamps that a model is given.
import type { Clip, FrameSpacing } from "../../protos/types.ts";
import { at } from "../base/collections.ts";
import { type ClipRequest, type PlanInput, secondsOf, type TrialGroup } from "./plan.ts";

/** vLLM and SGLang keep at most two frames a second of a file for Qwen models, so no MP4 runs faster. */
export const SHORTEST_MP4_FRAME_SECONDS = 0.5;

/** A clip counts as evenly spaced if the gaps between its frames are equal within this tolerance. */
const SPACING_TOLERANCE = 0.02;

/**
 * The times of each clip's frames on one timeline. It starts at 0, and each clip starts where the previous one ends.
 */
export function clockTimes(clips: Clip[]): number[][] {
  let elapsed = 0;
  return clips.map((clip) => {
    const offset = elapsed - (clip.start ?? 0);
    elapsed += lengthOf(clip);
    return clip.frames.map(({ time }) => Math.max(0, offset + time));
  });
}

export function lengthOf({ frames, start = 0, end = frames.at(-1)?.time ?? 0 }: Clip): number {
  return end - start;
}

/** As Qwen3-VL's own processor writes it. */
export function timestampText(seconds: number): string {
  return `<${seconds.toFixed(1)} seconds>`;
}

/**
 * Qwen models encode a video's frames in pairs. So in an MP4, a clip with an odd number of frames repeats its last one.
 * Then no frame is dropped and no pair spans two clips.
 */
export function paddedCount(frames: number): number {
  return frames + (frames % 2);
}

/**
 * Servers compute a frame's time from its index, so a file has one frame rate. We use the rate of the clip that the
 * question is about, so that this clip keeps its true length, alone and at every position.
 */
export function mp4FrameSeconds({ frames, start = 0 }: Clip): number {
  const [first, last] = [at(frames, 0).time, at(frames, frames.length - 1).time];
  // A lone frame becomes a pair, whose time is the mean of the two.
  const seconds = frames.length > 1 ? (last - first) / (frames.length - 1) : 2 * (first - start);
  return Math.max(SHORTEST_MP4_FRAME_SECONDS, Math.round(seconds * 1000) / 1000);
}

/** A forecast from the clips' lengths, before any frame is extracted. */
export function spacingOf(groups: TrialGroup[], videos: PlanInput["videos"]): FrameSpacing {
  const gapOf = (clip: ClipRequest): number | undefined => {
    const seconds = secondsOf(clip, videos);
    const sampled = clip.sampling?.policy === "dense-start" ? 1 / 3 : 1;
    return seconds && (seconds * sampled) / Math.max(1, clip.frames * (clip.segment?.of ?? 1) - 1);
  };
  let [leastSeconds, even] = [Number.MAX_VALUE, true];
  for (const { clips, trials } of groups) {
    const gaps = clips.map(gapOf);
    even &&= clips.every(({ sampling }) => sampling?.policy !== "random" && !sampling?.shift);
    for (const { messages } of trials) {
      // One message shows all the clips.
      const parts = messages.find((message) => message.parts.some(({ probe }) => probe))?.parts ?? [];
      const own = gaps[parts.find(({ probe }) => probe)?.clip ?? -1];
      if (own === undefined) continue;
      leastSeconds = Math.min(leastSeconds, own);
      even &&= parts.every(({ clip }) => Math.abs((gaps[clip ?? -1] ?? own) / own - 1) <= SPACING_TOLERANCE);
    }
  }
  return { leastSeconds: leastSeconds === Number.MAX_VALUE ? SHORTEST_MP4_FRAME_SECONDS : leastSeconds, even };
}
