import { at, range } from "../../core/base/collections.ts";
import { GLYPH_COLUMNS, GLYPH_ROWS, isInked } from "./font.ts";
import {
  BANNER,
  type Box,
  CELL,
  cellCorners,
  dotBox,
  GRID,
  type Line,
  momentOf,
  SHAPE_RADIUS,
  STAGES,
  TIME_CODE,
  TIME_CODE_GREY,
  TITLE,
  wordLine,
} from "./layout.ts";
import { BACKDROP, COLOURS, INK, PAPER, type Point, type Rgb, type Scene, SHAPES } from "./scene.ts";

export interface ClipFormat {
  /** A multiple of the grid's. */
  width: number;
  frames: number;
}

/** Enough for the calibration model, and quick to draw. */
export const SMALL_CLIPS: ClipFormat = { width: 320, frames: 16 };
/** Enough for every budget of the matched grid to be another input, up to the cap of 302k pixels. */
export const FULL_CLIPS: ClipFormat = { width: 640, frames: 64 };

export function videoOf({ width }: ClipFormat): { width: number; height: number; fps: number } {
  return { width, height: (width * GRID.height) / GRID.width, fps: 8 };
}

/** The frames of a scene's clip as raw RGB, one at a time. */
export function* drawClip(scene: Scene, { width, frames }: ClipFormat = SMALL_CLIPS): Generator<Buffer> {
  const scale = width / GRID.width;
  const still = new Canvas(Buffer.alloc(GRID.width * GRID.height * scale ** 2 * 3, Buffer.from(BACKDROP)), scale);
  still.fill(BANNER, PAPER);
  still.write(scene.title, TITLE);
  still.fill(STAGES[scene.side].plate, PAPER);
  still.write(scene.word, wordLine(scene.side));
  const cell = drawCell(scene, scale);
  for (const index of range(frames)) {
    const frame = new Canvas(Buffer.from(still.pixels), scale);
    for (const corner of cellCorners(scene, index / (frames - 1))) frame.pasteCell(cell, corner);
    for (const [bit, box] of TIME_CODE.entries()) {
      if ((momentOf(index, frames) >> bit) & 1) frame.fill(box, [TIME_CODE_GREY, TIME_CODE_GREY, TIME_CODE_GREY]);
    }
    yield frame.pixels;
  }
}

/** One shape on the backdrop. Nine samples a pixel smooth its edges. */
function drawCell({ shape, colour }: Scene, scale: number): Buffer {
  const side = CELL * scale;
  const samples = range(side).map((pixel) =>
    [1 / 6, 3 / 6, 5 / 6].map((part) => (pixel + part - side / 2) / (SHAPE_RADIUS * scale)),
  );
  const cell = Buffer.alloc(side * side * 3);
  for (let pixel = 0; pixel < side * side; pixel++) {
    let hits = 0;
    for (const y of at(samples, Math.floor(pixel / side))) {
      for (const x of at(samples, pixel % side)) if (SHAPES[shape](x, y)) hits++;
    }
    for (const [channel, dark] of BACKDROP.entries()) {
      cell[pixel * 3 + channel] = Math.round(dark + ((at(COLOURS[colour], channel) - dark) * hits) / 9);
    }
  }
  return cell;
}

/** A frame's pixels, addressed in units of the grid. */
class Canvas {
  readonly pixels: Buffer;
  readonly #scale: number;

  constructor(pixels: Buffer, scale: number) {
    this.pixels = pixels;
    this.#scale = scale;
  }

  fill(box: Box, colour: Rgb): void {
    const pattern = Buffer.from(colour);
    for (const start of this.#rowStarts(box, box.height)) {
      this.pixels.fill(pattern, start, start + box.width * this.#scale * 3);
    }
  }

  write(text: string, line: Line): void {
    for (const [place, character] of [...text].entries()) {
      for (const row of range(GLYPH_ROWS)) {
        for (const column of range(GLYPH_COLUMNS)) {
          if (isInked(character, column, row)) this.fill(dotBox(line, place, column, row), INK);
        }
      }
    }
  }

  pasteCell(cell: Buffer, corner: Point): void {
    const rowBytes = CELL * this.#scale * 3;
    for (const [row, start] of this.#rowStarts(corner, CELL).entries()) {
      cell.copy(this.pixels, start, row * rowBytes, (row + 1) * rowBytes);
    }
  }

  #rowStarts({ x, y }: Point, height: number): number[] {
    const [left, top] = [Math.round(x * this.#scale), Math.round(y * this.#scale)];
    return range(height * this.#scale).map((row) => ((top + row) * GRID.width * this.#scale + left) * 3);
  }
}
