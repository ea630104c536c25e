// What each kind of selector may know of an item.
import type { SelectorKind } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { type Grid, type GridRow, ladderOf, visualColumns } from "../../protocols/budget/table.ts";
import { sum } from "../../statistics/summary.ts";
import { type Feature, featureOf, varies } from "./features.ts";

export interface SelectorFeature extends Feature {
  /** The conditions whose replies it reads. */
  reads: number[];
  needsTruth: boolean;
}

const MOST_TASKS = 50;

/** Each kind has the features of the one before it. A kind that would add none is left out. */
export function featuresByKind(grid: Grid, ofItems: Feature[]): [SelectorKind, SelectorFeature[]][] {
  const visual = visualColumns(grid);
  const steps = ladderOf(grid).filter((column) => visual.includes(column));
  // A probe at the top of the ladder would leave nothing to save.
  const probes = ladderOf(grid).filter(
    (column) => !steps.includes(column) || steps.slice(0, -1).slice(0, 2).includes(column),
  );
  const added: [SelectorKind, SelectorFeature[]][] = [
    ["upfront", [...ofItems, ...taskFeatures(grid.rows)].map((own) => ({ ...own, reads: [], needsTruth: false }))],
    ["probing", [...agreementFeatures(grid, probes), ...probes.flatMap((probe) => confidenceFeatures(grid, probe))]],
    ["upper-bound", truthFeatures(grid, probes, steps)],
  ];
  const known: SelectorFeature[] = [];
  return added.flatMap(([kind, features]): [SelectorKind, SelectorFeature[]][] => {
    const usable = features.filter(varies);
    known.push(...usable);
    return usable.length > 0 ? [[kind, [...known]]] : [];
  });
}

function taskFeatures(rows: GridRow[]): Feature[] {
  const commonest = [...groupBy(rows, ({ task }) => task)].sort(([, a], [, b]) => b.length - a.length);
  return commonest
    .slice(0, MOST_TASKS)
    .map(([name]) => featureOf(name, "task", rows, ({ task }) => Number(task === name)));
}

function neighbours(columns: number[]): [number, number][] {
  return columns.slice(1).map((column, step) => [at(columns, step), column]);
}

/** A reply without a letter agrees with none. */
function agreementFeatures({ rows }: Grid, probes: number[]): SelectorFeature[] {
  return neighbours(probes).map(([a, b]) => {
    const agrees = ({ trials }: GridRow): number => {
      const { choice } = at(trials, a);
      return Number(choice !== undefined && choice === at(trials, b).choice);
    };
    return { ...featureOf("agreement", "agreement", rows, agrees), reads: [a, b], needsTruth: false };
  });
}

const CONFIDENCE: Record<string, (likeliestFirst: number[]) => number> = {
  top: ([top = 0]) => top,
  margin: ([top = 0, second = 0]) => top - second,
  entropy: (chances) => -sum(chances.map((chance) => (chance > 0 ? chance * Math.log(chance) : 0))),
};

function confidenceFeatures({ rows }: Grid, probe: number): SelectorFeature[] {
  const chances = rows.map(({ trials }) =>
    Object.values(at(trials, probe).optionProbabilities ?? {}).sort((a, b) => b - a),
  );
  return Object.entries(CONFIDENCE).map(([name, read]) => ({
    ...featureOf(name, "confidence", chances, read),
    reads: [probe],
    needsTruth: false,
  }));
}

/** The trajectory is the paper's two slopes: from the first visual step to the middle one, and from there to the top. */
function truthFeatures({ rows }: Grid, probes: number[], steps: number[]): SelectorFeature[] {
  const knots = steps.filter((_, step) => [0, steps.length >> 1, steps.length - 1].includes(step));
  return [
    ...probes.map((probe) => ({
      ...featureOf("score", "probe-correctness", rows, ({ scores }) => at(scores, probe)),
      reads: [probe],
    })),
    ...neighbours(knots).map(([from, to]) => ({
      ...featureOf("slope", "trajectory", rows, ({ scores }) => at(scores, to) - at(scores, from)),
      reads: [from, to],
    })),
  ].map((feature) => ({ ...feature, needsTruth: true }));
}
