import type { ColumnMapping, Problem, Warning } from "../../protos/types.ts";
import { describeProblem, FramegaugeError } from "../base/errors.ts";
import { MAX_SKIPPED_ROWS } from "../base/limits.ts";
import { quote, quoteSome } from "../base/wording.ts";
import type { Item } from "../evaluation/item.ts";
import { selectItems } from "../evaluation/selection.ts";
import { type Entries, type Entry, readEntries } from "./datasets/entries.ts";
import { inRowOrder, type SourceFile, type SourceFolder, stemOf } from "./source.ts";
import { taskWarnings } from "./tasks.ts";

/** One table, or a folder whose tables together are one dataset, as MLVU's are. */
export type DatasetSource = SourceFile | SourceFolder;

/** Which of its rows to take. */
export interface RowChoice {
  /** Rows that the filter excludes need not be valid, and their videos need not exist. */
  where?: Record<string, string>;
  /** Skips unusable rows, and names each in a warning. */
  skipBadRows?: boolean;
  /** For a table in no known format. */
  columns?: ColumnMapping;
  /** Keeps the rows whose answer is hidden. They are asked, and never scored. */
  keepHiddenAnswers?: boolean;
}

interface DatasetReading {
  items: Item[];
  problems: Problem[];
  warnings: Warning[];
}

/** Never throws on bad input: `items` holds the good rows, and `problems` all that is wrong with the rest. */
export async function readDataset(source: DatasetSource, choice: RowChoice = {}): Promise<DatasetReading> {
  return settleRows(source, await readRows(source, choice), choice);
}

/** The chosen rows. A caller that finds more problems with them adds those before `settleRows`. */
export async function readRows(source: DatasetSource, choice: RowChoice = {}): Promise<Entries> {
  const { entries, problems, warnings, unknownTable } = await readEntries(source, choice.columns);
  const chosen = problems.length > 0 ? { entries, problems } : chooseEntries(entries, choice.where);
  checkIds(chosen.entries);
  const hidden = choice.keepHiddenAnswers ? [] : chosen.entries.filter(({ isHidden }) => isHidden);
  if (hidden.length > 0 && hidden.length === chosen.entries.length) {
    const message =
      "Its answers are hidden, so nothing can be scored. To write the model's predictions, give " +
      "--export-predictions FILE (in the API, keepHiddenAnswers).";
    return { entries: [], problems: [{ file: source.name, message }], warnings };
  }
  for (const { file, item, problems } of hidden)
    problems.push({ file, row: item?.row, message: "Its answer is hidden." });
  return { ...chosen, warnings, unknownTable };
}

export function settleRows(source: DatasetSource, rows: Entries, choice: RowChoice = {}): DatasetReading {
  const items = rows.entries.flatMap(({ item, problems }) => (item && problems.length === 0 ? [item] : []));
  const bad = rows.entries.filter(({ problems }) => problems.length > 0);
  const canSkip = items.length > 0 && bad.length <= MAX_SKIPPED_ROWS;
  const skips = canSkip && choice.skipBadRows === true;
  const advice = choice.skipBadRows ? skipRefusal(source, bad, canSkip) : skipOffer(source, bad, canSkip);
  return {
    items,
    problems: [...rows.problems, ...(skips ? [] : bad.flatMap(({ problems }) => inRowOrder(problems))), ...advice],
    warnings: [...(skips ? bad.map(skipped) : []), ...rows.warnings, ...repeatedOptions(items), ...taskWarnings(items)],
  };
}

/** A filtered dataset gets its own name. Otherwise it would replace the full dataset in lookups by name. */
export function defaultDatasetName({ name }: DatasetSource, where: Record<string, string> = {}): string {
  const clauses = Object.entries(where).map((clause) => clause.join("-").toLowerCase().replace(/\W+/g, "-"));
  return clauses.length === 0 ? stemOf(name) : [stemOf(name), ...clauses.sort()].join(".").slice(0, 100);
}

function chooseEntries(entries: Entry[], where: RowChoice["where"] = {}): { entries: Entry[]; problems: Problem[] } {
  if (Object.keys(where).length === 0) return { entries, problems: [] };
  try {
    const kept = new Set(
      selectItems(
        entries.flatMap(({ item }) => item ?? []),
        { where },
      ),
    );
    // A row that could not be split into cells is kept, since it might match the filter.
    return { entries: entries.filter(({ item }) => !item || kept.has(item)), problems: [] };
  } catch (error) {
    if (error instanceof FramegaugeError) return { entries: [], problems: error.problems };
    throw error;
  }
}

function checkIds(entries: Entry[]): void {
  const firstWithId = new Map<string, Entry>();
  for (const entry of entries) {
    const { file, item, problems } = entry;
    if (!item?.id) continue;
    const first = firstWithId.get(item.id) ?? entry;
    firstWithId.set(item.id, first);
    if (first === entry || problems.some(({ field }) => field === "id")) continue;
    const place = `Row ${first.item?.row}${first.file === file ? "" : ` of ${first.file}`}`;
    problems.push({ file, row: item.row, field: "id", message: `${place} has the id ${quote(item.id)} too.` });
  }
}

function skipped({ problems }: Entry): Warning {
  return { reason: "ROW_SKIPPED", message: `Left out: ${problems.slice(0, 1).map(describeProblem).join("")}` };
}

function skipOffer({ name }: DatasetSource, bad: Entry[], canSkip: boolean): Problem[] {
  if (!canSkip || !bad.some(({ published }) => published)) return [];
  return [
    { file: name, message: "To go on without the unusable rows, give --skip-bad-rows (in the API, skipBadRows)." },
  ];
}

function skipRefusal({ name }: DatasetSource, bad: Entry[], canSkip: boolean): Problem[] {
  if (canSkip || bad.length === 0) return [];
  return [{ file: name, message: `At most ${MAX_SKIPPED_ROWS} rows can be skipped, and one must be left.` }];
}

function repeatedOptions(items: Item[]): Warning[] {
  const ids = items.filter(({ options }) => new Set(options).size < options.length).map(({ id }) => id);
  if (ids.length === 0) return [];
  const message = `These items offer an option twice, and only the answer's letter counts as correct: ${quoteSome(ids)}.`;
  return [{ reason: "REPEATED_OPTIONS", message }];
}
