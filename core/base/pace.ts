/** The rate is measured over this window, so that a burst of cache hits does not shorten the ETA for long. */
const RATE_WINDOW_MS = 60_000;
const SHORTEST_RATE_MS = 1000;
/** After this long without a trial, the rate so far says nothing. */
const STALLED_MS = 10_000;

/** Estimates an evaluation's speed from its progress counts. */
export class Pace {
  readonly #samples: { time: number; done: number }[] = [];
  #advancedAt = 0;

  /** `time` is in milliseconds. */
  trialsPerSecond(done: number, time: number): number | undefined {
    if (done !== this.#samples.at(-1)?.done) this.#advancedAt = time;
    // The time before the first answer is spent on decoding and cache hits, so it says little about the model.
    if (done > 0) this.#samples.push({ time, done });
    while (this.#samples.length > 2 && time - (this.#samples[1]?.time ?? time) > RATE_WINDOW_MS) this.#samples.shift();
    const [first] = this.#samples;
    if (!first || time - first.time < SHORTEST_RATE_MS || time - this.#advancedAt > STALLED_MS) return undefined;
    return ((done - first.done) * 1000) / (time - first.time) || undefined;
  }
}

export function clock(seconds: number): string {
  const whole = Math.ceil(seconds);
  const two = (value: number): string => String(Math.floor(value)).padStart(2, "0");
  return `${Math.floor(whole / 3600)}:${two((whole / 60) % 60)}:${two(whole % 60)}`;
}
