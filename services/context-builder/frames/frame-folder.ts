import type { Stats } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { at } from "../../../core/base/collections.ts";
import { digestOf, sha256 } from "../../../core/base/digest.ts";
import { messageOf } from "../../../core/base/errors.ts";
import { MAX_FRAME_PIXELS } from "../../../core/base/limits.ts";
import { PICTURE_NAME } from "../../../core/base/uploads.ts";
import { blameVideo, FRAME_LIMIT, MediaError } from "./media-error.ts";
import type { Size, Source } from "./source.ts";

const PICTURE_FORMATS = ["jpeg", "png", "webp", "tiff", "heif", "gif"];
const QUALITY = 92;

/** A folder's pictures in natural order: 2 before 10. */
export async function frameNames(folder: string): Promise<string[]> {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const names = (await readdir(folder).catch(blameVideo)).filter((name) => PICTURE_NAME.test(name));
  if (names.length === 0) throw new MediaError("The folder holds no frames (JPEG, PNG, WebP, TIFF, AVIF or GIF).");
  // The first sort breaks ties between names that compare as equal, such as 1 and 01.
  return names.sort().sort(compare);
}

export async function listFrames(folder: string): Promise<{ name: string; stats: Stats }[]> {
  return Promise.all(
    (await frameNames(folder)).map(async (name) => {
      const stats = await stat(join(folder, name)).catch(blameVideo);
      if (!stats.isFile()) throw new MediaError(`The frame "${name}" is not a file.`);
      return { name, stats };
    }),
  );
}

/** Pictures carry no times, so their stamps are a second apart. A dataset's `fps` scales those. */
export async function frameFolder(folder: string, signal: AbortSignal): Promise<Source> {
  const names = (await listFrames(folder)).map(({ name }) => name);
  const stamps = names.map((_, index) => index * 1e6);
  const read = (name: string): Promise<Buffer> => readFile(join(folder, name), { signal }).catch(blameVideo);
  const jpeg = async (size: Size, index: number): Promise<Buffer> =>
    toJpeg(at(names, index), await read(at(names, index)), size);

  return {
    async digest() {
      const hashes: string[] = [];
      for (const name of names) hashes.push(sha256(await read(name)));
      return digestOf(hashes);
    },
    async survey() {
      await jpeg({ width: 16, height: 16 }, 0);
      const { default: sharp } = await import("sharp");
      const { autoOrient: upright } = await sharp(await read(at(names, 0))).metadata();
      return { stamps, duration: names.length, ...upright };
    },
    extract: (_wanted, _known, use) => use({ timeline: { stamps, damaged: false }, jpeg }),
  };
}

/** Identifies everything that affects a frame's bytes. */
export async function frameFolderRecipe(): Promise<string> {
  const { default: sharp } = await import("sharp");
  return `sharp ${sharp.versions.sharp}, vips ${sharp.versions.vips}, quality ${QUALITY}`;
}

export async function toJpeg(name: string, content: Buffer, { width, height }: Size): Promise<Buffer> {
  const { default: sharp } = await import("sharp");
  try {
    const picture = sharp(content, { failOn: "error", autoOrient: true, limitInputPixels: MAX_FRAME_PIXELS }).timeout({
      seconds: 120,
    });
    const { format } = await picture.metadata();
    if (PICTURE_FORMATS.includes(format)) {
      return await picture.resize(width, height, { fit: "fill" }).flatten().jpeg({ quality: QUALITY }).toBuffer();
    }
  } catch (error) {
    if (/pixel limit/.test(messageOf(error))) throw new MediaError(`The frame "${name}" is too large: ${FRAME_LIMIT}.`);
    throw new MediaError(`The frame "${name}" is damaged, or is not a picture.`);
  }
  throw new MediaError(`The frame "${name}" is not the kind of picture that its name says.`);
}
