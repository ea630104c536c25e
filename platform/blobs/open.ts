import { mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { FramegaugeError, messageOf } from "../../core/base/errors.ts";
import { syncPath } from "../base/durable.ts";
import type { Blobs } from "./blobs.ts";
import { folderBlobs } from "./folder-blobs.ts";

export interface BlobsOptions {
  /** A folder, or s3://bucket/prefix. */
  location: string;
  /** The URL of an S3 server other than AWS. */
  s3Endpoint?: string;
  s3PathStyle?: boolean;
  /** A new folder is closed to other users. One that the user names may be meant for sharing. */
  isPrivate?: boolean;
}

/** Does not contact the bucket yet, so that a process can start during an outage and report it through readiness. */
export async function openBlobs({ location, s3Endpoint, s3PathStyle, isPrivate }: BlobsOptions): Promise<Blobs> {
  const [, bucket, prefix = ""] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/i.exec(location) ?? [];
  if (bucket) {
    if (s3Endpoint && !/^https?:$/.test(URL.parse(s3Endpoint)?.protocol ?? "")) {
      throw unusable(location, "the S3 endpoint must be a URL that starts with http:// or https://.");
    }
    const { s3Blobs } = await import("./s3-blobs.ts");
    return s3Blobs({ bucket, prefix, endpoint: s3Endpoint || undefined, pathStyle: s3PathStyle });
  }
  // If treated as a folder, a mistyped URL would give each replica a separate store.
  if (/^(s3:|\w{2,}:\/)/i.test(location)) throw unusable(location, "give a folder or s3://bucket/prefix.");
  if (s3Endpoint) throw unusable(location, "an S3 endpoint is set, so give s3://bucket/prefix.");
  const firstMade = await mkdir(location, { recursive: true, mode: isPrivate ? 0o700 : 0o777 }).catch((error) => {
    throw unusable(location, messageOf(error));
  });
  if (firstMade) await syncPath(dirname(firstMade));
  return folderBlobs(resolve(location));
}

function unusable(location: string, why: string): FramegaugeError {
  return new FramegaugeError("invalid", "BLOBS_INVALID", `Cannot keep blobs at "${location}": ${why}`);
}
