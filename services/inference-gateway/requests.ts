import { isDeepStrictEqual } from "node:util";
import { at } from "../../core/collections.ts";
import { sum } from "../../core/statistics/summary.ts";
import { frameKey, mp4Key } from "../../platform/blobs/blobs.ts";
import type { Part } from "../../protos/types.ts";
import type { EncodedFrames } from "./frame-cache.ts";
import type { Turn } from "./schedule.ts";
import type { LoadedPart, ModelRequest } from "./servers/model-server.ts";

/** Puts the frames into a call's messages. Throws a MissingFrameError when one has gone from the store. */
export async function loadRequest({ batch, messages, mp4 }: Turn, encoded: EncodedFrames): Promise<ModelRequest> {
  const { evaluation, clips, generation } = batch.event;
  const { team } = evaluation;

  async function load({ text = "", clip }: Part, index: number, parts: Part[]): Promise<LoadedPart[]> {
    if (clip === undefined) return [text];
    if (!mp4) return [await Promise.all(at(clips, clip).frames.map(({ hash }) => encoded(frameKey(team, hash))))];
    // The clips stand together, and the file takes the place of the first.
    if (parts[index - 1]?.clip !== undefined) return [];
    const frames = sum(parts.map((part) => (part.clip === undefined ? 0 : at(clips, part.clip).frames.length)));
    return [{ mp4: await encoded(mp4Key(team, mp4)), frames }];
  }

  const loaded = messages.map(async ({ role, parts }) => ({
    role,
    parts: (await Promise.all(parts.map(load))).flat(),
  }));
  const sizes = messages.flatMap(({ parts }) =>
    parts.flatMap(({ clip }) => (clip === undefined ? [] : [at(clips, clip).size])),
  );
  const frameSize = sizes.every((size) => isDeepStrictEqual(size, sizes[0])) ? sizes[0] : undefined;
  return { messages: await Promise.all(loaded), generation, frameSize };
}
