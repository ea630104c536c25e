import type { Readable } from "node:stream";
import { FramegaugeError } from "../../core/base/errors.ts";

/** Bytes by key. A write is atomic: a reader sees all of it or none, even if the writer is killed. */
export interface Blobs {
  /**
   * If the stream fails, nothing is stored and the promise rejects with the stream's error. Only a `durable` write
   * surely survives a power cut, which is not worth its cost for what can be made again.
   */
  put(key: string, content: Uint8Array | Readable, options?: { durable: boolean }): Promise<void>;
  /** Undefined when nothing is stored under the key. */
  get(key: string): Promise<Buffer | undefined>;
  has(key: string): Promise<boolean>;
  /** Like `has`, but also marks the blob as used now, so that garbage collection keeps it. */
  renew(key: string): Promise<boolean>;
  /** Every blob under a folder, unordered, including partial files left by killed writers. */
  list(folder: string): AsyncIterable<StoredBlob>;
  /** Removes a blob unless it has been used since that time. Says whether it is gone. */
  remove(key: string, unusedSince: number): Promise<boolean>;
  /** Provides the blob as a read-only local file until `use` settles. Rejects when nothing is stored under the key. */
  withFile<T>(key: string, use: (path: string) => Promise<T>): Promise<T>;
  /** Rejects, with the reason, unless the store can be used. Cheap enough for every readiness probe. */
  check(): Promise<void>;
}

export interface StoredBlob {
  key: string;
  bytes: number;
  /** In Unix milliseconds. The blob has not been written or renewed after this time. */
  usedAt: number;
}

export function isDraft(key: string): boolean {
  return key.endsWith(".partial");
}

/** A key is a path that stays inside the store, and means the same in a folder and in a bucket. */
export function checkedKey(key: string): string {
  if (key.split("/").every((part) => !/^\.{0,2}$/.test(part))) return key;
  throw new FramegaugeError("invalid", "BLOB_KEY_INVALID", `"${key}" is not a blob key: a part is empty, "." or "..".`);
}

export function blobsUnavailable(why: string): FramegaugeError {
  return new FramegaugeError("unavailable", "BLOBS_UNAVAILABLE", `The blob store cannot be used: ${why}`);
}

/** A stream may fail before the store reads it. A listener keeps that from crashing the process; the read rethrows. */
export function deferFailure(content: Uint8Array | Readable): void {
  if (!(content instanceof Uint8Array)) content.on("error", () => undefined);
}

export function missingBlob(key: string): FramegaugeError {
  return new FramegaugeError("not-found", "BLOB_NOT_FOUND", `The blob store holds nothing under "${key}".`);
}

/** Keys start with the team, so that no team can learn what another has stored. */
export function frameKey(team: string, hash: string): string {
  return `${team}/frames/${hash.slice(0, 2)}/${hash}.jpg`;
}

export function mp4Key(team: string, name: string): string {
  return `${team}/mp4/${name.slice(0, 2)}/${name}.mp4`;
}

export function uploadKey(team: string, sha256: string): string {
  return `${team}/uploads/${sha256.slice(0, 2)}/${sha256}`;
}
