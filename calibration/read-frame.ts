import sharp from "sharp";
import { at, range } from "../core/base/collections.ts";
import { sum } from "../core/statistics/summary.ts";
import { CHARACTERS, GLYPH_COLUMNS, GLYPH_ROWS, isInked } from "./probes/font.ts";
import {
  BANNER,
  type Box,
  dotBox,
  GRID,
  type Line,
  SHAPE_RADIUS,
  STAGES,
  TIME_CODE,
  TIME_CODE_GREY,
  TITLE,
  wordLine,
} from "./probes/layout.ts";
import {
  BACKDROP,
  COLOURS,
  type Colour,
  namesOf,
  type Point,
  type Rgb,
  type Scene,
  SHAPES,
  type Shape,
  SIDES,
  type Side,
} from "./probes/scene.ts";
import { placeInRound } from "./probes/titles.ts";

/** What one frame shows of a scene. */
export interface Sighting extends Omit<Scene, "direction"> {
  /** The middle of the group of shapes. */
  centre: Point;
  moment: number;
}

export interface FrameReading {
  width: number;
  height: number;
  meanColour: Rgb;
  /** Absent when the frame is not of a generated probe. */
  sighting?: Sighting;
}

/** RGB, one pixel for each unit of the grid. */
type Picture = Buffer;

/** Smaller bright patches are noise from compression. */
const SMALLEST_SHAPE = 25;
const DOTS = range(GLYPH_ROWS).flatMap((row) => range(GLYPH_COLUMNS).map((column) => ({ row, column })));
/** For each character, the numbers of the dots that it inks. */
const INKED = CHARACTERS.map((character) => ({
  character,
  dots: DOTS.flatMap(({ column, row }, dot) => (isInked(character, column, row) ? [dot] : [])),
}));

export async function readFrame(image: Buffer): Promise<FrameReading> {
  const decoder = sharp(image);
  const { width, height } = await decoder.metadata();
  const picture = await decoder
    .resize({ ...GRID, fit: "fill" })
    .removeAlpha()
    .toColourspace("srgb")
    .raw()
    .toBuffer();
  return { width, height, meanColour: meanColourOf(picture, { x: 0, y: 0, ...GRID }), sighting: sight(picture) };
}

function sight(picture: Picture): Sighting | undefined {
  if (lightOf(picture, BANNER) < 128) return undefined;
  const title = readLine(picture, TITLE);
  if (placeInRound(title) === undefined) return undefined;
  const side = readSide(picture);
  const { room } = STAGES[side];
  const colour = readColour(picture, room);
  // Outlines go by brightness, which H.264 and JPEG keep sharper than colour.
  const patches = brightPatches(picture, room, (luma(BACKDROP) + luma(COLOURS[colour])) / 2);
  if (patches.length === 0) return undefined;
  const shapes = { colour, shape: readShape(patches), count: patches.length, centre: centreOf(patches.flat()) };
  return { title, side, word: readLine(picture, wordLine(side)), ...shapes, moment: readMoment(picture) };
}

function readLine(picture: Picture, line: Line): string {
  const letters = range(line.length).map((place) => {
    const ink = DOTS.map(({ column, row }) => 128 - lightOf(picture, dotBox(line, place, column, row)));
    return best(INKED, ({ dots }) => sum(dots.map((dot) => at(ink, dot)))).character;
  });
  return letters.join("");
}

/** The top edge of the plate is the only place that is bright in all three channels. */
function readSide(picture: Picture): Side {
  return best(namesOf(SIDES), (side) => Math.min(...meanColourOf(picture, { ...STAGES[side].plate, height: 3 })));
}

function readMoment(picture: Picture): number {
  const threshold = (luma(BACKDROP) + TIME_CODE_GREY) / 2;
  return sum(TIME_CODE.map((box, bit) => (lightOf(picture, box) > threshold ? 2 ** bit : 0)));
}

/** The colour of the palette that the most pixels come near. */
function readColour(picture: Picture, room: Box): Colour {
  const lit = pixelsWhere(picture, room, (red, green, blue) => Math.max(red, green, blue) > 128);
  return best(namesOf(COLOURS), (name) => {
    let nearness = 0;
    for (const pixel of lit) {
      let distance = 0;
      for (let channel = 0; channel < 3; channel++) {
        distance += (at(picture, pixel * 3 + channel) - at(COLOURS[name], channel)) ** 2;
      }
      nearness += 1 / (1 + distance / 1000);
    }
    return nearness;
  });
}

/** The connected regions that are brighter than the threshold, as the numbers of their pixels. */
function brightPatches(picture: Picture, room: Box, threshold: number): number[][] {
  const unclaimed = new Set(pixelsWhere(picture, room, (...pixel) => luma(pixel) > threshold));
  const patches: number[][] = [];
  for (const first of unclaimed) {
    unclaimed.delete(first);
    const patch = [first];
    for (const pixel of patch) {
      for (const step of [-1, 1, -GRID.width, GRID.width]) if (unclaimed.delete(pixel + step)) patch.push(pixel + step);
    }
    patches.push(patch);
  }
  return patches.filter((patch) => patch.length >= SMALLEST_SHAPE);
}

/** The shape whose outline agrees with the largest patch at the most pixels around it. */
function readShape(patches: number[][]): Shape {
  const patch = best(patches, ({ length }) => length);
  const centre = centreOf(patch);
  const bright = new Set(patch);
  const reach = Math.ceil(SHAPE_RADIUS * 1.3);
  const near = (middle: number): number[] => range(2 * reach + 1).map((step) => Math.round(middle) + step - reach);
  const around = near(centre.y).flatMap((y) => near(centre.x).map((x) => ({ x, y })));
  return best(namesOf(SHAPES), (name) => {
    const covers = ({ x, y }: Point): boolean =>
      SHAPES[name]((x - centre.x) / SHAPE_RADIUS, (y - centre.y) / SHAPE_RADIUS);
    return around.filter((point) => covers(point) === bright.has(point.y * GRID.width + point.x)).length;
  });
}

function centreOf(pixels: number[]): Point {
  return {
    x: sum(pixels.map((pixel) => pixel % GRID.width)) / pixels.length,
    y: sum(pixels.map((pixel) => Math.floor(pixel / GRID.width))) / pixels.length,
  };
}

function pixelsWhere(picture: Picture, box: Box, holds: (...pixel: Rgb) => boolean): number[] {
  const pixels: number[] = [];
  visit(picture, box, (pixel, red, green, blue) => {
    if (holds(red, green, blue)) pixels.push(pixel);
  });
  return pixels;
}

function meanColourOf(picture: Picture, box: Box): Rgb {
  let [reds, greens, blues] = [0, 0, 0];
  visit(picture, box, (_pixel, red, green, blue) => {
    reds += red;
    greens += green;
    blues += blue;
  });
  const area = box.width * box.height;
  return [reds / area, greens / area, blues / area];
}

function visit(picture: Picture, { x, y, width, height }: Box, see: (pixel: number, ...colour: Rgb) => void): void {
  for (let row = y; row < y + height; row++) {
    for (let pixel = row * GRID.width + x; pixel < row * GRID.width + x + width; pixel++) {
      see(pixel, picture[pixel * 3] ?? 0, picture[pixel * 3 + 1] ?? 0, picture[pixel * 3 + 2] ?? 0);
    }
  }
}

function lightOf(picture: Picture, box: Box): number {
  return luma(meanColourOf(picture, box));
}

function luma(colour: Rgb): number {
  return 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2];
}

function best<T>(candidates: T[], scoreOf: (candidate: T) => number): T {
  const scores = candidates.map(scoreOf);
  return at(candidates, scores.indexOf(Math.max(...scores)));
}
