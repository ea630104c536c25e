import type { Shown } from "../../protos/types.ts";
import { clipName, clipNamed } from "./item.ts";
import type { TrialResult } from "./results.ts";

/** A manifest gives even a whole video its bounds, so one that starts at 0 is taken as whole, unless the probe is a span. */
export function withShown(result: TrialResult, shown: Shown | undefined): TrialResult {
  if (!shown) return result;
  const hasSpans = clipNamed(result.clip).video !== result.clip;
  const backgrounds = shown.backgrounds.map((clip) => (clip.start || hasSpans ? clipName(clip) : clip.video));
  return { ...result, frameTimes: shown.frameTimes, ...(backgrounds.length > 0 && { backgrounds }) };
}
