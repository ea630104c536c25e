export type Rgb = readonly [red: number, green: number, blue: number];

export interface Point {
  x: number;
  y: number;
}

/** What a clip shows: a title, a group of like shapes that move together, and a sign to one side of them. */
export interface Scene {
  title: string;
  colour: Colour;
  shape: Shape;
  count: number;
  direction: Direction;
  word: string;
  side: Side;
}

export const PAPER: Rgb = [255, 255, 255];
export const INK: Rgb = [0, 0, 0];
export const BACKDROP: Rgb = [20, 20, 20];

export const COLOURS = {
  red: [235, 35, 35],
  orange: [255, 140, 0],
  yellow: [250, 235, 30],
  green: [40, 190, 60],
  blue: [40, 110, 255],
  purple: [160, 60, 225],
} as const satisfies Record<string, Rgb>;

/** Whether a shape covers a point. Each has its centre of mass at the origin, and y points down. */
export const SHAPES = {
  circle: (x, y) => Math.hypot(x, y) <= 1,
  square: (x, y) => Math.max(Math.abs(x), Math.abs(y)) <= 0.89,
  triangle: (x, y) => y <= 0.6 && Math.sqrt(3) * Math.abs(x) <= y + 1.2,
  cross: (x, y) => Math.max(Math.abs(x), Math.abs(y)) <= 1.11 && Math.min(Math.abs(x), Math.abs(y)) <= 0.33,
  // A five-pointed star is what lies inside at least four of the five lines that draw it.
  star: (x, y) => [0, 1, 2, 3, 4].filter((line) => along((line * 2 * Math.PI) / 5, x, y) <= 0.39).length >= 4,
} as const satisfies Record<string, (x: number, y: number) => boolean>;

export const DIRECTIONS = {
  left: { x: -1, y: 0 },
  right: { x: 1, y: 0 },
  up: { x: 0, y: -1 },
  down: { x: 0, y: 1 },
} as const satisfies Record<string, Point>;

export const COUNTS = [2, 3, 4, 5, 6];

/** Where the sign is, in the words of an answer. */
export const SIDES = {
  above: "above the shapes",
  below: "below the shapes",
  left: "left of the shapes",
  right: "right of the shapes",
} as const;

/** A sign's word is offered with those of its family, which differ from it in one letter. */
export const WORD_FAMILIES = [
  "BAKE CAKE LAKE WAKE",
  "BELL SELL TELL WELL",
  "BOAT COAT GOAT MOAT",
  "BOOK COOK HOOK LOOK",
  "CARD CARE CARS CART",
  "GATE GAME GAZE GAVE",
  "HAND LAND SAND BAND",
  "KING RING SING WING",
  "MAIL NAIL SAIL TAIL",
  "NEST REST TEST VEST",
  "SEAL SEAM SEAT SEAS",
  "TIDE TILE TIME TIRE",
].map((family) => family.split(" "));

export type Colour = keyof typeof COLOURS;
export type Shape = keyof typeof SHAPES;
export type Direction = keyof typeof DIRECTIONS;
export type Side = keyof typeof SIDES;

export function namesOf<Name extends string>(table: Record<Name, unknown>): Name[] {
  return Object.keys(table) as Name[];
}

function along(angle: number, x: number, y: number): number {
  return x * Math.sin(angle) - y * Math.cos(angle);
}
