import type { FileChunk } from "../../protos/types.ts";

/** Well under the 4 MB that gRPC clients accept by default. */
const CHUNK_BYTES = 1024 * 1024;

export function* fileChunks(contentType: string, content: Uint8Array): Iterable<FileChunk> {
  for (let start = 0; start === 0 || start < content.length; start += CHUNK_BYTES) {
    yield { contentType, data: content.subarray(start, start + CHUNK_BYTES) };
  }
}
