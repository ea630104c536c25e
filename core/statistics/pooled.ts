// Means pooled over items, with intervals by clip.
import type { Interval } from "../../protos/types.ts";
import { at } from "../base/collections.ts";
import { intervalAround, type Scale } from "./interval.ts";
import { jackknife, type Statistic } from "./jackknife.ts";
import { type ItemScores, totalsOf } from "./scores.ts";

export interface Pooled {
  value: number;
  interval: Interval | undefined;
}

/** For a difference, which may be negative. */
export const SIGNED: Scale = { floor: -100 };

/** As one task, so that statistics which weigh tasks equally weigh items equally. */
export function asOneTask<Row extends { item: string; clip: string }>(
  rows: Row[],
  valuesOf: (row: Row, index: number) => number[],
): ItemScores[] {
  return rows.map((row, index) => ({ item: row.item, clip: row.clip, task: "", scores: valuesOf(row, index) }));
}

/** Each row gives values from 0 to 1. The statistic gets their means in percent. */
export function pool<Row extends { item: string; clip: string }>(
  rows: Row[],
  valuesOf: (row: Row, index: number) => number[],
): (statistic: Statistic | number, scale?: Scale) => Pooled {
  const table = asOneTask(rows, valuesOf);
  const means = totalsOf(table).map((total) => (100 * total) / rows.length);
  const estimate = jackknife(table);
  return (wanted, scale) => {
    const statistic: Statistic = typeof wanted === "number" ? (values) => at(values, wanted) : wanted;
    const found = estimate(statistic);
    return { value: statistic(means), interval: found && intervalAround(found, scale) };
  };
}

/** An item's best score followed by all of them: what `headroomOf` takes the means of. */
export function withOracle(scores: number[]): number[] {
  return [Math.max(...scores), ...scores];
}

export function headroomOf([oracle = 0, ...accuracies]: number[]): number {
  return oracle - Math.max(...accuracies);
}

export function pick<T>(values: T[], columns: number[]): T[] {
  return columns.map((column) => at(values, column));
}
