import { dirname, join } from "node:path";
import type { Recipe, Warning } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { describeProblem } from "../../base/errors.ts";
import { MAX_SKIPPED_ROWS } from "../../base/limits.ts";
import { quote, quoteSome } from "../../base/wording.ts";
import { type AnyProtocol, protocolOf } from "../../protocols/index.ts";
import { inRowOrder } from "../source.ts";
import type { Row } from "../table/row.ts";
import { distinctTrials } from "./duplicates.ts";
import { isExported, textOf } from "./guard.ts";
import { readProvenance, type StatedProvenance, unknownProvenance } from "./provenance.ts";
import { RECIPE, rereadWarnings } from "./replies.ts";
import {
  checkAgreement,
  type Filter,
  type Reading,
  type ReadOptions,
  type ReadTrial,
  type ResultSet,
  type ResultSource,
} from "./set.ts";
import { withStrata } from "./strata.ts";
import { readTableFile, type TableFile } from "./table-file.ts";

const LABELS = ["model", "checkpoint", "dataset"] as const;

/** Reads tables that belong together: one set for each model, checkpoint, dataset and source. */
export async function readResultTables(
  sources: ResultSource[],
  filter: Filter,
  options: ReadOptions,
): Promise<Reading> {
  const files: (TableFile & { path: string })[] = [];
  const holdsModels = sources.some((source) => new Set(source.files.map(({ name }) => dirname(name))).size > 1);
  for (const { path, condition, files: given } of sources) {
    const labelsFromName = condition === undefined || given.some(({ name }) => name !== path);
    for (const file of given) {
      const isInSubfolder = holdsModels && file.name !== path && dirname(file.name) !== join(path, ".");
      const origin = { condition, labelsFromName, isInSubfolder };
      const read = await readTableFile(file, origin, filter, options.answers);
      files.push({ path, ...(options.skipBadRows ? withoutBadRows(read) : read) });
    }
  }
  const stated = new Map<string, StatedProvenance>();
  for (const row of files.flatMap(({ rows }) => rows)) {
    const provenance = readProvenance(row);
    if (!provenance) continue;
    // If the rows come from several evaluations and one is a calibration, all of them are marked as a calibration.
    const earlier = stated.get(setKey(row));
    const calibration = provenance.calibration || earlier?.calibration === true;
    const byMessage = groupBy([...(earlier?.warnings ?? []), ...(provenance.warnings ?? [])], ({ message }) => message);
    stated.set(setKey(row), {
      ...provenance,
      calibration,
      warnings: [...byMessage.values()].map((alike) => at(alike, 0)),
    });
  }
  const located = files.flatMap((file) => file.trials.map((trial) => ({ ...trial, file })));
  const sets = [...groupBy(located, ({ row }) => setKey(row))].map(([key, trials]) => {
    const own = [...new Set(trials.map(({ file }) => file))];
    const set = toSet(trials, stated.get(key), [...new Set(own.map(({ path }) => path))]);
    return { ...set, warnings: [...own.flatMap(({ warnings }) => warnings), ...set.warnings] };
  });
  const problems = files.flatMap((file) => inRowOrder([...file.problems, ...file.rows.flatMap((row) => row.problems)]));
  return { sets, problems };
}

/** A file with no sound row stays refused. */
function withoutBadRows(file: TableFile): TableFile {
  const isSound = (row: Row): boolean => row.problems.length === 0;
  const trials = file.trials.filter(({ row }) => isSound(row));
  const bad = [...file.problems, ...file.rows.flatMap((row) => row.problems.slice(0, 1))];
  if (trials.length === 0 || bad.length > MAX_SKIPPED_ROWS) return file;
  const skipped = inRowOrder(bad).map((problem) => ({
    reason: "ROW_SKIPPED",
    message: `Left out: ${describeProblem(problem)}`,
  }));
  return { trials, rows: file.rows.filter(isSound), problems: [], warnings: [...file.warnings, ...skipped] };
}

function setKey(row: Row): string {
  return JSON.stringify([...LABELS, "source"].map((column) => textOf(row, column)));
}

function toSet(all: ReadTrial[], stated: StatedProvenance | undefined, files: string[]): ResultSet {
  const { conditions } = checkProtocol(all);
  const { trials, duplicates, warnings } = conditions.allowsRepeats
    ? distinctTrials(all)
    : { trials: all, duplicates: [], warnings: [] };
  // If conditions share their prompt, a different right answer means that the ids come from another dataset.
  checkAgreement(trials, conditions.allowsShuffledOptions ? ["task", "clip"] : ["task", "clip", "truth"]);
  checkMetric(all.map(({ row }) => row));
  const { row } = at(trials, 0);
  const { warnings: ofRun = [], ...provenance } = { ...unknownProvenance(files), ...stated, files };
  for (const label of LABELS) {
    const name = textOf(row, label);
    if (name !== undefined) provenance[label] = name;
  }
  const source = textOf(row, "source");
  const metric = trials.find((trial) => trial.row.has("metric"))?.row.text("metric");
  return {
    kind: "trials",
    results: withStrata(trials),
    provenance,
    warnings: [...ofRun, ...warnings, ...(isExported(row) ? [] : warningsOf(trials))],
    ...(source !== undefined && { source }),
    ...(row.has(RECIPE) && { recipe: row.text(RECIPE) as Recipe }),
    ...(metric !== undefined && { metric }),
    ...(duplicates.length > 0 && { duplicates: duplicates.map(({ item, condition }) => ({ item, condition })) }),
  };
}

/** The protocol of the rows. The first row of another protocol is a problem. */
function checkProtocol(trials: ReadTrial[]): AnyProtocol {
  const named = groupBy(
    trials.filter(({ result }) => result.condition !== ""),
    ({ result }) => result.condition,
  );
  const protocol = protocolOf(named.keys());
  const [own, foreign] = [true, false].map((isOwn) =>
    [...named.keys()].find((name) => Boolean(protocol.conditions.spell(name)) === isOwn),
  );
  if (foreign) {
    const [one, other] = [protocol.conditions, protocolOf([foreign]).conditions];
    const message = `The conditions ${own} and ${foreign} mix ${one.plural} and ${other.plural}. Use ${one.examples}; or else ${other.examples}.`;
    named.get(foreign)?.[0]?.row.reject("condition", message);
  }
  return protocol;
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
  const warnings = rereadWarnings(trials);
  const source = textOf(at(trials, 0).row, "source");
  if (source !== undefined) {
    warnings.push({ reason: "ONE_SOURCE", message: `These are the rows whose source is ${quote(source)}.` });
  }
  const partial = trials.filter(
    ({ row, result: { score = 0 } }) => !row.has("metric") && score > 0 && score < 1,
  ).length;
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
