// Uploads the files that a server lacks, each identified by its SHA-256.

import { createReadStream } from "node:fs";
import pLimit from "p-limit";
import type { Api } from "../../client/methods.ts";
import { paginate } from "../../core/base/collections.ts";
import { sha256 } from "../../core/base/digest.ts";
import { FramegaugeError } from "../../core/base/errors.ts";
import { retry, retryRateLimits } from "../../core/base/retry.ts";
import { DIGESTS_PER_QUESTION } from "../../core/base/uploads.ts";
import { counted } from "../../core/base/wording.ts";
import { isOutage, OUTAGE_RETRY } from "../../platform/base/outages.ts";
import type { UploadChunk } from "../../protos/types.ts";
import { say, sayWaiting } from "../terminal/messages.ts";
import { TransferProgress } from "../terminal/transfer-progress.ts";
import { READ_BYTES } from "./file-digests.ts";

const FILES_AT_ONCE = 4;
const ATTEMPTS = 6;

export interface LocalFile {
  path: string;
  bytes: number;
}

/** Something to send. Without `content` it is read from its path. */
export interface Upload extends LocalFile {
  content?: Uint8Array;
}

export function pack(uploads: Map<string, Upload>, path: string, content: Uint8Array): string {
  const digest = sha256(content);
  uploads.set(digest, { path, bytes: content.length, content });
  return digest;
}

export async function sendMissing(api: Api, uploads: Map<string, Upload>, signal: AbortSignal): Promise<void> {
  const lacked = new Set<string>();
  for (const page of paginate(uploads.keys(), DIGESTS_PER_QUESTION)) {
    for (const digest of (await api.findMissingUploads({ sha256: page })).sha256) lacked.add(digest);
  }
  const missing = [...uploads].filter(([digest]) => lacked.has(digest));
  if (missing.length === 0) return;
  say(`Uploading ${counted(missing.length, "file")}; the server has the other ${uploads.size - missing.length}.`);
  const progress = new TransferProgress(process.stderr, "Uploading", sizeOf(missing.map(([, upload]) => upload)));
  await eachAtOnce(missing, ([digest, upload]) => send(api, digest, upload, progress, signal)).finally(() =>
    progress.end(),
  );
}

async function send(
  api: Api,
  digest: string,
  { path, bytes, content }: Upload,
  progress: TransferProgress,
  signal: AbortSignal,
): Promise<void> {
  let sent = 0;
  async function* chunks(): AsyncIterable<UploadChunk> {
    progress.advance(-sent);
    sent = 0;
    yield { sha256: digest, bytes, data: new Uint8Array() };
    for await (const data of content ? [content] : createReadStream(path, { highWaterMark: READ_BYTES })) {
      sent += data.length;
      progress.advance(data.length);
      yield { sha256: digest, data };
    }
  }
  const upload = (): Promise<unknown> =>
    retryRateLimits(() => api.uploadFile(chunks()), { signal, onWait: sayWaiting });
  await retry(upload, { ...OUTAGE_RETRY, attempts: ATTEMPTS, signal, shouldRetry: isOutage }).catch(
    (error: unknown) => {
      if (error instanceof FramegaugeError && error.code === "too-large") {
        throw new FramegaugeError(error.code, error.reason, `Cannot upload ${path}. ${error.message}`);
      }
      if (!(error instanceof FramegaugeError) || error.reason !== "UPLOAD_CORRUPT") throw error;
      throw new FramegaugeError("invalid", error.reason, `${path} changed while it was sent. ${error.message}`);
    },
  );
}

/** Starts nothing more after a failure. */
export async function eachAtOnce<T>(values: T[], work: (value: T) => Promise<void>): Promise<void> {
  const limit = pLimit(FILES_AT_ONCE);
  await limit.map(values, work).finally(() => limit.clearQueue());
}

export function sizeOf(files: LocalFile[]): number {
  return files.reduce((sum, { bytes }) => sum + bytes, 0);
}
