// The table that comparisons and gates work on: a row for each item, and a column for each condition.
import type { Protocol as ProtocolName } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import type { Statistic } from "../../statistics/jackknife.ts";
import { asOneTask } from "../../statistics/pooled.ts";
import type { ItemScores } from "../../statistics/scores.ts";

export interface Columns {
  protocol: ProtocolName;
  /** The first columns. A protocol's `scores` may add its own after them. */
  conditions: string[];
  /** The conditions that the mean accuracy is over. */
  averaged: string[];
  /** Every item counts equally. Otherwise every task does. */
  isPooled: boolean;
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
  /** The items that were left out because of a failed or missing trial. Their unknown scores are NaN. */
  gaps?: { baseline?: ItemScores[]; candidate: ItemScores[] };
}

export function accuracyAt({ conditions }: Columns, condition?: number | string): Statistic | undefined {
  const column = conditions.indexOf(String(condition));
  return column < 0 ? undefined : (means) => at(means, column);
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

/** The statistics weigh tasks equally, so pooled items are given to them as one task. */
export function weighed({ isPooled }: Columns, items: ItemScores[]): ItemScores[] {
  return isPooled ? asOneTask(items, ({ scores }) => scores) : items;
}
