// Other ways to show a clip's sampled frames. They are applied after decoding, when the number of frames is known.
import { range } from "../base/collections.ts";
import { seededRandom } from "../statistics/random.ts";

/** The middle frame alone, all of them backwards, or all of them in an order that these labels seed. */
export type FrameOrder = "middle" | "reversed" | { shuffledBy: (string | number)[] };

/** Two frames have only the true order and its reverse. */
export const LEAST_TO_SHUFFLE = 3;

/** The indices of the frames to show. A shuffle is neither the true order nor its reverse, where there is another. */
export function indicesIn(order: FrameOrder, frames: number): number[] {
  if (order === "middle") return [frames >> 1];
  if (order === "reversed" || frames < LEAST_TO_SHUFFLE) return range(frames).reverse();
  const random = seededRandom("frame order", ...order.shuffledBy);
  for (;;) {
    const indices = random.shuffled(range(frames));
    const isTrue = indices.every((index, place) => index === place);
    if (!isTrue && indices.some((index, place) => index !== frames - 1 - place)) return indices;
  }
}
