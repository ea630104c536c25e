import { MAX_CAPTION_BYTES } from "../../../core/base/limits.ts";
import { restoreTexts } from "../../../core/evaluation/shared-texts.ts";
import { eventBytes } from "../../../protos/topics.ts";
import type { Answer } from "../../../protos/types.ts";
import { type Batch, clipsUsed } from "./batches.ts";

/** Captions make clips large. If a batch is too large for one event, each call is sent with only its own clips. */
export function fitCaptions(assembled: { batches: Batch[]; failed: Answer[] }): { batches: Batch[]; failed: Answer[] } {
  const failed = [...assembled.failed];
  const batches = assembled.batches.flatMap((batch): Batch[] => {
    if (eventBytes(batch) <= MAX_CAPTION_BYTES) return [batch];
    return restoreTexts(batch).calls.flatMap((call) => {
      const used = new Set(clipsUsed(call.messages));
      const clips = batch.clips.map((clip, index) => (used.has(index) ? clip : { video: "", frames: [] }));
      const single = { clips, calls: [call], texts: [] };
      if (eventBytes(single) <= MAX_CAPTION_BYTES) return [single];
      failed.push({
        id: call.id,
        failure: "its captions are over 900 kB: lower --caption-max-tokens, or send fewer frames",
      });
      return [];
    });
  });
  return { batches, failed };
}
