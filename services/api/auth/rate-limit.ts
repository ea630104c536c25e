import { LRUCache } from "lru-cache";

/** So many seconds' worth of requests may come in one burst. */
const BURST_SECONDS = 10;
const CALLERS_REMEMBERED = 100_000;

/** A token bucket for each caller. */
export class RateLimit {
  readonly #perSecond: number;
  /** When each caller's requests so far would have been made at the steady rate, in seconds. */
  readonly #paidUntil = new LRUCache<string, number>({ maxSize: CALLERS_REMEMBERED, sizeCalculation: () => 1 });

  constructor(perSecond: number) {
    this.#perSecond = perSecond;
  }

  isSpent(caller: string, now = performance.now() / 1000): boolean {
    return (this.#paidUntil.get(caller) ?? now) - now >= BURST_SECONDS;
  }

  count(caller: string, now = performance.now() / 1000): void {
    this.#paidUntil.set(caller, Math.max(now, this.#paidUntil.get(caller) ?? now) + 1 / this.#perSecond);
  }
}
