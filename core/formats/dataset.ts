import type { Problem, Warning } from "../../protos/types.ts";
import type { Item } from "../item.ts";
import type { DatasetFormat } from "./datasets/format.ts";
import { levelGaugeFormat } from "./datasets/levelgauge.ts";
import { ownFormat } from "./datasets/own.ts";
import { inRowOrder, quote, quoteSome, type SourceFile } from "./source.ts";
import { strataOf } from "./strata.ts";
import { readTable, shapeProblems } from "./table/table.ts";
import { taskWarnings } from "./tasks.ts";

/** The first wins a tie. */
const FORMATS: DatasetFormat[] = [ownFormat, levelGaugeFormat];

/** Never throws on bad input: `items` holds the good rows, and `problems` all that is wrong with the rest. */
export async function readDataset(
  file: SourceFile,
): Promise<{ items: Item[]; problems: Problem[]; warnings: Warning[] }> {
  const table = await readTable(
    file,
    FORMATS.flatMap(({ required }) => required),
  );
  const format = formatOf(table.columns);
  const misshapen = shapeProblems(file, table, format.required);
  if (misshapen.length > 0) return { items: [], problems: [...misshapen, ...table.problems], warnings: [] };

  const strata = format.strata?.(table) ?? [];
  const items: Item[] = [];
  const rowOfId = new Map<string, number>();
  for (const row of table.rows) {
    row.require(...format.required);
    const item = { ...format.read(row), ...strataOf(row, strata) };
    const earlier = rowOfId.get(item.id);
    if (earlier !== undefined) row.reject("id", `Row ${earlier} has the id ${quote(item.id)} too.`);
    else if (item.id !== "") rowOfId.set(item.id, row.number);
    if (row.problems.length === 0) items.push(item);
  }
  return {
    items,
    problems: inRowOrder([...table.problems, ...table.rows.flatMap((row) => row.problems)]),
    warnings: [...(format.warnings?.(table) ?? []), ...repeatedOptions(items), ...taskWarnings(items)],
  };
}

function formatOf(columns: Set<string>): DatasetFormat {
  const share = ({ required }: DatasetFormat): number =>
    required.filter((column) => columns.has(column)).length / required.length;
  return FORMATS.reduce((best, format) => (share(format) > share(best) ? format : best));
}

function repeatedOptions(items: Item[]): Warning[] {
  const ids = items.filter(({ options }) => new Set(options).size < options.length).map(({ id }) => id);
  if (ids.length === 0) return [];
  const message = `These items offer an option twice, and only the answer's letter counts as correct: ${quoteSome(ids)}.`;
  return [{ reason: "REPEATED_OPTIONS", message }];
}
