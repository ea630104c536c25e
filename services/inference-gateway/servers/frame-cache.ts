import { LRUCache } from "lru-cache";
import type { Blobs } from "../../../platform/blobs/blobs.ts";
import { readFrame, readMp4 } from "../../../platform/blobs/checked.ts";

const CACHE_BYTES = 256 * 1024 * 1024;

export class MissingFrameError extends Error {}

/** A frame's JPEG by its hash, or a trial's MP4 by its name, in base64 and ready to be written into a request. */
export type EncodedFrames = (kind: "frame" | "mp4", team: string, name: string) => Buffer | Promise<Buffer>;

/** Encoding a request's frames afresh costs some twenty times what sending them does. */
export function cacheEncodedFrames(blobs: Blobs): EncodedFrames {
  const cache = new LRUCache<string, Buffer, () => Promise<Buffer | undefined>>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (encoded) => encoded.length || 1,
    // A frame that is evicted while it loads is still wanted by the request that asked for it.
    ignoreFetchAbort: true,
    async fetchMethod(_key, _stale, { context: read }) {
      const content = await read();
      if (!content) throw new MissingFrameError("a stored frame is missing or damaged; a retry extracts it again");
      return Buffer.from(content.toString("base64"), "latin1");
    },
  });
  return (kind, team, name) => {
    const key = `${team} ${name}`;
    return (
      cache.get(key) ??
      cache.forceFetch(key, { context: () => (kind === "mp4" ? readMp4 : readFrame)(blobs, team, name) })
    );
  };
}
