import { status } from "@grpc/grpc-js";
import { type ErrorCode, FramegaugeError } from "../../core/base/errors.ts";
import { diskFull, isDiskFull } from "../base/disk-full.ts";
import { isOutage } from "../base/outages.ts";
import type { Log } from "../observability/log.ts";

export const GRPC_STATUSES: Record<ErrorCode, status> = {
  invalid: status.INVALID_ARGUMENT,
  unauthenticated: status.UNAUTHENTICATED,
  forbidden: status.PERMISSION_DENIED,
  "not-found": status.NOT_FOUND,
  conflict: status.ALREADY_EXISTS,
  precondition: status.FAILED_PRECONDITION,
  "too-large": status.RESOURCE_EXHAUSTED,
  "too-many": status.RESOURCE_EXHAUSTED,
  internal: status.INTERNAL,
  unavailable: status.UNAVAILABLE,
};

export function errorCodeOfGrpc(number: status): ErrorCode | undefined {
  return (Object.keys(GRPC_STATUSES) as ErrorCode[]).find((code) => GRPC_STATUSES[code] === number);
}

/** The error that a caller sees. The cause of an unexpected failure goes only to the log. */
export function publicError(error: unknown, log: Log): FramegaugeError {
  if (error instanceof FramegaugeError) return error;
  log.error({ err: error }, "a request failed");
  if (isDiskFull(error)) return diskFull("the database or the temporary files");
  return isOutage(error)
    ? new FramegaugeError("unavailable", "UNAVAILABLE", "The server cannot reach its storage. Try again shortly.")
    : new FramegaugeError("internal", "INTERNAL", "The server failed. Its log says why.");
}
