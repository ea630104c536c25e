// A view's address follows the `#`, so the server has one page to serve and its own routes keep their 404s.
import { useEffect, useState } from "preact/hooks";

export type Query = Record<string, string | undefined>;

export interface Place {
  path: string[];
  query: Query;
}

export function href(path: string[], query: Query = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `#/${path.map(encodeURIComponent).join("/")}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`;
}

export function placeOf(hash: string): Place {
  const [, path = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { path: path.split("/").filter(Boolean).map(decoded), query: Object.fromEntries(new URLSearchParams(query)) };
}

/** A link may have been cut short in a chat. */
function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

export function go(address: string): void {
  location.hash = address;
}

/** Changes the view's filters or selection, without another entry in the history. */
export function setQuery(changes: Query): void {
  const { path, query } = placeOf(location.hash);
  history.replaceState(history.state, "", href(path, { ...query, ...changes }));
  dispatchEvent(new Event("hashchange"));
}

/** Opens a dialog as a new entry in the history, so that Back closes it. */
export function openOver(changes: Query): void {
  history.pushState({ isOver: true }, "");
  setQuery(changes);
}

/** One that came with the link has no entry of its own. */
export function closeOver(cleared: Query): void {
  if (history.state?.isOver) history.back();
  else setQuery(cleared);
}

export function usePlace(): Place {
  const [place, setPlace] = useState(() => placeOf(location.hash));
  useEffect(() => {
    const update = (): void => setPlace(placeOf(location.hash));
    update();
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return place;
}
