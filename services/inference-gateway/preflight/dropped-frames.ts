import { counted } from "../../../core/base/wording.ts";
import type { FrameSize, Preflight, Reply } from "../../../protos/types.ts";
import type { ModelRequest } from "../servers/model-server.ts";
import { profileOf } from "../servers/profiles.ts";
import { toFix } from "./results.ts";

/**
 * Returns a message when a reply's prompt token count shows that the server dropped some of the request's frames. The
 * text is assumed to cost no tokens, so no tokeniser can cause a false alarm.
 */
export function droppedFrames(
  preflights: Preflight[],
  endpoint: string,
  { messages, frameSize }: ModelRequest,
  { promptTokens, cachedTokens = 0 }: Reply,
): string | undefined {
  const { tokenFloor: floor, server } = preflights.find((preflight) => preflight.endpoint === endpoint) ?? {};
  if (!floor || !server || !promptTokens) return undefined;
  let frames = 0;
  for (const { parts } of messages) {
    for (const part of parts) if (typeof part !== "string") frames += Array.isArray(part) ? part.length : part.frames;
  }
  const count = promptTokens + (floor.countsCached ? 0 : cachedTokens);
  const least = Math.floor(frames * ((frameSize && floor.bySize[sizeKey(frameSize)]) ?? floor.tokensPerFrame));
  if (count >= least) return undefined;
  return (
    `the server dropped frames: it counted ${counted(count, "prompt token")}, and ${counted(frames, "frame")} take ` +
    `at least ${least.toLocaleString("en-US")}. ${toFix(profileOf(server.profile).remedies.droppedFrames)}`
  );
}

export function sizeKey({ width, height }: FrameSize): string {
  return `${width}x${height}`;
}
