// What pictures alone tell of footage: where it is cut, whether it moves, how sharp it is, and what it looks like.
import { at, range } from "../../../base/collections.ts";
import { mean, quantile } from "../../../statistics/summary.ts";

/** Footage is read as thumbnails of this shape, in RGB. */
export const THUMBNAIL = { width: 64, height: 48, bytes: 64 * 48 * 3, perSecond: 8 } as const;

/** The mean difference between two thumbnails, in levels of 255. */
const SMALLEST_CUT = 20;
/** A fast pan differs as much as a cut does, but so do the steps around it. */
const CUT_OVER_NEIGHBOURS = 2.5;
/** Above sensor noise and the flicker of compression. */
const VISIBLE_CHANGE = 12;
const BLUR_WIDTH = 9;
const HASH_SIDE = 8;
/** Out of a hash's 63 bits. */
const MOST_BITS_APART = 10;
const LOOKS_COMPARED = 5;

/** Thumbnails from `first` to `last`, inclusive. */
export interface Stretch {
  first: number;
  last: number;
}

export function difference(a: Uint8Array, b: Uint8Array): number {
  let total = 0;
  for (let place = 0; place < a.length; place++) total += Math.abs((a[place] as number) - (b[place] as number));
  return total / a.length;
}

/** `steps[i]` is the difference between the thumbnails i and i + 1. */
export function findScenes(steps: number[]): Stretch[] {
  const isCut = (index: number): boolean => {
    const around = [-4, -3, -2, -1, 1, 2, 3, 4].flatMap((offset) => steps[index + offset] ?? []);
    // A step of 0 is a repeated frame, which says nothing about how fast the scene moves.
    const moving = around.filter((step) => step > 0);
    const usual = moving.length > 1 ? quantile(moving, 0.75) : 0;
    return at(steps, index) >= Math.max(SMALLEST_CUT, CUT_OVER_NEIGHBOURS * usual);
  };
  const lasts = [...range(steps.length).filter(isCut), steps.length];
  return lasts.map((last, scene) => ({ first: (lasts[scene - 1] ?? -1) + 1, last }));
}

export function splitEvenly({ first, last }: Stretch, longestSeconds: number): Stretch[] {
  const parts = Math.max(1, Math.ceil((last - first) / Math.floor(longestSeconds * THUMBNAIL.perSecond)));
  const bound = (part: number): number => first + Math.round((part * (last - first)) / parts);
  return range(parts).map((part) => ({ first: bound(part), last: bound(part + 1) }));
}

/** The share of the picture that changes visibly, as a mean over thumbnails that are a second apart. */
export function motionOf(eachSecond: Uint8Array[]): number {
  const changed = (before: Uint8Array, after: Uint8Array): number => {
    const differs = (place: number): boolean => Math.abs(at(before, place) - at(after, place)) > VISIBLE_CHANGE;
    const pixels = range(before.length / 3);
    return (
      pixels.filter((pixel) => differs(3 * pixel) || differs(3 * pixel + 1) || differs(3 * pixel + 2)).length /
      pixels.length
    );
  };
  return mean(eachSecond.slice(1).map((after, second) => changed(at(eachSecond, second), after)));
}

/**
 * The share of a grey picture's edge energy that a further blur takes away, along its worse axis. A blurred picture has
 * little to lose. Squares let a sharp subject outweigh a soft background, and the ratio does not depend on contrast.
 */
export function sharpnessOf(grey: Uint8Array, width: number, height: number): number {
  const along = (step: number, columns: number, rows: number): number => {
    let [edges, left] = [0, 0];
    const half = (BLUR_WIDTH - 1) / 2;
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++) {
        const level = (offset: number): number => grey[row * width + column + offset * step] as number;
        edges += (level(half + 1) - level(half)) ** 2;
        // The step between two neighbouring box means.
        left += ((level(BLUR_WIDTH) - level(0)) / BLUR_WIDTH) ** 2;
      }
    }
    return edges === 0 ? 0 : Math.max(0, 1 - left / edges);
  };
  return Math.min(along(1, width - BLUR_WIDTH, height), along(width, width, height - BLUR_WIDTH));
}

/** A perceptual hash, in two halves. It survives a change of size, codec or brightness. */
export type Look = [number, number];

const waves = (length: number): number[][] =>
  range(HASH_SIDE).map((wave) => range(length).map((place) => Math.cos((Math.PI * wave * (place + 0.5)) / length)));
const [ACROSS, DOWN] = [waves(THUMBNAIL.width), waves(THUMBNAIL.height)];

/** Each bit says whether one of the lowest frequencies of the cosine transform is above their median. */
export function lookOf(thumbnail: Uint8Array): Look {
  const dot = (a: number[], b: number[]): number => a.reduce((total, value, place) => total + value * at(b, place), 0);
  const grey = (pixel: number): number =>
    at(thumbnail, 3 * pixel) + at(thumbnail, 3 * pixel + 1) + at(thumbnail, 3 * pixel + 2);
  const rows = range(THUMBNAIL.height).map((row) =>
    range(THUMBNAIL.width).map((column) => grey(row * THUMBNAIL.width + column)),
  );
  const spectrum = ACROSS.map((across) => rows.map((row) => dot(row, across)))
    .flatMap((column) => DOWN.map((down) => dot(column, down)))
    .slice(1);
  const median = quantile(spectrum, 0.5);
  const bits = (values: number[]): number => values.reduce((word, value) => (word << 1) | Number(value > median), 0);
  return [bits(spectrum.slice(0, 32)), bits(spectrum.slice(32))];
}

/** Whether most sampled moments of one clip appear somewhere in the other, so that a trimmed copy matches too. */
export function looksLike(clip: Look[], other: Look[]): boolean {
  let found = 0;
  for (let moment = 0; moment < LOOKS_COMPARED; moment++) {
    const [high, low] = at(clip, Math.floor(((moment + 0.5) * clip.length) / LOOKS_COMPARED));
    if (other.some((look) => countBits(high ^ look[0]) + countBits(low ^ look[1]) <= MOST_BITS_APART)) found++;
  }
  return found > LOOKS_COMPARED / 2;
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
