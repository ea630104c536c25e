import type { Problem, Provenance, Warning } from "../../../protos/types.ts";
import { at, groupBy } from "../../collections.ts";
import { inRowOrder, quote, quoteSome, type SourceFile } from "../source.ts";
import type { Row } from "../table/row.ts";
import { readTable, shapeProblems, type Table } from "../table/table.ts";
import { textOf } from "./guard.ts";
import { readProvenance, unknownProvenance } from "./provenance.ts";
import { checkAgreement, type Filter, type Reading, type ReadTrial, type ResultSet, type ResultSource } from "./set.ts";
import { conditionName, readTrial, unknownCondition } from "./trial.ts";

const VERDICT_COLUMNS = ["correct", "score", "response", "outcome"];
const HEADER_COLUMNS = ["item", "condition", ...VERDICT_COLUMNS, "task", "clip"];
const LABELS = ["model", "checkpoint", "dataset"] as const;

interface ReadFile {
  path: string;
  /** The rows that the filter lets through. */
  trials: ReadTrial[];
  /** Every row, since the filter may drop the one that holds the provenance. */
  rows: Row[];
  problems: Problem[];
}

/** Reads tables that belong together: one set for each model, checkpoint, dataset and source. */
export async function readOwnResults(sources: ResultSource[], filter: Filter): Promise<Reading> {
  const files: ReadFile[] = [];
  for (const source of sources) {
    for (const file of source.files) files.push(await readFile(source, file, filter));
  }
  const stated = new Map<string, Provenance>();
  for (const row of files.flatMap(({ rows }) => rows)) {
    const provenance = readProvenance(row);
    if (!provenance) continue;
    // Should the rows be of several evaluations, one calibration among them marks them all.
    const earlier = stated.get(setKey(row));
    stated.set(setKey(row), { ...provenance, calibration: provenance.calibration || earlier?.calibration === true });
  }
  const located = files.flatMap(({ path, trials }) => trials.map((trial) => ({ ...trial, path })));
  const sets = [...groupBy(located, ({ row }) => setKey(row))].map(([key, trials]) =>
    toSet(trials, stated.get(key), [...new Set(trials.map(({ path }) => path))]),
  );
  const problems = files.flatMap((file) => inRowOrder([...file.problems, ...file.rows.flatMap((row) => row.problems)]));
  return { sets, problems };
}

async function readFile({ path, condition }: ResultSource, file: SourceFile, filter: Filter): Promise<ReadFile> {
  const table = await readTable(file, HEADER_COLUMNS);
  const given = condition === undefined ? undefined : conditionName(condition);
  const misshapen = [
    ...shapeProblems(file, table, condition === undefined ? ["item", "condition"] : ["item"]),
    ...(table.rows.length > 0 ? columnFaults(table, filter) : []).map((message) => ({ file: file.name, message })),
    ...(condition !== undefined && !given ? [{ file: file.name, message: unknownCondition(condition) }] : []),
  ];
  if (misshapen.length > 0) return { path, trials: [], rows: [], problems: [...misshapen, ...table.problems] };
  const trials = table.rows
    .filter((row) => filter.every(([column, value]) => (textOf(row, column) ?? "") === value))
    .map((row) => ({ row, result: readTrial(row, given) }));
  return { path, trials, rows: table.rows, problems: table.problems };
}

function columnFaults({ columns }: Table, filter: Filter): string[] {
  const present = `The file has ${quoteSome(columns)}.`;
  const faults = filter
    .filter(([column]) => !columns.has(column))
    .map(([column]) => `There is no column ${quote(column)} to filter on. ${present}`);
  if (VERDICT_COLUMNS.some((column) => columns.has(column))) return faults;
  return [`One of the columns ${VERDICT_COLUMNS.join(", ")} is needed. ${present}`, ...faults];
}

function setKey(row: Row): string {
  return JSON.stringify([...LABELS, "source"].map((column) => textOf(row, column)));
}

function toSet(trials: ReadTrial[], stated: Provenance | undefined, files: string[]): ResultSet {
  checkAgreement(trials);
  checkMetric(trials.map(({ row }) => row));
  const { row } = at(trials, 0);
  const provenance = { ...unknownProvenance(files), ...stated, files };
  for (const label of LABELS) {
    const name = textOf(row, label);
    if (name !== undefined) provenance[label] = name;
  }
  return { kind: "trials", results: trials.map(({ result }) => result), provenance, warnings: warningsOf(trials) };
}

/** Scores of two metrics cannot be averaged, so the first row of each further metric is a problem. */
function checkMetric(rows: Row[]): void {
  const byMetric = groupBy(
    rows.filter((row) => row.has("metric")),
    (row) => row.text("metric") ?? "",
  );
  for (const group of [...byMetric.values()].slice(1)) {
    at(group, 0).reject("metric", `The scores mix the metrics ${quoteSome(byMetric.keys())}. Pick one with --where.`);
  }
}

function warningsOf(trials: ReadTrial[]): Warning[] {
  const warnings: Warning[] = [];
  const source = textOf(at(trials, 0).row, "source");
  if (source !== undefined) {
    warnings.push({ reason: "ONE_SOURCE", message: `These are the rows whose source is ${quote(source)}.` });
  }
  const partial = trials.filter(({ result: { score = 0 } }) => score > 0 && score < 1).length;
  if (partial > 0) {
    const message = `Trials with partial credit: ${partial}. Accuracy is the mean score; the counts of outcomes call 0.5 or more correct.`;
    warnings.push({ reason: "PARTIAL_CREDIT", message });
  }
  const empty = trials.filter(
    ({ row, result }) => result.outcome === "unparsed" && !row.has("outcome") && !row.has("response"),
  ).length;
  if (empty > 0) {
    const message = `Empty responses counted as unparsed: ${empty}. If no reply came, give those rows the outcome "failed".`;
    warnings.push({ reason: "EMPTY_RESPONSES", message });
  }
  return warnings;
}
