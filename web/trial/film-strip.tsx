import { LRUCache } from "lru-cache";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../core/errors.ts";
import { formatScore } from "../../core/wording.ts";
import type { Clip, Frame } from "../../protos/types.ts";
import { fetchFile } from "../api.ts";
import { useLoad, useSeen } from "../loading.ts";

/** The next position shows the same frames in another order. */
const JPEGS = new LRUCache<string, Blob>({
  maxSize: 100 * 2 ** 20,
  sizeCalculation: ({ size }) => size || 1,
  fetchMethod: (hash) => fetchFile("getFrame", { hash }),
});

export function FilmStrip({ clip, number, isProbe }: { clip: Clip; number?: number; isProbe?: boolean }): VNode {
  const [enlarged, setEnlarged] = useState<Frame>();
  return (
    <figure class={`strip${isProbe ? " probe" : ""}${enlarged || clip.frames.length > 8 ? " long" : ""}`}>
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
            <Picture key={frame.hash} frame={frame} />
            <small>{formatScore(frame.time, 1)} s</small>
          </button>
        ))}
      </div>
      {enlarged && (
        <div class="enlarged">
          <Picture key={enlarged.hash} frame={enlarged} />
        </div>
      )}
    </figure>
  );
}

/** Fetched, because an `img` cannot send a key, and only once it nears the screen. */
function Picture({ frame: { hash, index } }: { frame: Frame }): VNode {
  const [holder, seen] = useSeen<HTMLSpanElement>();
  const { value: jpeg, error } = useLoad(async () => (seen ? JPEGS.fetch(hash) : undefined), [hash, seen]);
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const created = jpeg && URL.createObjectURL(jpeg);
    setUrl(created);
    return () => void (created && URL.revokeObjectURL(created));
  }, [jpeg]);
  return (
    <span class="picture" ref={holder} title={error ? messageOf(error) : undefined}>
      {url ? <img src={url} alt={`Frame ${index}`} /> : error ? "No frame" : null}
    </span>
  );
}
