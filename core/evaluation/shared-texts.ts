// A batch's calls repeat the same long passages, so an event carries each passage only once.

import type { Call, Part } from "../../protos/types.ts";
import { at } from "../base/collections.ts";
import { MAX_PASSAGE_BYTES } from "../base/limits.ts";

const SHORTEST_SHARED = 500;

/** Moves the long texts that recur into a list, as far as there is room. */
export function shareTexts(calls: Call[]): { calls: Call[]; texts: string[] } {
  const seen = new Set<string>();
  const places = new Map<string, number>();
  let room = MAX_PASSAGE_BYTES;
  for (const { text = "" } of calls.flatMap(({ messages }) => messages.flatMap(({ parts }) => parts))) {
    if (text.length < SHORTEST_SHARED || places.has(text)) continue;
    if (seen.has(text) && Buffer.byteLength(text) <= room) {
      places.set(text, places.size);
      room -= Buffer.byteLength(text);
    }
    seen.add(text);
  }
  const refer = (part: Part): Part => {
    const sharedText = places.get(part.text ?? "");
    return sharedText === undefined ? part : { sharedText };
  };
  return { calls: places.size === 0 ? calls : mapParts(calls, refer), texts: [...places.keys()] };
}

export function restoreTexts<Batch extends { calls: Call[]; texts: string[] }>(batch: Batch): Batch {
  if (batch.texts.length === 0) return batch;
  const restore = (part: Part): Part =>
    part.sharedText === undefined ? part : { text: at(batch.texts, part.sharedText) };
  return { ...batch, calls: mapParts(batch.calls, restore), texts: [] };
}

function mapParts(calls: Call[], change: (part: Part) => Part): Call[] {
  return calls.map((call) => ({
    ...call,
    messages: call.messages.map(({ role, parts }) => ({ role, parts: parts.map(change) })),
  }));
}
