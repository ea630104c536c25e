import type { Problem, Warning } from "../../../protos/types.ts";
import { describeProblem } from "../../base/errors.ts";
import { counted, quote, quoteSome, someOf } from "../../base/wording.ts";
import { conditionName, unknownCondition } from "../../protocols/index.ts";
import type { SourceFile } from "../source.ts";
import type { Row } from "../table/row.ts";
import { readTable, shapeProblems, type Table } from "../table/table.ts";
import { STRATUM_PREFIX, VERDICT_COLUMNS } from "./columns.ts";
import { textOf } from "./guard.ts";
import type { Origin, ResultsLayout } from "./layout.ts";
import { lmmsEvalLayout } from "./lmms-eval.ts";
import { isWide, lengthened, scalegridLayout } from "./scalegrid.ts";
import type { Filter, ReadTrial } from "./set.ts";
import { readTrial } from "./trial.ts";
import { videoMmeLayout } from "./video-mme.ts";
import { vlmEvalKitLayout } from "./vlmevalkit.ts";

const LAYOUTS: ResultsLayout[] = [scalegridLayout, lmmsEvalLayout, vlmEvalKitLayout, videoMmeLayout];
const HEADER_COLUMNS = [
  "item",
  "condition",
  ...VERDICT_COLUMNS,
  "task",
  "clip",
  "textonly",
  ...LAYOUTS.flatMap(({ marks }) => marks),
];

export interface TableFile {
  /** The rows that the filter lets through. */
  trials: ReadTrial[];
  /** Every row, since the filter may drop the one that holds the provenance. */
  rows: Row[];
  problems: Problem[];
  warnings: Warning[];
}

/** Reads one results table, ours or another program's. */
export async function readTableFile(
  file: SourceFile,
  { condition, ...origin }: Origin,
  filter: Filter,
  answers?: ReadonlyMap<string, string>,
): Promise<TableFile> {
  const read = await readTable(file, HEADER_COLUMNS);
  if (isWide(read) && !answers) {
    const message =
      "This table holds choices, and no right answers. Give the benchmark's own file with --answers FILE.";
    return { trials: [], rows: [], problems: [{ file: file.name, message }], warnings: [] };
  }
  const table = answers && isWide(read) ? lengthened(read, answers) : read;
  const given = condition === undefined ? undefined : conditionName(condition);
  const isOurs = table.columns.has("item");
  const layout = isOurs ? undefined : LAYOUTS.find(({ marks }) => marks.every((column) => table.columns.has(column)));
  const pairs = table.rows.map((written) => ({
    written,
    row: layout?.translate(written, { ...origin, condition: given }) ?? written,
  }));
  const rows = pairs.map(({ row }) => row);
  const ours = layout ? { ...table, rows, columns: columnsOf(rows) } : table;
  const faults = [
    ...(rows.length > 0 ? columnFaults(table, ours, filter, given) : []),
    ...(condition !== undefined && !given ? [unknownCondition(condition)] : []),
  ];
  const misshapen = [
    ...shapeProblems(file, ours, ["item"]),
    ...faults.map((message) => ({ file: file.name, message })),
  ];
  if (misshapen.length > 0) return { trials: [], rows: [], problems: [...misshapen, ...table.problems], warnings: [] };

  const clauses = filter.map(([column, value]) => clauseOf(column, value, given));
  const trials = pairs
    .filter(({ written, row }) => clauses.every((passes) => passes(row, written)))
    .map(({ row }) => ({ row, result: readTrial(row, given) }));
  if (!layout) return { trials, rows, problems: table.problems, warnings: [] };
  return { trials, rows: trials.map(({ row }) => row), problems: [], warnings: brokenRows(table.problems) };
}

/** A killed run leaves half a line. That trial is missing, but the other rows are still valid. */
function brokenRows(problems: Problem[]): Warning[] {
  if (problems.length === 0) return [];
  const message = `${counted(problems.length, "row")} could not be read: ${someOf(problems.map(describeProblem))}`;
  return [{ reason: "ROWS_UNREADABLE", message }];
}

function columnsOf(rows: Row[]): Set<string> {
  const columns = new Set<string>();
  for (const { cells } of rows) for (const column of cells.keys()) columns.add(column);
  return columns;
}

function columnFaults(written: Table, ours: Table, filter: Filter, given: string | undefined): string[] {
  const present = `The file has ${quoteSome(written.columns)}.`;
  const has = (column: string): boolean =>
    column === "condition" || [column, STRATUM_PREFIX + column].some((name) => ours.columns.has(name));
  const faults = filter
    .filter(([column]) => !has(column) && !written.columns.has(column))
    .map(([column]) => `There is no column ${quote(column)} to filter on. ${present}`);
  if (!VERDICT_COLUMNS.some((column) => ours.columns.has(column))) {
    faults.unshift(`One of the columns ${VERDICT_COLUMNS.join(", ")} is needed. ${present}`);
  }
  if (given === undefined && !ours.columns.has("condition")) {
    faults.unshift(
      "The file does not say how many frames the model saw. Put that before the path, as in 16f=PATH for 16 frames. " +
        "For a position run, write 3=PATH or alone=PATH.",
    );
  }
  return faults;
}

function clauseOf(column: string, value: string, given: string | undefined): (row: Row, written: Row) => boolean {
  const folded = (text = ""): string =>
    (column === "condition" && conditionName(text)) || text.trim().toLowerCase().normalize();
  const wanted = new Set([value, ...value.split("|")].map(folded));
  const fallback = column === "condition" ? given : undefined;
  return (row, written) =>
    wanted.has(
      folded(textOf(row, column) ?? textOf(row, STRATUM_PREFIX + column) ?? textOf(written, column) ?? fallback),
    );
}
