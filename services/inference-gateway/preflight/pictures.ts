import { at } from "../../../core/base/collections.ts";
import { PLAIN_COLOURS, type PlainColour } from "../../../core/evaluation/serving/preflight-questions.ts";
import type { Random } from "../../../core/statistics/random.ts";

/** Grain makes each picture unlike any other, and its file about as large as a plain frame of real footage. */
const GRAIN = { pixels: 6, mostAcross: 160, strength: 14 };

/** A JPEG of one colour. */
export async function drawPicture(colour: PlainColour, width: number, height: number, random: Random): Promise<Buffer> {
  const { default: sharp } = await import("sharp");
  const grainsAlong = (side: number): number => Math.min(GRAIN.mostAcross, Math.ceil(side / GRAIN.pixels));
  const raw = { width: grainsAlong(width), height: grainsAlong(height), channels: 3 } as const;
  const grains = Buffer.alloc(raw.width * raw.height * 3);
  for (let start = 0; start < grains.length; start += 3) {
    const shade = Math.round((2 * random.next() - 1) * GRAIN.strength);
    for (let channel = 0; channel < 3; channel++) grains[start + channel] = at(PLAIN_COLOURS[colour], channel) + shade;
  }
  return sharp(grains, { raw })
    .resize(width, height, { fit: "fill", kernel: "nearest" })
    .jpeg({ optimiseCoding: false })
    .toBuffer();
}
