/**
 * Runs work under a signal that aborts with any of the given ones. AbortSignal.any would do, but on Node 20 it leaks
 * each derived signal for as long as its source lives.
 */
export async function withAnySignal<T>(signals: AbortSignal[], work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort(signals.find((signal) => signal.aborted)?.reason);
  for (const signal of signals) signal.addEventListener("abort", abort);
  if (signals.some((signal) => signal.aborted)) abort();
  try {
    return await work(controller.signal);
  } finally {
    for (const signal of signals) signal.removeEventListener("abort", abort);
  }
}

/** Stops waiting, with the signal's reason, for work that cannot itself be stopped. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new Error(`no answer in ${milliseconds / 1000} s`)), milliseconds);
  return untilAborted(work, deadline.signal).finally(() => clearTimeout(timer));
}

/** Shares one read among concurrent callers, and caches its result for `milliseconds` afterwards. */
export function recently<T>(milliseconds: number, read: () => Promise<T>): () => Promise<T> {
  let reading: Promise<T> | undefined;
  let staleAt = 0;
  return () => {
    if (!reading || performance.now() >= staleAt) {
      staleAt = Number.POSITIVE_INFINITY;
      reading = read().finally(() => {
        staleAt = performance.now() + milliseconds;
      });
    }
    return reading;
  };
}
