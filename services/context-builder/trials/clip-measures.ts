// The motion and intensity of an evaluation's clips. They are kept beside the frames, so each clip is measured once.

import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { at } from "../../../core/base/collections.ts";
import { digestOf } from "../../../core/base/digest.ts";
import { parseTrialId } from "../../../core/evaluation/plan.ts";
import { sampleIndices } from "../../../core/evaluation/sampling.ts";
import {
  FRAMES_MEASURED,
  GREY_SIDE,
  VIDEO_FEATURES,
  videoFeatures,
} from "../../../core/studies/audit/video-features.ts";
import type { Blobs } from "../../../platform/blobs/blobs.ts";
import { readFrame } from "../../../platform/blobs/checked.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import { decode } from "../../../protos/codec.ts";
import type { ClipMeasure, ClipMeasures, Frame, MeasureClipsRequest } from "../../../protos/types.ts";
import type { BuilderStore } from "../tables.ts";
import { clipsUsed } from "./batches.ts";

const BATCHES_PER_PAGE = 100;

/** Picks evenly spaced frames. */
export function atMost(frames: Frame[], count: number): string[] {
  return sampleIndices(frames.length, Math.min(count, frames.length)).map((index) => at(frames, index).hash);
}

/** A clip whose frames are no longer stored is left out. */
export async function measureClips(
  store: BuilderStore,
  blobs: Blobs,
  request: MeasureClipsRequest,
  { team, signal }: Caller,
): Promise<ClipMeasures> {
  const clips = new Map<string, { hashes: string[]; itemKeys: string[] }>();
  for (const [itemKey, hashes] of await framesByItem(store, team, request)) {
    const name = digestOf([VIDEO_FEATURES, GREY_SIDE, hashes]);
    clips.set(name, { hashes, itemKeys: [...(clips.get(name)?.itemKeys ?? []), itemKey] });
  }
  const measured = await pLimit(availableParallelism()).map(clips, async ([name, clip]): Promise<ClipMeasure[]> => {
    signal.throwIfAborted();
    const key = `${team}/measures/${name.slice(0, 2)}/${name}.json`;
    const stored = await blobs.get(key);
    const features = stored ? (JSON.parse(stored.toString()) as number[]) : await measure(blobs, team, clip.hashes);
    if (features && !stored) await blobs.put(key, Buffer.from(JSON.stringify(features)));
    return features ? [{ itemKeys: clip.itemKeys, features }] : [];
  });
  return { clips: measured.flat() };
}

async function framesByItem(
  { db }: BuilderStore,
  team: string,
  { id: evaluation, condition }: MeasureClipsRequest,
): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  for (let offset = 0; ; offset += BATCHES_PER_PAGE) {
    const page = await db
      .selectFrom("batches")
      .select("payload")
      .where((row) => row.and({ team, evaluation }))
      .orderBy("revision")
      .orderBy("number")
      .limit(BATCHES_PER_PAGE)
      .offset(offset)
      .execute();
    for (const { calls, clips } of page.map(({ payload }) => decode("CallsRequested", payload))) {
      for (const { id, messages } of calls) {
        const trial = parseTrialId(id);
        if (trial.condition !== condition) continue;
        const frames = clipsUsed(messages).flatMap((index) => at(clips, index).frames);
        if (frames.length > 0) found.set(trial.itemKey, atMost(frames, FRAMES_MEASURED));
      }
    }
    if (page.length < BATCHES_PER_PAGE) return found;
  }
}

async function measure(blobs: Blobs, team: string, hashes: string[]): Promise<number[] | undefined> {
  const { default: sharp } = await import("sharp");
  const greys: Uint8Array[] = [];
  for (const hash of hashes) {
    const jpeg = await readFrame(blobs, team, hash);
    if (!jpeg) return undefined;
    greys.push(await sharp(jpeg).resize(GREY_SIDE, GREY_SIDE, { fit: "fill" }).greyscale().raw().toBuffer());
  }
  return videoFeatures(greys);
}
