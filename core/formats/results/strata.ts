import { at, groupBy } from "../../base/collections.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { stratumColumns } from "../strata.ts";
import { DETAIL_COLUMNS, OWN_COLUMNS, STRATUM_PREFIX } from "./columns.ts";
import { isExported, textOf } from "./guard.ts";
import type { ReadTrial } from "./set.ts";

/** The results with their strata: the columns marked as such, and any further short one that an item's rows agree on. */
export function withStrata(trials: ReadTrial[]): TrialResult[] {
  const further = new Set<string>();
  for (const { row } of trials) for (const column of row.cells.keys()) further.add(column);
  for (const column of [...OWN_COLUMNS, "kind"]) further.delete(column);
  if (trials.some(({ row }) => isExported(row))) for (const column of DETAIL_COLUMNS) further.delete(column);
  const marked = [...further].filter((column) => column.startsWith(STRATUM_PREFIX));
  const items = [...groupBy(trials, ({ result }) => result.item).values()];
  const unmarked = stratumColumns(
    trials.map(({ row }) => row),
    [...further].filter((column) => !marked.includes(column)),
  ).filter((column) =>
    items.every((own) => own.every(({ row }) => row.label(column) === at(own, 0).row.label(column))),
  );

  return trials.map(({ row, result }) => {
    const entries = [...unmarked, ...marked].flatMap((column) => {
      const value = textOf(row, column);
      return value === undefined
        ? []
        : [[marked.includes(column) ? column.slice(STRATUM_PREFIX.length) : column, value]];
    });
    return entries.length > 0 ? { ...result, strata: Object.fromEntries(entries) } : result;
  });
}
