import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../core/base/errors.ts";
import { useLoad, useSeen } from "../loading.ts";

/** Fetched, because an `img` cannot send a key, and only once it nears the screen. Another picture needs another `key`. */
export function Picture({ alt, fetch }: { alt: string; fetch(): Promise<Blob | undefined> }): VNode {
  const [holder, seen] = useSeen<HTMLSpanElement>();
  const { value: jpeg, error } = useLoad(async () => (seen ? fetch() : undefined), [seen]);
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const created = jpeg && URL.createObjectURL(jpeg);
    setUrl(created);
    return () => void (created && URL.revokeObjectURL(created));
  }, [jpeg]);
  return (
    <span class="picture" ref={holder} title={error ? messageOf(error) : undefined}>
      {url ? <img src={url} alt={alt} /> : error ? "No picture" : null}
    </span>
  );
}
