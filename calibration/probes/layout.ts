// Where things are in a frame. Drawing and reading share it.
import { range } from "../../core/base/collections.ts";
import { GLYPH_COLUMNS } from "./font.ts";
import { DIRECTIONS, type Point, type Scene, type Side } from "./scene.ts";

export interface Box extends Point {
  width: number;
  height: number;
}

/** A line of capitals, by its top left corner. */
export interface Line extends Point {
  length: number;
}

/** Lengths are in units of this grid, whatever the size of the frame. */
export const GRID = { width: 160, height: 120 };
export const BANNER: Box = { x: 0, y: 0, width: GRID.width, height: 22 };
export const TITLE: Line = { x: 14, y: 4, length: 11 };
/** The side of one dot of a letter. */
const DOT = 2;
/** The length that is 1 in the outlines of the shapes. */
export const SHAPE_RADIUS = 8;
/** Each shape has a square cell of this side to itself. */
export const CELL = 22;

const SHAPES_PER_ROW = 3;
const LONGEST_WAY = 48;
const SIGN = { width: 54, height: 20 };

/** By the side that the sign is on: its plate, and the room that it leaves to the shapes. */
export const STAGES: Record<Side, { plate: Box; room: Box }> = {
  above: { plate: { x: 53, y: 25, ...SIGN }, room: { x: 2, y: 47, width: 156, height: 68 } },
  below: { plate: { x: 53, y: 94, ...SIGN }, room: { x: 2, y: 24, width: 156, height: 68 } },
  left: { plate: { x: 3, y: 59, ...SIGN }, room: { x: 59, y: 24, width: 99, height: 91 } },
  right: { plate: { x: 103, y: 59, ...SIGN }, room: { x: 2, y: 24, width: 99, height: 91 } },
};

export function wordLine(side: Side): Line {
  const { x, y } = STAGES[side].plate;
  return { x: x + 4, y: y + 3, length: 4 };
}

/** One dot of the letter at `place`. */
export function dotBox({ x, y }: Line, place: number, column: number, row: number): Box {
  return { x: x + DOT * (place * (GLYPH_COLUMNS + 1) + column), y: y + DOT * row, width: DOT, height: DOT };
}

/** A faint strip along the bottom edge, whose cells are the bits of the frame's moment. */
export const TIME_CODE: Box[] = range(8).map((bit) => ({ x: 20 * bit, y: 116, width: 20, height: 4 }));
/** The grey of a bit that is set. */
export const TIME_CODE_GREY = 44;
export const LAST_MOMENT = 2 ** TIME_CODE.length - 1;

/** How far into its clip a frame is, from 0 to LAST_MOMENT. */
export function momentOf(index: number, frames: number): number {
  return Math.round((LAST_MOMENT * index) / (frames - 1));
}

/** The cells of the shapes, in centred rows, when they have gone this share of their way. */
export function cellCorners({ count, direction, side }: Scene, progress: number): Point[] {
  const { room } = STAGES[side];
  const rows = count <= SHAPES_PER_ROW ? [count] : [Math.ceil(count / 2), Math.floor(count / 2)];
  const heading = DIRECTIONS[direction];
  const slack = heading.x === 0 ? room.height - rows.length * CELL : room.width - Math.max(...rows) * CELL;
  const travelled = (progress - 0.5) * Math.min(LONGEST_WAY, slack);
  return rows.flatMap((length, row) =>
    range(length).map((column) => ({
      x: room.x + (room.width - length * CELL) / 2 + column * CELL + heading.x * travelled,
      y: room.y + (room.height - rows.length * CELL) / 2 + row * CELL + heading.y * travelled,
    })),
  );
}
