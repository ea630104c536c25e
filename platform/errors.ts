import { status } from "@grpc/grpc-js";
import { type ErrorCode, FramegaugeError } from "../core/errors.ts";
import type { Log } from "./log.ts";
import { isOutage } from "./outages.ts";

export const ERROR_STATUSES: Record<ErrorCode, { http: number; grpc: status }> = {
  invalid: { http: 400, grpc: status.INVALID_ARGUMENT },
  unauthenticated: { http: 401, grpc: status.UNAUTHENTICATED },
  forbidden: { http: 403, grpc: status.PERMISSION_DENIED },
  "not-found": { http: 404, grpc: status.NOT_FOUND },
  conflict: { http: 409, grpc: status.ALREADY_EXISTS },
  precondition: { http: 422, grpc: status.FAILED_PRECONDITION },
  "too-large": { http: 413, grpc: status.RESOURCE_EXHAUSTED },
  internal: { http: 500, grpc: status.INTERNAL },
  unavailable: { http: 503, grpc: status.UNAVAILABLE },
};

export function errorCodeOf(protocol: "http" | "grpc", number: number): ErrorCode | undefined {
  return (Object.keys(ERROR_STATUSES) as ErrorCode[]).find((code) => ERROR_STATUSES[code][protocol] === number);
}

/** What a caller is told of a failure. The cause of an unexpected one goes to the log alone. */
export function publicError(error: unknown, log: Log): FramegaugeError {
  if (error instanceof FramegaugeError) return error;
  log.error({ err: error }, "a request failed");
  return isOutage(error)
    ? new FramegaugeError("unavailable", "UNAVAILABLE", "The server cannot reach its storage. Try again shortly.")
    : new FramegaugeError("internal", "INTERNAL", "The server failed. Its log says why.");
}
