import pLimit from "p-limit";
import { at } from "../../../core/base/collections.ts";
import { FramegaugeError, notFound } from "../../../core/base/errors.ts";
import type { Blobs } from "../../../platform/blobs/blobs.ts";
import { readFrame } from "../../../platform/blobs/checked.ts";
import type { GetTrialRequest } from "../../../protos/types.ts";
import type { BuilderStore } from "../tables.ts";
import { findManifest } from "./batches.ts";
import { atMost } from "./clip-measures.ts";

const MOST_FRAMES = 256;
/** The approximate length of a sheet's longer side. */
const SIDE = 1200;
const GAP = 4;
const BACKGROUND = "#fff";
const FRAMES_AT_ONCE = 4;

/** A JPEG of the stored frames that a trial showed, in rows. */
export async function contactSheet(
  store: BuilderStore,
  blobs: Blobs,
  team: string,
  request: GetTrialRequest,
): Promise<Buffer> {
  const manifest = await findManifest(store, team, request);
  if (!manifest) throw notFound("trial", request.trial);
  const hashes = atMost(
    manifest.clips.flatMap(({ frames }) => frames),
    MOST_FRAMES,
  );
  if (hashes.length === 0) {
    throw new FramegaugeError("precondition", "TRIAL_WITHOUT_FRAMES", `Trial ${request.trial} showed no frames.`);
  }
  const read = async (hash: string): Promise<Buffer> => {
    const jpeg = await readFrame(blobs, team, hash);
    if (!jpeg) throw notFound("frame", hash);
    return jpeg;
  };

  const { default: sharp } = await import("sharp");
  const across = Math.ceil(Math.sqrt(hashes.length));
  const first = await sharp(await read(at(hashes, 0))).metadata();
  const scale = Math.min(1, SIDE / across / Math.max(first.width, first.height));
  const [width, height] = [Math.ceil(first.width * scale), Math.ceil(first.height * scale)];
  const tiles = await pLimit(FRAMES_AT_ONCE).map(hashes, async (hash, index) => {
    const tile = sharp(await read(hash)).resize(width, height, { fit: "contain", background: BACKGROUND });
    const { data, info } = await tile.raw().toBuffer({ resolveWithObject: true });
    return {
      input: data,
      raw: { width, height, channels: info.channels },
      left: (index % across) * (width + GAP),
      top: Math.floor(index / across) * (height + GAP),
    };
  });
  const size = {
    width: across * (width + GAP) - GAP,
    height: Math.ceil(hashes.length / across) * (height + GAP) - GAP,
  };
  return sharp({ create: { ...size, channels: 3, background: BACKGROUND } })
    .composite(tiles)
    .jpeg()
    .toBuffer();
}
