// Files that a team has sent, stored under their SHA-256.

import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { Readable } from "node:stream";
import pLimit from "p-limit";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { DIGESTS_PER_QUESTION, isSha256 } from "../../../core/base/uploads.ts";
import { digestOfFile } from "../../../platform/base/file-digest.ts";
import { type Blobs, uploadKey } from "../../../platform/blobs/blobs.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Digests, Upload, UploadChunk } from "../../../protos/types.ts";
import type { BuilderStore } from "../tables.ts";
import { allowanceFor, type UploadLimits } from "./upload-quota.ts";

const LOOKUPS_AT_ONCE = 32;

/** The bytes were right, and are stored already. */
class AlreadyStored extends Error {}

/** The check runs inside the stream, so a write that fails it is never completed. */
export async function storeUpload(
  { store, blobs, limits }: { store: BuilderStore; blobs: Blobs; limits: UploadLimits },
  team: string,
  chunks: AsyncIterable<UploadChunk>,
): Promise<Upload> {
  const iterator = chunks[Symbol.asyncIterator]();
  const first = await iterator.next();
  const sha256 = checkDigest(first.done ? "" : first.value.sha256);
  const key = uploadKey(team, sha256);
  const allowance = await allowanceFor(store, limits, { team, sha256 });
  allowance.check(first.value.bytes ?? 0);
  let bytes = 0;

  async function* verified(): AsyncIterable<Uint8Array> {
    const hash = createHash("sha256");
    for (let next = first; !next.done; next = await iterator.next()) {
      hash.update(next.value.data);
      bytes += next.value.data.length;
      allowance.check(bytes);
      yield next.value.data;
    }
    const found = hash.digest("hex");
    if (found !== sha256) {
      const message = `The ${bytes} bytes that arrived have the SHA-256 ${found}, not ${sha256}. Nothing was stored.`;
      throw new FramegaugeError("invalid", "UPLOAD_CORRUPT", message);
    }
    await allowance.charge(bytes);
    // Replacing a file that is being decoded would look like a change of the video.
    if ((await blobs.renew(key)) && (await isIntact(blobs, team, sha256))) throw new AlreadyStored();
  }

  await blobs.put(key, Readable.from(verified(), { objectMode: false }), { durable: true }).catch((error: unknown) => {
    if (!(error instanceof AlreadyStored)) throw error;
  });
  return { sha256, bytes };
}

export async function findMissingUploads(blobs: Blobs, digests: string[], { team, signal }: Caller): Promise<Digests> {
  if (digests.length > DIGESTS_PER_QUESTION) {
    throw new FramegaugeError("invalid", "REQUEST_INVALID", `Ask about at most ${DIGESTS_PER_QUESTION} digests.`);
  }
  const missing = await pLimit(LOOKUPS_AT_ONCE).map(new Set(digests.map(checkDigest)), async (sha256) => {
    signal.throwIfAborted();
    return (await hasUpload(blobs, team, sha256)) ? [] : [sha256];
  });
  return { sha256: missing.flat() };
}

export function hasUpload(blobs: Blobs, team: string, sha256: string): Promise<boolean> {
  return blobs.renew(uploadKey(team, checkDigest(sha256)));
}

/** Undefined if the upload is over the limit: a caller could name any video as a file to be read into memory. */
export function readUpload(blobs: Blobs, team: string, sha256: string, limit: number): Promise<Buffer | undefined> {
  return blobs.withFile(uploadKey(team, sha256), async (path) =>
    (await stat(path)).size > limit ? undefined : readFile(path),
  );
}

/** A damaged upload is removed, so that it counts as missing and a client sends it again. */
export async function isIntact(blobs: Blobs, team: string, sha256: string): Promise<boolean> {
  const key = uploadKey(team, sha256);
  if ((await blobs.withFile(key, digestOfFile)) === sha256) return true;
  await blobs.remove(key, Number.POSITIVE_INFINITY);
  return false;
}

export const UPLOAD_DAMAGED = "Its upload has been damaged on the server. Send it again.";

/** A digest becomes part of a blob's key. */
function checkDigest(sha256: string): string {
  if (isSha256(sha256)) return sha256;
  throw new FramegaugeError("invalid", "DIGEST_INVALID", "A SHA-256 is 64 lower-case hexadecimal digits.");
}
