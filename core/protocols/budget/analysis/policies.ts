// The ways to spend frames that a stored grid can replay.
import type { Cascade, CascadeAxis, CascadeRule } from "../../../../protos/types.ts";
import { at, range } from "../../../base/collections.ts";
import { pick } from "../../../statistics/pooled.ts";
import { type Grid, type GridRow, ladderOf, visualColumns } from "../table.ts";

export interface Policy {
  rule: CascadeRule;
  /** Columns of the grid. */
  stages: number[];
  threshold?: number;
  /** The stage, from 0, whose answer is used for this row of the grid. */
  exit(row: number): number;
}

const THRESHOLDS = [0.1, 0.3, 0.5, 0.7, 0.9, 0.99];
/** Cascades grow with the cube of this. */
const MOST_STAGES = 12;
const ROUNDING = 1e-9;

/** Every fixed condition, and every cascade of two or three visual conditions that the results can decide. */
export function policiesOf(grid: Grid): Policy[] {
  const { rows, conditions, continuous } = grid;
  const fixed = conditions.map((_, column): Policy => ({ rule: "fixed", stages: [column], exit: () => 0 }));
  if (continuous) return fixed;
  const columns = spread(visualColumns(grid), MOST_STAGES);
  const pairs = columns.flatMap((first, index) => columns.slice(index + 1).map((second) => [first, second]));
  const triples = pairs.flatMap((pair) => columns.filter((last) => last > at(pair, 1)).map((last) => [...pair, last]));
  const ladder = ladderOf(grid).filter((column) => at(conditions, column).budget);

  const trials = conditions.map((_, column) => rows.map((row) => at(row.trials, column)));
  const hasChoices = trials.map((own) =>
    own.every(({ outcome, choice }) => choice !== undefined || (outcome !== "correct" && outcome !== "wrong")),
  );
  const agreement = (stages: number[]): Policy => {
    const [first, second] = [at(trials, at(stages, 0)), at(trials, at(stages, 1))];
    const agree = (row: number): boolean =>
      first[row]?.choice !== undefined && first[row].choice === second[row]?.choice;
    return { rule: "agreement", stages, exit: (row) => (agree(row) ? 1 : 2) };
  };
  // A reply that chose nothing is never a reason to stop.
  const margins = trials.map((own) => own.map((trial) => (trial.choice ? marginOf(trial.optionProbabilities) : 0)));
  const hasMargins = margins.map((own) => own.some((margin) => margin > 0));
  const byMargin = (stages: number[]): Policy[] =>
    THRESHOLDS.map((threshold) => ({
      rule: "margin",
      stages,
      threshold,
      exit: firstThat(stages, (row, column) => at(at(margins, column), row) > threshold - ROUNDING),
    }));
  const gated = (stages: number[]): Policy => ({
    rule: "oracle-gated",
    stages,
    exit: firstThat(stages, (row, column) => at(rows, row).scores[column] === 1),
  });
  const decidedBy = (known: boolean[]) => (stages: number[]) => pick(known, stages.slice(0, -1)).every(Boolean);
  return [
    ...fixed,
    ...triples.filter(decidedBy(hasChoices)).map(agreement),
    ...[...pairs, ...triples].filter(decidedBy(hasMargins)).flatMap(byMargin),
    ...[...pairs, ...triples, ...(ladder.length > 3 ? [ladder] : [])].map(gated),
  ];
}

export function scoreUnder({ stages, exit }: Policy, { scores }: GridRow, row: number): number {
  return at(scores, at(stages, exit(row)));
}

/** A policy's accuracy and cost on these rows of the grid. */
export function replay(policy: Policy, grid: Grid, numbers: number[]): Cascade {
  const { rule, stages, threshold } = policy;
  const totals = { score: 0, stopped: 0, sharedFrames: 0, sharedCost: 0, paidFrames: 0, paidCost: 0 };
  for (const number of numbers) {
    const { scores, frames, costs } = at(grid.rows, number);
    const exit = policy.exit(number);
    const column = at(stages, exit);
    totals.score += at(scores, column);
    totals.stopped += Number(exit < stages.length - 1);
    totals.sharedFrames += at(frames, column);
    totals.sharedCost += at(costs, column);
    for (let stage = 0; stage <= exit; stage++) {
      totals.paidFrames += at(frames, at(stages, stage));
      totals.paidCost += at(costs, at(stages, stage));
    }
  }
  const names = pick(grid.conditions, stages).map(({ name }) => name);
  const items = numbers.length;
  return {
    name: nameOf(policy, names),
    rule,
    stages: names,
    threshold,
    axis: axisOf(grid, stages),
    accuracy: (100 * totals.score) / items,
    correct: grid.continuous ? undefined : totals.score,
    stopped: totals.stopped,
    stopRate: (100 * totals.stopped) / items,
    sharedFrames: totals.sharedFrames / items,
    sharedCost: totals.sharedCost / items,
    paidFrames: totals.paidFrames / items,
    paidCost: totals.paidCost / items,
  };
}

function firstThat(stages: number[], stops: (row: number, column: number) => boolean): Policy["exit"] {
  return (row) => stages.findIndex((column, stage) => stage === stages.length - 1 || stops(row, column));
}

function marginOf(probabilities: Record<string, number> = {}): number {
  const [top = 0, second = 0] = Object.values(probabilities).sort((a, b) => b - a);
  return top - second;
}

/** Picks evenly spaced columns, including the first and the last. */
function spread(columns: number[], most: number): number[] {
  if (columns.length <= most) return columns;
  return range(most).map((index) => at(columns, Math.round((index * (columns.length - 1)) / (most - 1))));
}

function nameOf({ rule, threshold }: Policy, stages: string[]): string {
  if (rule === "fixed") return at(stages, 0);
  const test = rule === "margin" ? `margin ≥ ${threshold} ` : rule === "agreement" ? "agree" : "oracle";
  return `${test}(${stages.slice(0, -1).join(", ")}) → ${stages.at(-1)}`;
}

function axisOf({ conditions }: Grid, stages: number[]): CascadeAxis | undefined {
  const budgets = pick(conditions, stages).flatMap(({ budget }) => budget ?? []);
  const frames = new Set(budgets.map(({ frames, fps }) => `${frames} ${fps}`)).size > 1;
  const resolution = new Set(budgets.map(({ pixels }) => pixels)).size > 1;
  return ([undefined, "frames", "resolution", "both"] as const)[Number(frames) + 2 * Number(resolution)];
}
