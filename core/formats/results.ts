import { posix } from "node:path";
import { groupBy } from "../base/collections.ts";
import { refuseProblems } from "../base/errors.ts";
import { quoteSome } from "../base/wording.ts";
import { isLevelGaugeFile, readLevelGaugeResults } from "./results/levelgauge.ts";
import { isLmmsEvalFile } from "./results/lmms-eval.ts";
import type { Filter, Reading, ReadOptions, ResultSet, ResultSource } from "./results/set.ts";
import { readResultTables } from "./results/tables.ts";
import { isVlmEvalKitFile } from "./results/vlmevalkit.ts";
import { isTable, type SourceFile } from "./source.ts";
import { columnName } from "./table/grid.ts";
import { taskWarnings } from "./tasks.ts";

export type { ResultSet, ResultSource };

/** Stored results, as the sets that each get a report. Bad input is refused with all its problems. */
export async function readResults(
  sources: ResultSource[],
  where: Record<string, string>,
  options: ReadOptions = {},
): Promise<ResultSet[]> {
  const filter: Filter = Object.entries(where).map(([column, value]) => [columnName(column), value]);
  const readings: Reading[] = [];
  for (const group of groupBy(sources, groupOf).values()) readings.push(await readGroup(group, filter, options));
  refuseProblems(
    "RESULTS_INVALID",
    "the results",
    readings.flatMap(({ problems }) => problems),
  );
  return readings.flatMap(({ sets }) => sets);
}

/** Each path is its own group, except for paths given with a condition and files whose name states a condition. */
function groupOf(source: ResultSource): string {
  if (source.condition !== undefined) return "conditions";
  return isVlmEvalKitFile(source.path) ? "VLMEvalKit" : `path ${folderOrFile(source)}`;
}

function folderOrFile({ path, condition }: ResultSource): string {
  return condition === undefined && isLevelGaugeFile(path) ? posix.dirname(path.replaceAll("\\", "/")) : path;
}

async function readGroup(sources: ResultSource[], filter: Filter, options: ReadOptions): Promise<Reading> {
  const path = [...new Set(sources.map(folderOrFile))].join(", ");
  const isLevelGauge = sources.some(
    ({ files, condition }) => condition === undefined && files.some(({ name }) => isLevelGaugeFile(name)),
  );
  const chosen = sources.map((source) => ({ ...source, files: resultFiles(source, isLevelGauge) }));
  const files = chosen.flatMap((source) => source.files);
  const { sets, problems } = isLevelGauge
    ? await readLevelGaugeResults(path, files, filter)
    : await readResultTables(chosen, filter, options);

  for (const source of chosen) {
    if (source.files.length === 0) problems.push({ file: source.path, message: "The folder holds no results files." });
  }
  if (sets.length === 0 && problems.length === 0) {
    const clauses = quoteSome(filter.map((clause) => clause.join("=")));
    problems.push({ file: path, message: filter.length > 0 ? `No row matches ${clauses}.` : "There are no results." });
  }
  for (const set of sets) set.warnings.push(...taskWarnings(set.kind === "trials" ? set.results : set.totals));
  const unread = sources.flatMap((source) => source.files).filter((file) => !files.includes(file) && isTable(file));
  if (unread.length > 0) {
    const message = `These files are not named like the results beside them, and were not read: ${quoteSome(unread.map(({ name }) => name))}.`;
    for (const set of sets) set.warnings.push({ reason: "UNREAD_FILES", message });
  }
  return { sets, problems };
}

/** A lone file is read whatever its name. A folder may hold notes and reports as well. */
function resultFiles({ files }: ResultSource, isLevelGauge: boolean): SourceFile[] {
  if (isLevelGauge) return files.filter(({ name }) => isLevelGaugeFile(name));
  if (files.length === 1) return files;
  const tables = files.filter(isTable);
  const predictions = tables.filter(({ name }) => isLmmsEvalFile(name) || isVlmEvalKitFile(name));
  if (predictions.length > 0) return predictions;
  // Older versions of lmms-eval write a log for each task beside their summary.
  const logs = tables.filter(({ bytes }) => Buffer.from(bytes).includes('"filtered_resps"'));
  return logs.length > 0 ? logs : tables;
}
