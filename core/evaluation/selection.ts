// Which of a dataset's items an evaluation asks.
import type { Problem } from "../../protos/types.ts";
import { groupBy } from "../base/collections.ts";
import { refuseProblems } from "../base/errors.ts";
import { someOf } from "../base/wording.ts";
import { seededRandom } from "../statistics/random.ts";
import { type Item, isOpenEnded } from "./item.ts";

export interface Selection {
  where?: Record<string, string>;
  sampleItems?: number;
  seed?: number;
}

export function selectItems(items: Item[], { where = {}, sampleItems, seed = 0 }: Selection): Item[] {
  const filters = Object.entries(where).map(([column, values]) => ({
    column: column.trim().toLowerCase(),
    values: values.split("|").map(folded),
  }));
  refuseProblems(
    "SETTINGS_INVALID",
    "the filters",
    filters.flatMap((filter) => filterProblems(items, filter)),
  );
  const kept = items.filter((item) =>
    filters.every(({ column, values }) => values.includes(folded(columnsOf(item).get(column) ?? ""))),
  );
  if (kept.length === 0) {
    refuseProblems("SETTINGS_INVALID", "the filters", [{ field: "where", message: "No item passes all of them." }]);
  }
  return sampleItems === undefined ? kept : stratifiedSample(kept, sampleItems, seed);
}

function columnsOf(item: Item): Map<string, string> {
  const { strata = {}, task, videoType } = item;
  const kind = isOpenEnded(item) ? "open-ended" : "multiple-choice";
  return new Map(Object.entries({ ...strata, ...(videoType && { video_type: videoType }), task, kind }));
}

function folded(value: string): string {
  return value.trim().toLowerCase();
}

/** A value that no item has is most likely misspelt, and would silently shrink the evaluation. */
function filterProblems(items: Item[], { column, values }: { column: string; values: string[] }): Problem[] {
  const field = `where.${column}`;
  const rows = items.map(columnsOf);
  const present = [...new Set(rows.flatMap((row) => row.get(column) ?? []))].sort();
  if (present.length === 0) {
    const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))].sort();
    return [{ field, message: `The dataset has no such column. It has ${columns.join(", ")}.` }];
  }
  return values
    .filter((value) => !present.map(folded).includes(value))
    .map((value) => ({ field, message: `No item has "${value}". The dataset has ${someOf(present)}.` }));
}

/** Spreads each task's items evenly over one ranking, so that any prefix of the ranking keeps the tasks' shares. */
function stratifiedSample(items: Item[], count: number, seed: number): Item[] {
  const byId = items.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const ranked = [...groupBy(byId, ({ task }) => task)].flatMap(([task, own]) =>
    seededRandom(seed, "item sample", task)
      .shuffled(own)
      .map((item, place) => ({ item, rank: (place + 0.5) / own.length })),
  );
  const chosen = new Set(
    ranked
      .sort((a, b) => a.rank - b.rank)
      .slice(0, count)
      .map(({ item }) => item),
  );
  return items.filter((item) => chosen.has(item));
}
