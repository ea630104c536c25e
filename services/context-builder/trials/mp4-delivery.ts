import { at, range } from "../../../core/base/collections.ts";
import { mp4FrameSeconds, paddedCount, SHORTEST_MP4_FRAME_SECONDS } from "../../../core/evaluation/frame-times.ts";
import type { Answer, Call, Clip, Part } from "../../../protos/types.ts";
import { MediaError } from "../frames/media-error.ts";
import type { Mp4Content } from "../frames/mp4-store.ts";
import type { Batch } from "./batches.ts";

type MakeMp4 = (content: Mp4Content) => Promise<string | MediaError>;

/**
 * Gives each call a single file that replaces its clips. Calls that show the same frames share the file. An evaluation
 * that began without true times must end without them, or its replies would not be comparable.
 */
export async function withMp4s(
  assembled: { batches: Batch[]; failed: Answer[] },
  make: MakeMp4,
  hasTrueTimes = true,
): Promise<{ batches: Batch[]; failed: Answer[] }> {
  const failed = [...assembled.failed];
  const files = new Map<string, ReturnType<MakeMp4>>();

  async function withMp4(call: Call, clips: Clip[]): Promise<Call | MediaError> {
    const parts = call.messages.flatMap((message): Part[] => [...message.parts, {}]);
    const runs = parts.filter(({ clip }, index) => clip !== undefined && parts[index - 1]?.clip === undefined);
    if (runs.length === 0) return call;
    if (runs.length > 1) return new MediaError("text stands between its clips, which one MP4 cannot show");
    const shown = parts.flatMap(({ clip, probe }) => (clip === undefined ? [] : { ...at(clips, clip), probe }));
    const hashes = shown.flatMap(({ frames }) =>
      range(hasTrueTimes ? paddedCount(frames.length) : frames.length).map(
        (index) => at(frames, Math.min(index, frames.length - 1)).hash,
      ),
    );
    const asked = shown.find(({ probe }) => probe) ?? at(shown, 0);
    const frameSeconds = hasTrueTimes ? mp4FrameSeconds(asked) : SHORTEST_MP4_FRAME_SECONDS;
    const key = [frameSeconds, ...hashes].join();
    const file = files.get(key) ?? make({ hashes, frameSeconds });
    files.set(key, file);
    const mp4 = await file;
    return mp4 instanceof MediaError ? mp4 : { ...call, mp4, mp4Frames: hashes.length, mp4FrameSeconds: frameSeconds };
  }

  const batches: Batch[] = [];
  for (const { clips, calls, texts } of assembled.batches) {
    const made = await Promise.all(calls.map((call) => withMp4(call, clips)));
    const kept = made.flatMap((call, index) => {
      if (!(call instanceof MediaError)) return [call];
      failed.push({ id: at(calls, index).id, failure: call.message });
      return [];
    });
    if (kept.length > 0) batches.push({ clips, calls: kept, texts });
  }
  return { batches, failed };
}
