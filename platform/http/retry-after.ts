import type { IncomingHttpHeaders } from "node:http";

/** The wait that a Retry-After header asks for, in seconds or by a date. */
export function retryAfterSeconds({ "retry-after": after, date }: IncomingHttpHeaders): number | undefined {
  // A date is read by the sender's clock, which may differ from ours.
  const now = Date.parse(date ?? "") || Date.now();
  const seconds = String(after).endsWith("GMT") ? (Date.parse(String(after)) - now) / 1000 : Number(after);
  return seconds > 0 && Number.isFinite(seconds) ? seconds : undefined;
}
