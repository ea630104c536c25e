import pRetry from "p-retry";
import { FramegaugeError } from "./errors.ts";

/** The wait doubles with each attempt, with jitter so that callers that failed together do not return together. */
export interface RetryPolicy {
  firstMs: number;
  longestMs: number;
}

export interface RetryOptions extends RetryPolicy {
  shouldRetry(error: Error): boolean;
  /** Total attempts, including the first. Default: no limit. */
  attempts?: number;
  /** Runs before each wait. */
  onRetry?(error: Error): unknown;
  /** Stops the retries. The first attempt is always made, since a process that is stopping must still save its work. */
  signal?: AbortSignal;
}

export async function retry<T>(work: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { firstMs, longestMs, attempts = Infinity, signal, shouldRetry, onRetry } = options;
  const retries = new AbortController();
  const end = (): void => retries.abort(signal?.reason);
  try {
    return await pRetry(work, {
      retries: attempts - 1,
      minTimeout: firstMs / 2,
      maxTimeout: longestMs,
      randomize: true,
      signal: retries.signal,
      async shouldRetry({ error }) {
        if (signal?.aborted || !shouldRetry(error)) return false;
        signal?.addEventListener("abort", end);
        await onRetry?.(error);
        return true;
      },
    });
  } finally {
    signal?.removeEventListener("abort", end);
  }
}

/** The wait that `retry` would make, for a loop that decides for itself what to do next. */
export function backoffMs(attempt: number, { firstMs, longestMs }: RetryPolicy): number {
  return jittered(Math.min(longestMs, firstMs * 2 ** (attempt - 1)));
}

export function jittered(longestMs: number): number {
  return longestMs * (0.5 + Math.random() / 2);
}

/** The total wait for one call. */
const LONGEST_WAIT_SECONDS = 600;

export interface RateLimitOptions {
  signal?: AbortSignal;
  /** Called for each rate-limit error, before the wait. */
  onWait?(refusal: FramegaugeError): void;
}

/** Repeats a rate-limited call, after the wait that the server asked for. */
export function retryRateLimits<T>(call: () => Promise<T>, { signal, onWait }: RateLimitOptions): Promise<T> {
  let waited = 0;
  const secondsOf = (error: Error): number => (error instanceof FramegaugeError && error.retryAfterSeconds) || 0;
  return retry(call, {
    firstMs: 0,
    longestMs: 0,
    signal,
    shouldRetry(error) {
      waited += secondsOf(error);
      return secondsOf(error) > 0 && waited <= LONGEST_WAIT_SECONDS;
    },
    onRetry(error) {
      onWait?.(error as FramegaugeError);
      return pause(secondsOf(error) * 1000, signal);
    },
  });
}

/** Resolves after the time, or as soon as the signal aborts. It avoids Node's timers, since the web app uses it too. */
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(end, signal?.aborted ? 0 : milliseconds);
    function end(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    }
    signal?.addEventListener("abort", end);
  });
}
