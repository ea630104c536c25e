import { at } from "../../core/collections.ts";
import type { Answer, Call, Clip, Part } from "../../protos/types.ts";
import type { Batch } from "./batches.ts";
import { MediaError } from "./media/media-error.ts";

type MakeMp4 = (hashes: string[]) => Promise<string | MediaError>;

/** Gives each call the one file that stands for its clips. Calls that show the same frames share it. */
export async function withMp4s(
  assembled: { batches: Batch[]; failed: Answer[] },
  make: MakeMp4,
): Promise<{ batches: Batch[]; failed: Answer[] }> {
  const failed = [...assembled.failed];
  const files = new Map<string, ReturnType<MakeMp4>>();

  async function mp4Of({ messages }: Call, clips: Clip[]): Promise<string | MediaError | undefined> {
    const parts = messages.flatMap((message): Part[] => [...message.parts, {}]);
    const runs = parts.filter(({ clip }, index) => clip !== undefined && parts[index - 1]?.clip === undefined);
    if (runs.length === 0) return undefined;
    if (runs.length > 1) return new MediaError("text stands between its clips, which one MP4 cannot show");
    const hashes = parts.flatMap(({ clip }) =>
      clip === undefined ? [] : at(clips, clip).frames.map(({ hash }) => hash),
    );
    const file = files.get(hashes.join()) ?? make(hashes);
    files.set(hashes.join(), file);
    return file;
  }

  const batches: Batch[] = [];
  for (const { clips, calls, texts } of assembled.batches) {
    const made = await Promise.all(calls.map((call) => mp4Of(call, clips)));
    const kept = calls.flatMap((call, index) => {
      const mp4 = made[index];
      if (!(mp4 instanceof MediaError)) return [{ ...call, mp4 }];
      failed.push({ id: call.id, failure: mp4.message });
      return [];
    });
    if (kept.length > 0) batches.push({ clips, calls: kept, texts });
  }
  return { batches, failed };
}
