import { LRUCache } from "lru-cache";
import type { Blobs } from "../../../platform/blobs/blobs.ts";

const CACHE_BYTES = 256 * 1024 * 1024;

export class MissingFrameError extends Error {}

/** By its blob's key, a frame's JPEG or a trial's MP4 in base64, ready to be written into a request. */
export type EncodedFrames = (key: string) => Buffer | Promise<Buffer>;

/** Encoding a request's frames afresh costs some twenty times what sending them does. */
export function cacheEncodedFrames(blobs: Blobs): EncodedFrames {
  const cache = new LRUCache<string, Buffer>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (encoded) => encoded.length || 1,
    // A frame that is evicted while it loads is still wanted by the request that asked for it.
    ignoreFetchAbort: true,
    async fetchMethod(key) {
      const content = await blobs.get(key);
      if (!content) throw new MissingFrameError("a frame has gone from the frame store; a retry extracts it again");
      return Buffer.from(content.toString("base64"), "latin1");
    },
  });
  return (key) => cache.get(key) ?? cache.forceFetch(key);
}
