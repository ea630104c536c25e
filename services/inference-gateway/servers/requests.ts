import { isDeepStrictEqual } from "node:util";
import { at } from "../../../core/base/collections.ts";
import {
  clockTimes,
  lengthOf,
  SHORTEST_MP4_FRAME_SECONDS,
  timestampText,
} from "../../../core/evaluation/frame-times.ts";
import { sum } from "../../../core/statistics/summary.ts";
import type { Call, CallsRequested, Clip, Cue, Part } from "../../../protos/types.ts";
import type { PreflightResult } from "../tables.ts";
import type { EncodedFrames } from "./frame-cache.ts";
import type { LoadedPart, ModelRequest } from "./model-server.ts";
import { profileOf } from "./profiles.ts";

/** Puts the frames into a call's messages. Throws a MissingFrameError when one has gone from the store. */
export async function loadRequest(
  batch: CallsRequested,
  call: Call,
  preflightResult: PreflightResult,
  encoded: EncodedFrames,
): Promise<ModelRequest> {
  const { evaluation, clips, generation } = batch;
  const { team } = evaluation;
  const shown = clipsShown(batch, call);
  const times = sentTimes(batch, call, preflightResult);
  let clipsLoaded = 0;

  async function load({ text = "", clip, subtitles }: Part, index: number, parts: Part[]): Promise<LoadedPart[]> {
    if (clip === undefined) return [text];
    const own = times?.[clipsLoaded++];
    if (!call.mp4) {
      const frames = await Promise.all(at(clips, clip).frames.map(({ hash }) => encoded("frame", team, hash)));
      const stamped = own && generation.timestamps ? withTimestamps(frames, own) : undefined;
      return subtitles ? withSubtitles(frames, at(clips, clip), subtitles.cues, stamped) : (stamped ?? [frames]);
    }
    // The clips are adjacent, and the file replaces the first clip.
    if (parts[index - 1]?.clip !== undefined) return [];
    const frames = call.mp4Frames ?? sum(shown.map((one) => one.frames.length));
    const frameSeconds = call.mp4FrameSeconds ?? SHORTEST_MP4_FRAME_SECONDS;
    return [{ mp4: await encoded("mp4", team, call.mp4), frames, frameSeconds }];
  }

  const loaded = call.messages.map(async ({ role, parts }) => ({
    role,
    parts: (await Promise.all(parts.map(load))).flat(),
  }));
  const [first] = shown;
  const frameSize = shown.every(({ size }) => isDeepStrictEqual(size, first?.size)) ? first?.size : undefined;
  const clock = first && times && { times: at(times, 0), seconds: lengthOf(first) };
  const mediaOptions = first && preflightResult.sendsMediaOptions ? { clock } : undefined;
  return { messages: await Promise.all(loaded), generation, frameSize, mediaOptions, frameTimes: times?.flat() };
}

/** Each clip's frame times, if the request sends them beside the frames. An MP4 holds its own times. */
export function sentTimes(
  batch: CallsRequested,
  call: Call,
  { summary, server }: PreflightResult,
): number[][] | undefined {
  const { timestamps, delivery } = batch.generation;
  const areSent =
    timestamps ||
    profileOf(server.profile).takesFrameTimes ||
    (delivery === "frame-lists" && summary?.frameTimes === "exact");
  const shown = areSent ? clipsShown(batch, call) : [];
  return shown.length > 0 ? clockTimes(shown) : undefined;
}

export function withTimestamps(frames: Buffer[], times: number[]): LoadedPart[] {
  return frames.flatMap((frame, index) => [timestampText(at(times, index)), [frame]]);
}

/** `stamped` has each frame after its timestamp. */
function withSubtitles(images: Buffer[], { frames }: Clip, cues: Cue[], stamped?: LoadedPart[]): LoadedPart[] {
  const after = (index: number): string[] =>
    cues.filter((cue) => frames.findLastIndex(({ time }) => time <= cue.time) === index).map(({ text }) => text);
  const shown = images.map((image, index) => stamped?.slice(2 * index, 2 * index + 2) ?? [[image]]);
  return [...after(-1), ...shown.flatMap((parts, index) => [...parts, ...after(index)])];
}

function clipsShown({ clips }: CallsRequested, { messages }: Call): Clip[] {
  return messages.flatMap(({ parts }) => parts.flatMap(({ clip }) => (clip === undefined ? [] : [at(clips, clip)])));
}
