import { FramegaugeError } from "../../core/base/errors.ts";
import { type RetryPolicy, retry } from "../../core/base/retry.ts";
import { isDiskFull } from "./disk-full.ts";

const NETWORK_CODES = /^(ECONN\w+|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)$/;
/** Lost connection, deadlock or serialisation failure, lack of resources, shutdown, read-only, idle too long. */
const POSTGRES_CODES = /^(08...|40001|40P01|53...|57P0.|25006|25P03)$/;
/** pg gives these errors no code. */
const PG_MESSAGES = /Connection terminated|timeout exceeded when trying to connect|is not queryable/;

/** True when a dependency is temporarily unavailable, so the same work will succeed later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof FramegaugeError) return error.code === "unavailable";
  if (!(error instanceof Error)) return false;
  const code = String((error as { code?: unknown }).code);
  return isDiskFull(error) || NETWORK_CODES.test(code) || POSTGRES_CODES.test(code) || PG_MESSAGES.test(error.message);
}

/** Short waits, since the database and the bus are nearby and everything depends on them. */
export const OUTAGE_RETRY: RetryPolicy = { firstMs: 100, longestMs: 2000 };

/** Retries work during an outage, until it succeeds or the signal aborts. */
export function retryOutages<T>(
  work: () => Promise<T>,
  signal: AbortSignal,
  onOutage?: (error: unknown) => unknown,
): Promise<T> {
  return retry(work, { ...OUTAGE_RETRY, signal, shouldRetry: isOutage, onRetry: onOutage });
}
