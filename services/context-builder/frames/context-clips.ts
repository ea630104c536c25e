// Clips that are not simply extracted: segments of one background video, and frames that are drawn.

import { at, range } from "../../../core/base/collections.ts";
import { digestOf, sha256 } from "../../../core/base/digest.ts";
import { type FrameOrder, indicesIn } from "../../../core/evaluation/frame-order.ts";
import { type ClipRequest, type PlanInput, secondsOf } from "../../../core/evaluation/plan.ts";
import { type Blobs, frameKey } from "../../../platform/blobs/blobs.ts";
import { hasFrame } from "../../../platform/blobs/checked.ts";
import type { Clip, Frame } from "../../../protos/types.ts";
import { drawFrame } from "./drawn-frames.ts";

/** Returns the clip, or a message that says why it is not available. */
export type GetClip = (request: ClipRequest) => Promise<Clip | string>;

/** What must be extracted for these clips. */
export function footageOf(requests: ClipRequest[]): ClipRequest[] {
  return requests.filter(({ drawn }) => !drawn).map(wholeOf);
}

/** `extracted` need only know the clips of `footageOf`. */
export function contextClips(extracted: GetClip, videos: PlanInput["videos"], blobs: Blobs, team: string): GetClip {
  const drawings = new Map<string, Promise<Clip>>();

  async function draw(request: ClipRequest): Promise<Clip> {
    const hashes: string[] = [];
    const pictures = request.drawn === "template" ? 1 : request.frames;
    for (const index of range(pictures)) {
      const jpeg = await drawFrame(request, index);
      const hash = sha256(jpeg);
      if (!(await hasFrame(blobs, team, hash))) await blobs.put(frameKey(team, hash), jpeg);
      hashes.push(hash);
    }
    const frameAt = (index: number): Frame => ({ hash: at(hashes, index % pictures), index, time: index });
    return { video: request.video, frames: range(request.frames).map(frameAt) };
  }

  function drawOnce(request: ClipRequest): Promise<Clip> {
    const key = digestOf(request);
    const drawing = drawings.get(key) ?? draw(request);
    drawings.set(key, drawing);
    return drawing;
  }

  return async (request) => {
    const { segment, frames, drawn, order, start = 0 } = request;
    const whole = await (drawn ? drawOnce : extracted)(wholeOf(request));
    if (typeof whole === "string") return whole;
    // Drawn frames are a second apart.
    const end = start + (secondsOf(request, videos) ?? whole.frames.length);
    if (!segment) return { ...whole, start, end, ...(order && { frames: reordered(whole.frames, order) }) };
    const [first, next] = [segment.index * frames, (segment.index + 1) * frames];
    const span = { start: at(whole.frames, first).time, end: whole.frames[next]?.time ?? end };
    return { ...whole, ...span, frames: whole.frames.slice(first, next) };
  };
}

/** Each place keeps its time, or the times would give the true order away. */
function reordered(frames: Frame[], order: FrameOrder): Frame[] {
  const shown = indicesIn(order, frames.length).map((index) => at(frames, index));
  const times = shown.map(({ time }) => time).sort((a, b) => a - b);
  return shown.map((frame, place) => ({ ...frame, time: at(times, place) }));
}

/** Sampling each segment separately would put two neighbouring frames at every boundary between segments. */
function wholeOf({ segment, order: _order, ...request }: ClipRequest): ClipRequest {
  return { ...request, frames: request.frames * (segment?.of ?? 1) };
}
