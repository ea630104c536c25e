// vLLM keeps a processed image under the `uuid` that came with it, and then takes the uuid without the bytes.
import { LRUCache } from "lru-cache";
import { digestOf, sha256 } from "../../../core/base/digest.ts";
import type { Attempt, ModelRequest, ServerFault } from "./model-server.ts";

/** More than a server is likely to hold. To be wrong about a frame costs only a second request. */
const FRAMES_REMEMBERED = 10_000;
/** Faults that are unrelated to the request's content. */
const OF_THE_SERVER: ServerFault["kind"][] = ["away", "busy", "slow"];

const hashes = new WeakMap<Buffer, string>();

type Ask = (request: ModelRequest) => Promise<Attempt>;

/** Leaves out the bytes of frames that this one server has had, and sends the whole request if it is then refused. */
export function frameSkipper(): (request: ModelRequest, ask: Ask) => Promise<Attempt> {
  const held = new LRUCache<string, true>({ max: FRAMES_REMEMBERED });
  return async (request, ask) => {
    // The server never checks an id against the bytes, so the id covers everything that affects their processing.
    const processing = digestOf(request.generation.extraBody ?? {}).slice(0, 16);
    const sent: string[] = [];
    let skipped = 0;
    const askWith = (maySkip: boolean): Promise<Attempt> =>
      ask({
        ...request,
        identifyFrame(frame) {
          const id = `${hashOf(frame)}-${processing}`;
          const isHeld = maySkip && held.get(id) === true;
          if (isHeld) skipped += 1;
          else sent.push(id);
          return { id, isHeld };
        },
      });

    let attempt = await askWith(true);
    // Some releases, and servers whose cache is off, report a cache miss with a different message.
    if (skipped > 0 && "fault" in attempt && !OF_THE_SERVER.includes(attempt.fault.kind)) {
      const whole = await askWith(false);
      attempt = { ...whole, reconnected: attempt.reconnected || whole.reconnected };
    }
    if ("reply" in attempt) for (const id of sent) held.set(id, true);
    return attempt;
  };
}

function hashOf(frame: Buffer): string {
  const hash = hashes.get(frame) ?? sha256(frame);
  hashes.set(frame, hash);
  return hash;
}
