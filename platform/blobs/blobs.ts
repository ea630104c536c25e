import type { Readable } from "node:stream";
import { FramegaugeError } from "../../core/errors.ts";

/** Bytes by key. A write is atomic: a reader sees all of it or none, even if the writer is killed. */
export interface Blobs {
  put(key: string, content: Uint8Array | Readable): Promise<void>;
  /** Undefined when nothing is stored under the key. */
  get(key: string): Promise<Buffer | undefined>;
  has(key: string): Promise<boolean>;
  /** Lends the blob as a local file, to be read only, until `use` settles. Rejects when nothing is stored under the key. */
  withFile<T>(key: string, use: (path: string) => Promise<T>): Promise<T>;
}

export function missingBlob(key: string): FramegaugeError {
  return new FramegaugeError("not-found", "BLOB_NOT_FOUND", `The blob store holds nothing under "${key}".`);
}

/** Keys start with the team, so that no team can learn what another has stored. */
export function frameKey(team: string, hash: string): string {
  return `${team}/frames/${hash.slice(0, 2)}/${hash}.jpg`;
}
