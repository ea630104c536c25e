import { FramegaugeError } from "../../../core/base/errors.ts";
import { poll } from "../../../platform/base/poll.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { ApiCaller } from "../auth/caller.ts";

/** Proxies close a stream that stays silent. */
const REPEAT_MS = 15_000;

/** Sends a resource at each change. It polls, because the change may reach another replica than the stream's. */
export async function* watch<T>(
  read: () => Promise<T>,
  isFinal: (value: T) => boolean,
  { signal, confirm }: ApiCaller,
  { stopping, timing }: Pick<Platform, "stopping" | "timing">,
): AsyncIterable<T> {
  let sent = { text: "", at: 0 };
  for await (const _ of poll(timing.watchMs, signal)) {
    if (stopping.aborted) throw new FramegaugeError("unavailable", "STOPPING", "The server is stopping. Watch again.");
    // A watch must end when its key is revoked, even if it has nothing to send.
    await confirm();
    const value = await read();
    const text = JSON.stringify(value);
    if (text !== sent.text || performance.now() - sent.at > REPEAT_MS) {
      yield value;
      sent = { text, at: performance.now() };
    }
    if (isFinal(value)) return;
  }
}
