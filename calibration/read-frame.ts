import sharp from "sharp";
import { at, range } from "../core/collections.ts";
import { CHARACTERS, GLYPH_COLUMNS, GLYPH_ROWS, isInked } from "./font.ts";
import {
  BACKDROP,
  BANNER_HEIGHT,
  COLOURS,
  type Colour,
  DOT,
  dotCorner,
  GRID,
  namesOf,
  type Point,
  type Rgb,
  SHAPE_RADIUS,
  SHAPES,
  type Shape,
  TITLE_LENGTH,
} from "./scene.ts";
import { placeInRound } from "./titles.ts";

/** What one frame shows of a scene. */
export interface Sighting {
  title: string;
  colour: Colour;
  shape: Shape;
  count: number;
  /** The middle of the group of shapes. */
  centre: Point;
}

export interface FrameReading {
  width: number;
  height: number;
  meanColour: Rgb;
  /** Absent when the frame is not of a generated clip. */
  sighting?: Sighting;
}

/** RGB, one pixel for each unit of the grid. */
type Picture = Buffer;

/** The first row that the banner's edge does not bleed into. */
const STAGE_TOP = BANNER_HEIGHT + 1;
/** Smaller bright patches are noise from compression. */
const SMALLEST_SHAPE = 30;

export async function readFrame(image: Buffer): Promise<FrameReading> {
  const decoder = sharp(image);
  const { width, height } = await decoder.metadata();
  const picture = await decoder
    .resize({ ...GRID, fit: "fill" })
    .removeAlpha()
    .toColourspace("srgb")
    .raw()
    .toBuffer();
  return { width, height, meanColour: meanColourOf(picture), sighting: sight(picture) };
}

function meanColourOf(picture: Picture): Rgb {
  const mean = (channel: number): number => {
    let sum = 0;
    for (let start = channel; start < picture.length; start += 3) sum += at(picture, start);
    return (3 * sum) / picture.length;
  };
  return [mean(0), mean(1), mean(2)];
}

function sight(picture: Picture): Sighting | undefined {
  const title = readTitle(picture);
  if (placeInRound(title) === undefined) return undefined;
  const colour = readColour(picture);
  // Outlines go by brightness, which H.264 and JPEG keep sharper than colour.
  const patches = brightPatches(picture, (luma(BACKDROP) + luma(COLOURS[colour])) / 2);
  if (patches.length === 0) return undefined;
  return { title, colour, shape: readShape(patches), count: patches.length, centre: centreOf(patches.flat()) };
}

function readTitle(picture: Picture): string {
  const dots = range(GLYPH_ROWS).flatMap((row) => range(GLYPH_COLUMNS).map((column) => ({ row, column })));
  const letters = range(TITLE_LENGTH).map((place) => {
    const seen = dots.map((dot) => ({ ...dot, ink: inkAt(picture, dotCorner(place, dot.column, dot.row)) }));
    return best(CHARACTERS, (character) =>
      total(seen, ({ column, row, ink }) => (isInked(character, column, row) ? ink : 1 - ink)),
    );
  });
  return letters.join("");
}

/** How dark a dot is, from 0 to 1. */
function inkAt(picture: Picture, { x, y }: Point): number {
  const light = total(range(DOT * DOT), (pixel) =>
    luma(rgbAt(picture, x + (pixel % DOT), y + Math.floor(pixel / DOT))),
  );
  return 1 - light / (DOT * DOT * 255);
}

/** The colour of the palette that the most pixels come near. */
function readColour(picture: Picture): Colour {
  const lit: Rgb[] = [];
  for (let y = STAGE_TOP; y < GRID.height; y++) {
    for (let x = 0; x < GRID.width; x++) {
      const pixel = rgbAt(picture, x, y);
      if (Math.max(...pixel) > 128) lit.push(pixel);
    }
  }
  return best(namesOf(COLOURS), (name) => {
    const [red, green, blue] = COLOURS[name];
    return total(lit, ([r, g, b]) => 1 / (1 + ((r - red) ** 2 + (g - green) ** 2 + (b - blue) ** 2) / 1000));
  });
}

/** The connected regions below the banner that are brighter than the threshold. */
function brightPatches(picture: Picture, threshold: number): Point[][] {
  const unclaimed = new Set<number>();
  for (let y = STAGE_TOP; y < GRID.height; y++) {
    for (let x = 0; x < GRID.width; x++) if (luma(rgbAt(picture, x, y)) > threshold) unclaimed.add(y * GRID.width + x);
  }
  const patches: Point[][] = [];
  for (const first of unclaimed) {
    unclaimed.delete(first);
    const patch = [first];
    for (const pixel of patch) {
      for (const step of [-1, 1, -GRID.width, GRID.width]) if (unclaimed.delete(pixel + step)) patch.push(pixel + step);
    }
    patches.push(patch.map((pixel) => ({ x: pixel % GRID.width, y: Math.floor(pixel / GRID.width) })));
  }
  return patches.filter((patch) => patch.length >= SMALLEST_SHAPE);
}

/** The shape whose outline agrees with the largest patch at the most pixels around it. */
function readShape(patches: Point[][]): Shape {
  const patch = best(patches, ({ length }) => length);
  const centre = centreOf(patch);
  const bright = new Set(patch.map(({ x, y }) => y * GRID.width + x));
  const reach = Math.ceil(SHAPE_RADIUS * 1.3);
  const near = (middle: number): number[] => range(2 * reach + 1).map((step) => Math.round(middle) + step - reach);
  const around = near(centre.y).flatMap((y) => near(centre.x).map((x) => ({ x, y })));
  return best(namesOf(SHAPES), (name) =>
    total(around, ({ x, y }) => {
      const covered = SHAPES[name]((x - centre.x) / SHAPE_RADIUS, (y - centre.y) / SHAPE_RADIUS);
      return Number(covered === bright.has(y * GRID.width + x));
    }),
  );
}

function centreOf(points: Point[]): Point {
  return { x: total(points, ({ x }) => x) / points.length, y: total(points, ({ y }) => y) / points.length };
}

function rgbAt(picture: Picture, x: number, y: number): Rgb {
  const start = (y * GRID.width + x) * 3;
  return [at(picture, start), at(picture, start + 1), at(picture, start + 2)];
}

function luma([red, green, blue]: Rgb): number {
  return 0.299 * red + 0.587 * green + 0.114 * blue;
}

function total<T>(values: T[], amountOf: (value: T) => number): number {
  return values.reduce((sum, value) => sum + amountOf(value), 0);
}

function best<T>(candidates: T[], scoreOf: (candidate: T) => number): T {
  const scores = candidates.map(scoreOf);
  return at(candidates, scores.indexOf(Math.max(...scores)));
}
