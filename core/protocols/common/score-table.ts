import { groupBy } from "../../base/collections.ts";
import { asOneTask } from "../../statistics/pooled.ts";
import type { ItemScores } from "../../statistics/scores.ts";
import { ALONE, BLIND } from "../position/conditions.ts";

/** The columns of a table of scores: the probe alone, if it was asked, and then the positions in order. */
export interface Columns {
  alone: boolean;
  positions: number[];
  /** In their place: the one column of a blind evaluation. */
  blind?: boolean;
  /** In their place: the budgets by rising cost, and then each item's marks (see budget-table.ts). */
  grid?: { budgets: string[]; hasSteps: boolean };
  /** The scores are those of open-ended items. */
  continuous?: boolean;
  /** The last columns are each item's shares of `UNANSWERED`. */
  outcomes?: boolean;
}

export const UNANSWERED = ["unparsed", "truncated", "refused"] as const;

/** Both sides list the same items in the same order. */
export interface PairedTable extends Columns {
  baseline?: ItemScores[];
  candidate: ItemScores[];
  /** The items that were left out for a failed or missing trial. What is unknown of them is NaN. */
  gaps?: { baseline?: ItemScores[]; candidate: ItemScores[] };
}

export function conditionsOf({ alone, positions, blind, grid }: Columns): string[] {
  return grid?.budgets ?? (blind ? [BLIND] : [...(alone ? [ALONE] : []), ...positions.map(String)]);
}

export function tasksOf({ candidate }: PairedTable): string[] {
  return [...groupBy(candidate, ({ task }) => task).keys()].sort();
}

export function onlyTask(table: PairedTable, task: string): PairedTable {
  const isOwn = (item: ItemScores): boolean => item.task === task;
  const own = ({ baseline, candidate }: Pick<PairedTable, "baseline" | "candidate">) => ({
    baseline: baseline?.filter(isOwn),
    candidate: candidate.filter(isOwn),
  });
  return { ...table, ...own(table), gaps: table.gaps && own(table.gaps) };
}

/** The statistics weigh tasks equally, as the position protocol does. The budget protocol pools its items. */
export function weighed({ grid }: Columns, items: ItemScores[]): ItemScores[] {
  return grid ? asOneTask(items, ({ scores }) => scores) : items;
}
