// The metrics of a grid, or of one stratum of it.
import type {
  BudgetCondition,
  BudgetStratum,
  Churn,
  RegressionRate,
  TrajectoryCount,
} from "../../../../protos/types.ts";
import { at, groupBy } from "../../../base/collections.ts";
import { headroomOf, type Pooled, pick, pool, withOracle } from "../../../statistics/pooled.ts";
import { mean, sum } from "../../../statistics/summary.ts";
import { TEXT } from "../conditions.ts";
import { type ItemLabels, reaches, TRAJECTORY_CLASSES } from "../labels.ts";
import { type Grid, ladderOf, NOTIONAL_SECONDS, visualColumns } from "../table.ts";
import { equalCostAlternatives, samplingAlternatives } from "./alternatives.ts";

export type GridFigures = Omit<BudgetStratum, "stratum" | "value">;

/** In points. */
const REGRESSION_DROPS = [1, 2, 5];
const MOST_TRAJECTORIES = 256;

/** `labels` follow the grid's rows. */
export function gridFigures(grid: Grid, labels: ItemLabels[]): GridFigures {
  const { rows, conditions: columns, continuous } = grid;
  if (rows.length === 0) return noFigures(grid);
  const scores = pool(rows, (row) => withOracle(row.scores));
  const conditions = columns.map((_, column) => conditionFigures(grid, labels, column, scores(column + 1)));
  const bestFixed = scores((means) => Math.max(...means.slice(1)));
  const [oracle, headroom] = [scores(0), scores(headroomOf)];
  const visual = visualColumns(grid);
  const hasBoth = visual.length > 0 && visual.length < columns.length;
  const hasSteps = grid.levels.length > 1;

  const flags = pool(labels, (own) => [own.confused, own.overwritten, own.terminalRegression].map(Number));
  const [confusion, overwrite, terminal] = [hasSteps, hasBoth, hasSteps].map((isDefined, flag) =>
    isDefined && !continuous ? flags(flag) : undefined,
  );
  const count = (isCounted: (own: ItemLabels) => boolean): number => labels.filter(isCounted).length;
  const counts = {
    oracle: count(({ bestCondition }) => bestCondition !== undefined),
    confused: count(({ confused }) => confused),
    overwritten: count(({ overwritten }) => overwritten),
    terminalRegressions: count(({ terminalRegression }) => terminalRegression),
  };
  return {
    items: rows.length,
    clips: new Set(rows.map(({ clip }) => clip)).size,
    conditions,
    bestFixed: bestFixed.value,
    bestFixedCondition: conditions.find(({ accuracy }) => accuracy === bestFixed.value)?.condition,
    oracle: oracle.value,
    headroom: headroom.value,
    headroomWithoutText: hasBoth
      ? pool(rows, (row) => withOracle(pick(row.scores, visual)))(headroomOf).value
      : undefined,
    confusion: confusion?.value,
    textOverwrite: overwrite?.value,
    terminalRegression: terminal?.value,
    counts: continuous ? undefined : counts,
    intervals: {
      bestFixed: bestFixed.interval,
      oracle: oracle.interval,
      headroom: headroom.interval,
      confusion: confusion?.interval,
      textOverwrite: overwrite?.interval,
      terminalRegression: terminal?.interval,
    },
    churn: continuous ? [] : churnOf(grid),
    classes: (continuous ? [] : TRAJECTORY_CLASSES).map((trajectoryClass) => ({
      trajectoryClass,
      items: count((own) => own.trajectoryClass === trajectoryClass),
    })),
    regressions: continuous && hasSteps ? regressionRates(labels) : [],
    equalCost: equalCostAlternatives(grid),
    sampling: samplingAlternatives(grid),
  };
}

export function trajectoryCounts(labels: ItemLabels[]): TrajectoryCount[] {
  const trajectories = labels.flatMap(({ trajectory }) => trajectory ?? []).sort();
  return [...groupBy(trajectories, (trajectory) => trajectory)]
    .map(([trajectory, { length }]) => ({ trajectory, items: length }))
    .sort((a, b) => b.items - a.items)
    .slice(0, MOST_TRAJECTORIES)
    .sort((a, b) => (a.trajectory < b.trajectory ? -1 : 1));
}

function noFigures({ conditions }: Grid): GridFigures {
  return {
    items: 0,
    clips: 0,
    conditions: conditions.map(({ name, budget }) => {
      const frames = budget?.frames ?? NOTIONAL_SECONDS * (budget?.fps ?? 0);
      return { condition: name, frames, cost: frames * (budget?.pixels ?? 0), bestFor: 0 };
    }),
    intervals: {},
    churn: [],
    classes: [],
    regressions: [],
    equalCost: [],
    sampling: [],
  };
}

function conditionFigures(grid: Grid, labels: ItemLabels[], column: number, accuracy: Pooled): BudgetCondition {
  const { rows, conditions, continuous } = grid;
  const { name } = at(conditions, column);
  const overwritten = rows.filter(({ scores }) => at(scores, 0) > at(scores, column)).length;
  const canOverwrite = !continuous && column > 0 && at(conditions, 0).name === TEXT;
  return {
    condition: name,
    accuracy: accuracy.value,
    interval: accuracy.interval,
    correct: continuous ? undefined : sum(rows.map(({ scores }) => at(scores, column))),
    frames: mean(rows.map(({ frames }) => at(frames, column))),
    cost: mean(rows.map(({ costs }) => at(costs, column))),
    textOverwrite: canOverwrite ? (100 * overwritten) / rows.length : undefined,
    bestFor: labels.filter(({ bestCondition }) => bestCondition === name).length,
  };
}

function churnOf(grid: Grid): Churn[] {
  const ladder = ladderOf(grid);
  return ladder.slice(1).map((to, step) => {
    const from = at(ladder, step);
    const count = (before: number, after: number): number =>
      grid.rows.filter(({ scores }) => scores[from] === before && scores[to] === after).length;
    return {
      from: at(grid.conditions, from).name,
      to: at(grid.conditions, to).name,
      wrongToCorrect: count(0, 1),
      correctToWrong: count(1, 0),
      stayedCorrect: count(1, 1),
      stayedWrong: count(0, 0),
    };
  });
}

function regressionRates(labels: ItemLabels[]): RegressionRate[] {
  return REGRESSION_DROPS.map((drop) => {
    const regresses = ({ largestDrop }: ItemLabels): boolean => reaches(largestDrop, drop);
    const { value, interval } = pool(labels, (own) => [Number(regresses(own))])(0);
    return { drop, rate: value, items: labels.filter(regresses).length, interval };
  });
}
