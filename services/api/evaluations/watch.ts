import { FramegaugeError } from "../../../core/base/errors.ts";
import { SharedReads } from "../../../platform/base/poll.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { ApiCaller } from "../auth/caller.ts";

/** Proxies close a stream that stays silent. */
const REPEAT_MS = 15_000;

/** Polls, because a change may reach another replica than the stream's. Watchers of one resource share each poll. */
export class Watches {
  readonly #reads: SharedReads;
  readonly #stopping: AbortSignal;

  constructor({ stopping, timing }: Pick<Platform, "stopping" | "timing">) {
    this.#reads = new SharedReads(timing.watchMs);
    this.#stopping = stopping;
  }

  /** Sends a resource at each change. */
  async *watch<T>(
    name: string[],
    read: () => Promise<T>,
    isFinal: (value: T) => boolean,
    { team, signal, confirm }: ApiCaller,
  ): AsyncIterable<T> {
    const key = JSON.stringify([team, ...name]);
    const readWithText = (): Promise<{ value: T; text: string }> =>
      read().then((value) => ({ value, text: JSON.stringify(value) }));
    let sent = { text: "", at: 0 };
    while (!signal.aborted) {
      if (this.#stopping.aborted)
        throw new FramegaugeError("unavailable", "STOPPING", "The server is stopping. Watch again.");
      const { value, text } = await (sent.text ? this.#reads.next(key, readWithText) : readWithText());
      // A watch must end when its key is revoked, even if it has nothing to send.
      if (text === sent.text && performance.now() - sent.at < REPEAT_MS) await confirm();
      else {
        yield value;
        sent = { text, at: performance.now() };
      }
      if (isFinal(value)) return;
    }
  }

  /** Tells a resource's watchers now, and not at their next poll. */
  changed(team: string, name: string[]): void {
    this.#reads.hurry(JSON.stringify([team, ...name]));
  }
}
