import type { RetryPolicy } from "../../core/base/retry.ts";

/** A process's wait intervals. They are injected into services, so that tests need not wait on real clocks. */
export interface Timing {
  /** Between polls for work that another process may have recorded. Work recorded locally wakes a worker at once. */
  pollMs: number;
  /** Between polls for something that a user or a GPU is waiting for. */
  watchMs: number;
  /** Answers are published in batches at this interval, to show progress without a transaction per answer. */
  publishMs: number;
  /** For model calls, unavailable model servers, and failed jobs. */
  retry: RetryPolicy;
}

export const DEFAULT_TIMING: Timing = {
  pollMs: 1000,
  watchMs: 200,
  publishMs: 250,
  retry: { firstMs: 500, longestMs: 60_000 },
};
