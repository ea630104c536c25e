import { at } from "../../core/collections.ts";
import type { EncodedFrames } from "./frame-cache.ts";
import type { Turn } from "./schedule.ts";
import type { ModelRequest } from "./servers/model-server.ts";

/** Puts the frames into a call's messages. Throws a MissingFrameError when one has gone from the store. */
export async function loadRequest({ batch, messages }: Turn, frames: EncodedFrames): Promise<ModelRequest> {
  const { evaluation, clips, generation } = batch.event;
  const framesOf = (clip: number): Promise<Buffer[]> =>
    Promise.all(at(clips, clip).frames.map(({ hash }) => frames(evaluation.team, hash)));
  const loaded = messages.map(async ({ role, parts }) => ({
    role,
    parts: await Promise.all(parts.map(({ text = "", clip }) => (clip === undefined ? text : framesOf(clip)))),
  }));
  return { messages: await Promise.all(loaded), generation };
}
