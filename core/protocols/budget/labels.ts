// What the budget does to each item.
import type { TrajectoryClass } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { TEXT } from "./conditions.ts";
import { arrangeGrid, costsMore, type Grid, type GridInput, type GridRow, ladderOf } from "./table.ts";

/** For continuous scores, "correct here and wrong there" reads as "a point or more better here than there". */
export interface ItemLabels {
  item: string;
  clip: string;
  task: string;
  /** 1 or 0 at each step of the ladder. Continuous scores have none, and no class. */
  trajectory: string | undefined;
  trajectoryClass: TrajectoryClass | undefined;
  /** Correct at some cost and wrong at a strictly higher one. */
  confused: boolean;
  /** Correct with `text` and wrong under some visual condition. */
  overwritten: boolean;
  /** Wrong at the highest cost and correct at a lower one. */
  terminalRegression: boolean;
  /** The cheapest condition with the item's highest score. An item that never scores has none. */
  bestCondition: string | undefined;
  /** The most points that it loses from some cost to a strictly higher one. */
  largestDrop: number;
}

const SHAPES = new Map<string, TrajectoryClass>([
  ["1", "always-correct"],
  ["0", "always-wrong"],
  ["01", "increasing"],
  ["10", "decreasing"],
  ["010", "inverted-u"],
  ["101", "u"],
]);

export const TRAJECTORY_CLASSES: TrajectoryClass[] = [...SHAPES.values(), "text-dominant", "other"];

/** 0.29 − 0.28 is just short of a point in floating point. */
const ROUNDING = 1e-9;

/** The labels of each item that has a reply under the whole grid, by item id. */
export function labelItems(input: GridInput): ItemLabels[] {
  const { grid } = arrangeGrid(input);
  return grid.rows.map((row) => labelRow(row, grid));
}

export function classOf(trajectory: string): TrajectoryClass {
  return SHAPES.get(trajectory.replace(/(.)\1+/g, "$1")) ?? (trajectory.startsWith("1") ? "text-dominant" : "other");
}

export function reaches(points: number, threshold: number): boolean {
  return points > threshold - ROUNDING;
}

/** Whether the first score is a point or more above the second. */
export function isBetter(score: number, than: number): boolean {
  return reaches(100 * (score - than), 1);
}

/** The item's best score at a strictly lower cost than this column's, or 0. */
export function bestBelow({ scores, costs }: GridRow, column: number): number {
  const cost = at(costs, column);
  return scores.reduce((best, score, other) => (costsMore(cost, at(costs, other)) ? Math.max(best, score) : best), 0);
}

export function labelRow(row: GridRow, grid: Omit<Grid, "rows">): ItemLabels {
  const { item, clip, task, scores, costs } = row;
  const marks = (columns: number[]): string => columns.map((column) => at(scores, column)).join("");
  // A frame rate may cost more than a fixed frame count for one item, and less for the next.
  const byOwnCost = (a: number, b: number): number =>
    Number(costsMore(at(costs, a), at(costs, b))) - Number(costsMore(at(costs, b), at(costs, a)));
  const ladder = ladderOf(grid);
  const ownLadder = ladder.toSorted(byOwnCost);
  const top = at(ownLadder, ladder.length - 1);
  const largestDrop = 100 * Math.max(0, ...scores.map((score, column) => bestBelow(row, column) - score));
  const highest = Math.max(...scores);
  const best = grid.levels
    .flat()
    .sort(byOwnCost)
    .find((column) => highest > 0 && scores[column] === highest);
  return {
    item,
    clip,
    task,
    trajectory: grid.continuous ? undefined : marks(ladder),
    trajectoryClass: grid.continuous ? undefined : classOf(marks(ownLadder)),
    confused: reaches(largestDrop, 1),
    overwritten: grid.conditions[0]?.name === TEXT && isBetter(at(scores, 0), Math.min(...scores)),
    terminalRegression: isBetter(bestBelow(row, top), at(scores, top)),
    bestCondition: best === undefined ? undefined : at(grid.conditions, best).name,
    largestDrop,
  };
}
