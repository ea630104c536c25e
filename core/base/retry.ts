import { FramegaugeError } from "./errors.ts";

/** In all, for one call. */
const LONGEST_WAIT_SECONDS = 600;

export interface Patience {
  signal?: AbortSignal;
  /** Hears of each refusal that is being waited out. */
  onWait?(refusal: FramegaugeError): void;
}

/** Repeats a call that the server has refused for now, after the wait that it asked for. */
export async function patiently<T>(call: () => Promise<T>, { signal, onWait }: Patience): Promise<T> {
  for (let waited = 0; ; ) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof FramegaugeError) || !error.retryAfterSeconds) throw error;
      waited += error.retryAfterSeconds;
      if (waited > LONGEST_WAIT_SECONDS) throw error;
      onWait?.(error);
      await sleep(error.retryAfterSeconds, signal);
    }
  }
}

/** Without Node's timers, since the web app waits too. */
function sleep(seconds: number, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, seconds * 1000);
    signal?.addEventListener("abort", abort, { once: true });
  });
}
