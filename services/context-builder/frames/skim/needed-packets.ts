import { at, range } from "../../../../core/base/collections.ts";
import type { Packet } from "../packet-index.ts";
import { Unproven } from "./codecs.ts";

/** Beyond this, copying costs about what it saves. */
const LARGEST_SHARE = 0.6;

/**
 * The numbers of the packets that the frames with these stamps depend on, and those among them at which decoding
 * starts afresh. A frame that is shown before its key frame belongs to an open group, and needs the group before too.
 */
export function neededPackets(
  all: Packet[],
  starts: Packet[],
  stamps: number[],
): { needed: number[]; joins: Set<number> } {
  const [wanted, isStart] = [new Set(stamps), new Set(starts.map(({ stamp }) => stamp))];
  const stretches: number[][] = [];
  let stretch: number[] = [];
  let earliest = Number.POSITIVE_INFINITY;
  for (const number of range(all.length).reverse()) {
    const { stamp } = at(all, number);
    if (wanted.has(stamp)) earliest = Math.min(earliest, stamp);
    if (earliest === Number.POSITIVE_INFINITY) continue;
    stretch.push(number);
    if (!isStart.has(stamp) || stamp > earliest) continue;
    stretches.push(stretch.filter((one) => at(all, one).stamp >= stamp).reverse());
    [stretch, earliest] = [[], Number.POSITIVE_INFINITY];
  }
  const needed = stretches.reverse().flat();
  if (stretch.length > 0 || needed.length > LARGEST_SHARE * all.length) throw new Unproven();
  return { needed, joins: new Set(stretches.map((numbers) => at(numbers, 0))) };
}
