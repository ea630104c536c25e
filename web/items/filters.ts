import type { GridRow, Outcome, Protocol } from "../../protos/types.ts";
import { type Filter, hasOutcome, isFlipped } from "../../views/model/item-grid.ts";
import { viewOf } from "../../views/protocols/index.ts";

const FAULTS: Outcome[] = ["unparsed", "truncated", "refused", "failed"];

export function filtersOf(protocol: Protocol | undefined, conditions: string[]): Filter[] {
  return [
    { name: "all", meaning: "Every item that has an outcome", holds: () => true },
    { name: "flipped", meaning: "Right under one condition, and not under another", holds: isFlipped },
    ...(viewOf({ protocol }).itemFilters?.(conditions) ?? []),
    ...FAULTS.map((outcome) => ({
      name: outcome,
      meaning: `With a trial that is ${outcome}`,
      holds: (row: GridRow) => hasOutcome(row, outcome),
    })),
  ];
}

export function searched(rows: GridRow[], task: string | undefined, search = ""): GridRow[] {
  const words = search.trim().toLowerCase();
  const says = (text: string): boolean => text.toLowerCase().includes(words);
  return rows.filter((row) => (!task || row.task === task) && (!words || says(row.item) || says(row.question)));
}
