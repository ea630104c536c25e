import { pause } from "../../core/base/retry.ts";
import { withAnySignal } from "./waiting.ts";

/** Cuts a poll's wait short. A notification while nobody waits is kept, so that none is missed between two waits. */
export class Notifier {
  #notified = new AbortController();

  notify = (): void => this.#notified.abort(NOTIFIED);

  async wait(longestMs: number, signal?: AbortSignal): Promise<void> {
    const ends = [this.#notified.signal, ...(signal ? [signal] : [])];
    if (!this.#notified.signal.aborted) await withAnySignal(ends, (either) => pause(longestMs, either));
    if (this.#notified.signal.aborted) this.#notified = new AbortController();
  }
}

/** Passing an abort reason avoids creating an Error for each notification. */
const NOTIFIED = "notified";

/**
 * The one way to wait for work: `for await (const _ of poll(…))`. It yields at once, and again after each interval or
 * notification, until the signal aborts. What it yields is the time since it began.
 */
export async function* poll(intervalMs: number, signal?: AbortSignal, notifier?: Notifier): AsyncIterable<number> {
  const began = performance.now();
  while (!signal?.aborted) {
    yield performance.now() - began;
    await (notifier ? notifier.wait(intervalMs, signal) : pause(intervalMs, signal));
  }
}

/** Callers that ask for one key share one read. It begins after each of them asked, so none is given a stale value. */
export class SharedReads {
  readonly #due = new Map<string, { notifier: Notifier; value: Promise<unknown> }>();
  readonly #delayMs: number;

  constructor(delayMs: number) {
    this.#delayMs = delayMs;
  }

  next<T>(key: string, read: () => Promise<T>): Promise<T> {
    const due = this.#due.get(key);
    if (due) return due.value as Promise<T>;
    const notifier = new Notifier();
    const value = notifier.wait(this.#delayMs).then(() => {
      this.#due.delete(key);
      return read();
    });
    this.#due.set(key, { notifier, value });
    return value;
  }

  /** Cuts the delay short. */
  hurry(key: string): void {
    this.#due.get(key)?.notifier.notify();
  }
}
