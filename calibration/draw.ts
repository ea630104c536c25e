import { at, range } from "../core/collections.ts";
import { GLYPH_COLUMNS, GLYPH_ROWS, isInked } from "./font.ts";
import {
  BACKDROP,
  BANNER,
  BANNER_HEIGHT,
  COLOURS,
  DIRECTIONS,
  DOT,
  dotCorner,
  GRID,
  INK,
  type Point,
  type Rgb,
  type Scene,
  SHAPE_RADIUS,
  SHAPES,
} from "./scene.ts";

const PIXELS_PER_UNIT = 2;
export const VIDEO = { width: GRID.width * PIXELS_PER_UNIT, height: GRID.height * PIXELS_PER_UNIT, fps: 8 };

const FRAMES = 16;
const UNITS_PER_FRAME = 3;
/** Each shape has a square cell of this side to itself. */
const CELL = 24;
const SHAPES_PER_ROW = 3;

/** The frames of a scene's clip, as raw RGB. */
export function drawClip(scene: Scene): Buffer[] {
  const backdrop = drawBackdrop(scene.title);
  const cell = drawCell(scene);
  const heading = DIRECTIONS[scene.direction];
  return range(FRAMES).map((index) => {
    const frame = Buffer.from(backdrop);
    const travelled = Math.round((index - (FRAMES - 1) / 2) * UNITS_PER_FRAME);
    for (const { x, y } of cellCorners(scene.count)) {
      paste(frame, cell, { x: x + heading.x * travelled, y: y + heading.y * travelled }, CELL);
    }
    return frame;
  });
}

/** Where the cells are halfway through the clip: in centred rows below the banner. */
function cellCorners(count: number): Point[] {
  const rows = count <= SHAPES_PER_ROW ? [count] : [Math.ceil(count / 2), Math.floor(count / 2)];
  const top = (BANNER_HEIGHT + GRID.height - rows.length * CELL) / 2;
  return rows.flatMap((length, row) =>
    range(length).map((column) => ({ x: (GRID.width - length * CELL) / 2 + column * CELL, y: top + row * CELL })),
  );
}

function drawBackdrop(title: string): Buffer {
  const frame = Buffer.concat([
    plain(GRID.width, BANNER_HEIGHT, BANNER),
    plain(GRID.width, GRID.height - BANNER_HEIGHT, BACKDROP),
  ]);
  const dot = plain(DOT, DOT, INK);
  for (const [place, character] of [...title].entries()) {
    for (const row of range(GLYPH_ROWS)) {
      for (const column of range(GLYPH_COLUMNS)) {
        if (isInked(character, column, row)) paste(frame, dot, dotCorner(place, column, row), DOT);
      }
    }
  }
  return frame;
}

/** One shape on the backdrop. Nine samples a pixel smooth its edges. */
function drawCell({ shape, colour }: Scene): Buffer {
  const side = CELL * PIXELS_PER_UNIT;
  const samples = (pixel: number): number[] =>
    [1 / 6, 3 / 6, 5 / 6].map((part) => (pixel + part - side / 2) / (SHAPE_RADIUS * PIXELS_PER_UNIT));
  const channels = range(side * side).flatMap((pixel) => {
    const hits = samples(Math.floor(pixel / side)).flatMap((y) =>
      samples(pixel % side).filter((x) => SHAPES[shape](x, y)),
    );
    return BACKDROP.map((dark, channel) =>
      Math.round(dark + ((at(COLOURS[colour], channel) - dark) * hits.length) / 9),
    );
  });
  return Buffer.from(channels);
}

function plain(width: number, height: number, colour: Rgb): Buffer {
  return Buffer.alloc(width * height * PIXELS_PER_UNIT ** 2 * 3, Buffer.from(colour));
}

function paste(frame: Buffer, square: Buffer, corner: Point, side: number): void {
  const rowBytes = side * PIXELS_PER_UNIT * 3;
  for (let row = 0; row < side * PIXELS_PER_UNIT; row++) {
    const pixel = (corner.y * PIXELS_PER_UNIT + row) * VIDEO.width + corner.x * PIXELS_PER_UNIT;
    square.copy(frame, pixel * 3, row * rowBytes, (row + 1) * rowBytes);
  }
}
