// The grid's metrics by task, by each of the dataset's own columns, and by length.
import type { BudgetStratum } from "../../../../protos/types.ts";
import { at, groupBy, range } from "../../../base/collections.ts";
import { pick } from "../../../statistics/pooled.ts";
import type { ItemLabels } from "../labels.ts";
import type { Grid, GridRow } from "../table.ts";
import { gridFigures } from "./figures.ts";

/** A column with more values than this names items rather than groups them. */
export const MOST_STRATUM_VALUES = 50;

/** The upper bounds include those of Stable Curves, Unstable Items: 30 and 60 minutes, and 100 and 150 words. */
const MINUTES = [2, 10, 30, 60];
const WORDS = [10, 50, 100, 150];

interface Value {
  name: string;
  /** Bands are listed by size, and other values by name. */
  rank: number;
}

export interface Strata {
  byStratum: BudgetStratum[];
  /** The columns with too many values. */
  skipped: string[];
}

export function strataOf(grid: Grid, labels: ItemLabels[]): Strata {
  const values = grid.rows.map((row) => valuesOf(row, grid.continuous));
  const names = [...new Set(["task", ...values.flatMap((own) => [...own.keys()]).sort()])];
  const strata: Strata = { byStratum: [], skipped: [] };
  for (const stratum of names) {
    const valueAt = (index: number): Value => at(values, index).get(stratum) ?? { name: "(not given)", rank: Infinity };
    const groups = [...groupBy(range(values.length), (index) => valueAt(index).name)];
    if (groups.length > MOST_STRATUM_VALUES) strata.skipped.push(stratum);
    if (groups.length < 2 || groups.length > MOST_STRATUM_VALUES) continue;
    groups.sort(([a, inA], [b, inB]) => valueAt(at(inA, 0)).rank - valueAt(at(inB, 0)).rank || (a < b ? -1 : 1));
    for (const [value, members] of groups) {
      const figures = gridFigures({ ...grid, rows: pick(grid.rows, members) }, pick(labels, members));
      strata.byStratum.push({ stratum, value, ...figures });
    }
  }
  return strata;
}

function valuesOf({ task, trials }: GridRow, continuous: boolean): Map<string, Value> {
  const given = Object.entries({ ...trials.find(({ strata }) => strata)?.strata, task });
  const values = new Map(given.map(([stratum, name]): [string, Value] => [stratum, { name, rank: 0 }]));
  const seconds = trials.find((trial) => trial.seconds !== undefined)?.seconds;
  if (seconds !== undefined) values.set("video length", bandOf(seconds / 60, MINUTES, "min"));
  const reference = trials.find(({ truth }) => truth)?.truth;
  if (continuous && reference) values.set("reference length", bandOf(wordsIn(reference), WORDS, "words"));
  return values;
}

/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
function wordsIn(text: string): number {
  return text.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ").match(/\S+/g)?.length ?? 0;
}

function bandOf(size: number, bounds: number[], unit: string): Value {
  const rank = bounds.filter((bound) => size >= bound).length;
  const [low, high] = [bounds[rank - 1], bounds[rank]];
  if (low === undefined) return { name: `under ${high} ${unit}`, rank };
  return { name: high === undefined ? `${low} ${unit} or more` : `${low} to ${high} ${unit}`, rank };
}
