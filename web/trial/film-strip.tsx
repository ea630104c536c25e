import { LRUCache } from "lru-cache";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatScore } from "../../core/base/wording.ts";
import type { Clip, Frame } from "../../protos/types.ts";
import { fetchFile } from "../api.ts";
import { Picture } from "../parts/picture.tsx";

/** Cached, because the next position shows the same frames in another order. */
const JPEGS = new LRUCache<string, Blob>({
  maxSize: 100 * 2 ** 20,
  sizeCalculation: ({ size }) => size || 1,
  fetchMethod: (hash) => fetchFile("getFrame", { hash }),
});

export function FilmStrip({ clip, number, isProbe }: { clip: Clip; number?: number; isProbe?: boolean }): VNode {
  const [enlarged, setEnlarged] = useState<Frame>();
  return (
    <figure class={`strip${isProbe ? " probe" : ""}${enlarged ? " long" : ""}`}>
      <figcaption>
        {number && <b>{number}</b>} {isProbe && <strong>Probe</strong>} <span>{clip.video}</span>
      </figcaption>
      <div class="frames">
        {clip.frames.map((frame) => (
          <button
            type="button"
            aria-pressed={frame === enlarged}
            onClick={() => setEnlarged(frame === enlarged ? undefined : frame)}
          >
            <Still frame={frame} />
            <small>{formatScore(frame.time, 1)} s</small>
          </button>
        ))}
      </div>
      {enlarged && (
        <div class="enlarged">
          <Still frame={enlarged} />
        </div>
      )}
    </figure>
  );
}

function Still({ frame: { hash, index } }: { frame: Frame }): VNode {
  return <Picture key={hash} alt={`Frame ${index}`} fetch={() => JPEGS.fetch(hash)} />;
}
