import type { RetryPolicy } from "../../core/base/retry.ts";

/** The waits of a process. Services are handed them, so that tests need not wait on real clocks. */
export interface Timing {
  /** Between polls for work that another process may have recorded. Work of its own wakes it at once. */
  pollMs: number;
  /** Between polls for something that a user or a GPU is waiting for. */
  watchMs: number;
  /** Answers are published this far apart, so that progress shows without a transaction for each. */
  publishMs: number;
  /** For model calls, model servers that are away, and jobs that fail. */
  retry: RetryPolicy;
}

export const DEFAULT_TIMING: Timing = {
  pollMs: 1000,
  watchMs: 200,
  publishMs: 250,
  retry: { firstMs: 500, longestMs: 60_000 },
};
