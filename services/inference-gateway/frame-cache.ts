import { LRUCache } from "lru-cache";
import { type Blobs, frameKey } from "../../platform/blobs/blobs.ts";

const CACHE_BYTES = 256 * 1024 * 1024;

export class MissingFrameError extends Error {}

/** A frame's JPEG in base64, ready to be written into a request. */
export type EncodedFrames = (team: string, hash: string) => Buffer | Promise<Buffer>;

/** Encoding a request's frames afresh costs some twenty times what sending them does. */
export function cacheEncodedFrames(blobs: Blobs): EncodedFrames {
  const cache = new LRUCache<string, Buffer>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (encoded) => encoded.length || 1,
    // A frame that is evicted while it loads is still wanted by the request that asked for it.
    ignoreFetchAbort: true,
    async fetchMethod(key) {
      const jpeg = await blobs.get(key);
      if (!jpeg) throw new MissingFrameError("a frame has gone from the frame store; a retry extracts it again");
      return Buffer.from(jpeg.toString("base64"), "latin1");
    },
  });
  return (team, hash) => {
    const key = frameKey(team, hash);
    return cache.get(key) ?? cache.forceFetch(key);
  };
}
