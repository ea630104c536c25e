import { statfsSync } from "node:fs";
import { FramegaugeError } from "../../core/base/errors.ts";

/** PGlite cannot survive a failed write to its log, which grows by 16 MiB at a time. */
export const DATABASE_RESERVE_BYTES = 32 * 2 ** 20;
/** Blob writes stop first, so that a database on the same disk can still report the problem and delete data. */
export const BLOBS_RESERVE_BYTES = 2 * DATABASE_RESERVE_BYTES;

export const POSTGRES_DISK_FULL = "53100";

/** True when the disk, or the user's quota on it, is full. */
export function isDiskFull(error: unknown): boolean {
  const { code = "" } = (error ?? {}) as NodeJS.ErrnoException;
  return ["ENOSPC", "EDQUOT", POSTGRES_DISK_FULL].includes(code);
}

/** Counts as an outage, since the same work succeeds once there is free space. */
export function diskFull(what: string): FramegaugeError {
  return new FramegaugeError("unavailable", "DISK_FULL", `The disk that holds ${what} is full. Free some space on it.`);
}

/** Some network file systems give no size. They count as having room. */
export function lacksRoom(folder: string, bytes: number): boolean {
  try {
    const { blocks, bavail, bsize } = statfsSync(folder);
    return blocks > 0 && bavail * bsize < bytes;
  } catch {
    return false;
  }
}
