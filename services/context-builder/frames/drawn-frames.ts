import { range } from "../../../core/base/collections.ts";
import type { ClipRequest } from "../../../core/evaluation/plan.ts";
import { seededRandom } from "../../../core/statistics/random.ts";

/** ImageNet's mean (123.675, 116.28, 103.53), rounded to 8 bits. */
const TEMPLATE_COLOUR = { r: 124, g: 116, b: 104 };
/** How many times the haze pattern changes between a video's first frame and its last. */
const CHANGES = { short: 2, long: 40 };
const HAZE = { width: 8, height: 6, darkest: 96, span: 64 };

/** A frame of the template, or of a video of grey haze, which has no shape, colour or text to ask about. */
export async function drawFrame({ video, drawn, frames, width, height }: ClipRequest, index: number): Promise<Buffer> {
  const { default: sharp } = await import("sharp");
  if (drawn !== "short" && drawn !== "long") {
    return sharp({ create: { width, height, channels: 3, background: TEMPLATE_COLOUR } })
      .jpeg({ quality: 100 })
      .toBuffer();
  }
  const moment = (CHANGES[drawn] * index) / frames;
  const [before, after] = [seededRandom(video, Math.floor(moment)), seededRandom(video, Math.floor(moment) + 1)];
  const blend = moment % 1;
  const greys = range(HAZE.width * HAZE.height).map(
    () => HAZE.darkest + HAZE.span * ((1 - blend) * before.next() + blend * after.next()),
  );
  return sharp(Uint8Array.from(greys), { raw: { width: HAZE.width, height: HAZE.height, channels: 1 } })
    .resize(width, height, { fit: "fill" })
    .toColourspace("srgb")
    .jpeg()
    .toBuffer();
}
