import { Metadata, type ServiceError, type StatusObject, status } from "@grpc/grpc-js";
import { paginate } from "../../core/base/collections.ts";
import { describeProblem, FramegaugeError, tooMany } from "../../core/base/errors.ts";
import { decode, encode } from "../../protos/codec.ts";
import { errorCodeOfGrpc, GRPC_STATUSES } from "./errors.ts";

const DETAIL_TRAILER = "framegauge-error-bin";
const REASON_TRAILER = "framegauge-reason";
/** A standard gRPC trailer, which clients with a retry policy obey. */
const PUSHBACK_TRAILER = "grpc-retry-pushback-ms";
/** Many clients refuse trailers over 8 kB, and binary ones grow by a third. */
const PROBLEM_BYTES = 3000;
const MESSAGE_CHARACTERS = 600;

export function toStatus({ code, reason, message, problems, retryAfterSeconds }: FramegaugeError): StatusObject {
  const sizeOf = (problem: (typeof problems)[number]): number => Buffer.byteLength(describeProblem(problem)) + 8;
  const [fitting = []] = paginate(
    problems.filter((problem) => sizeOf(problem) <= PROBLEM_BYTES),
    PROBLEM_BYTES,
    sizeOf,
  );
  const metadata = new Metadata();
  metadata.set(REASON_TRAILER, reason);
  metadata.set(DETAIL_TRAILER, encode("ErrorDetail", { reason, problems: fitting }));
  if (retryAfterSeconds) metadata.set(PUSHBACK_TRAILER, String(retryAfterSeconds * 1000));
  // A lone surrogate, which the cut can leave, cannot be percent-encoded.
  const details = Buffer.from(message.slice(0, MESSAGE_CHARACTERS)).toString();
  return { code: GRPC_STATUSES[code], details, metadata };
}

export function fromStatus(error: ServiceError, service: string): Error {
  const [detail] = error.metadata?.get(DETAIL_TRAILER) ?? [];
  if (detail instanceof Buffer) {
    const { reason, problems } = decode("ErrorDetail", detail);
    const [pushback] = error.metadata.get(PUSHBACK_TRAILER);
    if (pushback) return tooMany(reason, error.details, Number(pushback) / 1000);
    return new FramegaugeError(errorCodeOfGrpc(error.code) ?? "internal", reason, error.details, problems);
  }
  if (![status.UNAVAILABLE, status.DEADLINE_EXCEEDED, status.CANCELLED].includes(error.code)) return error;
  // Only TLS causes are shown. Other causes contain addresses, which public API callers do not need.
  const cause = /[a-z -]*certificate[a-z' -]*/i.exec(error.details)?.[0].trim();
  const message = `The ${service} service is not answering${cause ? `: TLS failed (${cause})` : ""}.`;
  return new FramegaugeError("unavailable", "SERVICE_UNAVAILABLE", message);
}
