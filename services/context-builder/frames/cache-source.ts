// The source `cache`: a frame is first a JPEG of the video's own size, and is scaled from that.

import pLimit from "p-limit";
import { at } from "../../../core/base/collections.ts";
import type { ClipRequest } from "../../../core/evaluation/plan.ts";
import type { Blobs } from "../../../platform/blobs/blobs.ts";
import { readFrame } from "../../../platform/blobs/checked.ts";
import type { Frame } from "../../../protos/types.ts";
import { decodeRecipe } from "./decode.ts";
import { frameFolderRecipe, toJpeg } from "./frame-folder.ts";
import { openFrameIndex } from "./frame-index.ts";
import type { FrameStore } from "./frame-store.ts";
import type { VideoFacts } from "./inspect.ts";
import { MediaError } from "./media-error.ts";
import { type Size, sizeName } from "./source.ts";

const FRAMES_AT_ONCE = 8;

export function withCacheSource(store: FrameStore, blobs: Blobs): FrameStore {
  return {
    async clips(team, video, requests, signal) {
      const extracted = requests.map((request) => toExtract(request, video));
      const clips = await store.clips(team, video, extracted, signal);
      // One after another, since budgets share frames.
      for (const [number, request] of requests.entries()) {
        signal.throwIfAborted();
        const clip = at(clips, number);
        if (clip instanceof MediaError || extracted[number] === request) continue;
        const frames = await scaleStored(blobs, team, video, clip.frames, request);
        clips[number] = frames instanceof MediaError ? frames : { ...clip, frames };
      }
      return clips;
    },
  };
}

/** What must be extracted for a request. A folder of pictures already holds its frames at full size. */
function toExtract(request: ClipRequest, { kind, width, height }: VideoFacts): ClipRequest {
  const isScaledLater = request.sampling?.source === "cache" && kind === "file";
  return isScaledLater && sizeName(request) !== sizeName({ width, height }) ? { ...request, width, height } : request;
}

/** Stores the frames at another size, unless they are already stored. */
async function scaleStored(
  blobs: Blobs,
  team: string,
  video: VideoFacts,
  frames: Frame[],
  size: Size,
): Promise<Frame[] | MediaError> {
  const index = openFrameIndex(blobs, team, video.digest, `${await decodeRecipe(video)}\n${await frameFolderRecipe()}`);
  const scale = async ({ hash, index: number }: Frame): Promise<string | undefined> => {
    const whole = await readFrame(blobs, team, hash);
    return whole && index.saveFrame(size, number, await toJpeg(`${number}`, whole, size));
  };
  const scaled = await pLimit(FRAMES_AT_ONCE).map(frames, async (frame) => {
    const hash = (await index.frame(size, frame.index)) ?? (await scale(frame));
    return hash === undefined ? undefined : { ...frame, hash };
  });
  return scaled.every((frame) => frame !== undefined)
    ? scaled
    : new MediaError("A frame has gone from the frame store; a retry extracts it again.");
}
