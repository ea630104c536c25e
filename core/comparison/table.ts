import { groupBy } from "../collections.ts";
import type { ItemScores } from "../statistics/scores.ts";

/** The columns of a table of scores: the probe alone, if it was asked, and then the positions in order. */
export interface Columns {
  alone: boolean;
  positions: number[];
}

/** Both sides list the same items in the same order. */
export interface PairedTable extends Columns {
  baseline?: ItemScores[];
  candidate: ItemScores[];
}

export function tasksOf({ candidate }: PairedTable): string[] {
  return [...groupBy(candidate, ({ task }) => task).keys()].sort();
}

export function onlyTask(table: PairedTable, task: string): PairedTable {
  const isOwn = (item: ItemScores): boolean => item.task === task;
  return { ...table, baseline: table.baseline?.filter(isOwn), candidate: table.candidate.filter(isOwn) };
}
