import { at, groupBy } from "../base/collections.ts";
import { seededRandom } from "../statistics/random.ts";
import { type ClipSpan, clipName, type Item } from "./item.ts";

/** A clip with the items that ask about it. */
export interface Probe {
  name: string;
  clip: ClipSpan;
  videoType: string | undefined;
  items: Item[];
}

/** Sorts probes by name and their items by id, so that the order of a dataset's rows has no effect. */
export function probesOf(items: Item[]): Probe[] {
  const byId = items.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  return [...groupBy(byId, ({ clip }) => clipName(clip))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, items]) => ({
      name,
      clip: at(items, 0).clip,
      videoType: items.find(({ videoType }) => videoType !== undefined)?.videoType,
      items,
    }));
}

/** The items to ask, by clip and in the order of asking. */
export function probesInOrder(
  all: Item[],
  { seed, limitClips }: { seed: number; limitClips?: number },
  wanted: Item[],
): Probe[] {
  const isWanted = new Set(wanted);
  return seededRandom(seed, "clip order")
    .shuffled(probesOf(all))
    .map((probe) => ({ ...probe, items: probe.items.filter((item) => isWanted.has(item)) }))
    .filter(({ items }) => items.length > 0)
    .slice(0, limitClips);
}
