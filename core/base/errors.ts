import type { Problem } from "../../protos/types.ts";

/** The kinds of failure that callers tell apart. Each maps to one gRPC code and one HTTP status. */
export type ErrorCode =
  | "invalid"
  | "unauthenticated"
  | "forbidden"
  | "not-found"
  | "conflict"
  | "precondition"
  | "too-large"
  | "too-many"
  | "unavailable"
  | "internal";

export const HTTP_STATUSES: Record<ErrorCode, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  "not-found": 404,
  conflict: 409,
  precondition: 422,
  "too-large": 413,
  "too-many": 429,
  internal: 500,
  unavailable: 503,
};

export function errorCodeOfHttp(status: number): ErrorCode | undefined {
  return (Object.keys(HTTP_STATUSES) as ErrorCode[]).find((code) => HTTP_STATUSES[code] === status);
}

/** A failure whose message is meant for the user. `reason` is stable, for programs. */
export class FramegaugeError extends Error {
  readonly code: ErrorCode;
  readonly reason: string;
  readonly problems: Problem[];
  /** With `too-many`: when the same call may be made again. */
  readonly retryAfterSeconds?: number;

  constructor(code: ErrorCode, reason: string, message: string, problems: Problem[] = [], retryAfterSeconds?: number) {
    super(message);
    this.name = "FramegaugeError";
    this.code = code;
    this.reason = reason;
    this.problems = problems;
    if (retryAfterSeconds) this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** Reports every problem at once, so that the user fixes them in one go. */
export function refuseProblems(reason: string, subject: string, problems: Problem[]): void {
  if (problems.length === 0) return;
  const count = problems.length === 1 ? "1 problem" : `${problems.length} problems`;
  throw new FramegaugeError("invalid", reason, `Found ${count} in ${subject}.`, problems);
}

export function notFound(kind: string, name: string): FramegaugeError {
  return new FramegaugeError("not-found", `${kind.toUpperCase()}_NOT_FOUND`, `There is no ${kind} "${name}".`);
}

export function tooMany(reason: string, message: string, retryAfterSeconds: number): FramegaugeError {
  return new FramegaugeError("too-many", reason, message, [], retryAfterSeconds);
}

export function describeProblem({ file, row, field, message }: Problem): string {
  const place = [file, row === undefined ? undefined : `row ${row}`, field].filter(Boolean).join(", ");
  return place ? `${place}: ${message}` : message;
}

export function messageOf(error: unknown): string {
  // Node reports a refused connection to a name with several addresses as an AggregateError without a message.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** Turns a REST server's error response into an error. */
export function errorOfResponse(server: string, status: number, body: string): FramegaugeError {
  try {
    const { reason, detail, problems, retryAfterSeconds } = JSON.parse(body) as Partial<FramegaugeError> & {
      detail: string;
    };
    if (reason)
      return new FramegaugeError(errorCodeOfHttp(status) ?? "internal", reason, detail, problems, retryAfterSeconds);
  } catch {
    // The body is not in our error format. It came from a proxy or another program.
  }
  const message = `${server} answered HTTP ${status}, and not as a framegauge server does.`;
  return new FramegaugeError(status >= 500 ? "unavailable" : "invalid", "SERVER_UNEXPECTED", message);
}
