import { at, groupBy } from "../base/collections.ts";

/** An item with its score, from 0 to 1, under each condition of a table. */
export interface ItemScores {
  item: string;
  clip: string;
  task: string;
  scores: number[];
}

/** Adds `weight` times each value to the totals, in place. */
export function addTo(totals: number[], values: number[], weight = 1): void {
  for (let index = 0; index < totals.length; index++) {
    totals[index] = (totals[index] as number) + weight * (values[index] as number);
  }
}

/** The sum of the items' scores under each condition. */
export function totalsOf(items: ItemScores[], weightOf: (item: ItemScores) => number = () => 1): number[] {
  const totals = at(items, 0).scores.map(() => 0);
  for (const item of items) addTo(totals, item.scores, weightOf(item));
  return totals;
}

/** An item's weight in the unweighted mean over tasks. The weights add up to 1. */
export function taskWeights(items: { task: string }[]): (item: { task: string }) => number {
  const tasks = groupBy(items, ({ task }) => task);
  return ({ task }) => 1 / (tasks.size * (tasks.get(task)?.length ?? 1));
}

/** The score under each condition in percent, as the unweighted mean over tasks. */
export function curveOf(items: ItemScores[]): number[] {
  return totalsOf(items, taskWeights(items)).map((share) => 100 * share);
}
