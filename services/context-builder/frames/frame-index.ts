import * as z from "zod";
import { sha256 } from "../../../core/base/digest.ts";
import { type Blobs, frameKey } from "../../../platform/blobs/blobs.ts";
import { hasFrame } from "../../../platform/blobs/checked.ts";
import { type Size, sizeName, type Timeline } from "./source.ts";

/** What has been extracted of one video. */
export interface FrameIndex {
  timeline(): Promise<Timeline | undefined>;
  saveTimeline(timeline: Timeline): Promise<void>;
  /** The hash of a frame, if its JPEG is still stored whole. */
  frame(size: Size, index: number): Promise<string | undefined>;
  saveFrame(size: Size, index: number, jpeg: Buffer): Promise<string>;
}

const timelineSchema = z.object({ stamps: z.array(z.number()).min(1), damaged: z.boolean() });

/**
 * Each fact is a separate blob that is never updated, so processes can share the store without a lock. The recipe
 * identifies everything that affects a frame's bytes. An unreadable blob (after a power cut, say) counts as absent.
 */
export function openFrameIndex(blobs: Blobs, team: string, digest: string, recipe: string): FrameIndex {
  const root = `${team}/extracted/${digest}/${sha256(recipe).slice(0, 16)}`;
  const entryKey = (size: Size, index: number): string => `${root}/${sizeName(size)}-${index}`;
  return {
    async timeline() {
      const stored = await blobs.get(`${root}/timeline.json`);
      try {
        return stored && timelineSchema.parse(JSON.parse(stored.toString()));
      } catch {
        return undefined;
      }
    },
    saveTimeline: (timeline) => blobs.put(`${root}/timeline.json`, Buffer.from(JSON.stringify(timeline))),
    async frame(size, index) {
      const hash = (await blobs.get(entryKey(size, index)))?.toString() ?? "";
      return /^[0-9a-f]{64}$/.test(hash) && (await hasFrame(blobs, team, hash)) ? hash : undefined;
    },
    async saveFrame(size, index, jpeg) {
      const hash = sha256(jpeg);
      await blobs.put(frameKey(team, hash), jpeg);
      await blobs.put(entryKey(size, index), Buffer.from(hash));
      return hash;
    },
  };
}
