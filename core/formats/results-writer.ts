import type { TrialResult } from "../results.ts";
import { OWN_COLUMNS, STRATUM_PREFIX } from "./results/columns.ts";
import type { StatedProvenance } from "./results/provenance.ts";
import { type OutputTable, type TableFormat, writeTable } from "./table-writer.ts";

export { TABLE_CONTENT_TYPES, type TableFormat, tableFormatOf } from "./table-writer.ts";

const ROWS_PER_PIECE = 1000;

/** The results table, a row for each trial. `readResults` gives back what was written. */
export function writeResults(
  results: TrialResult[],
  provenance: StatedProvenance,
  format: TableFormat,
): Promise<Uint8Array> {
  return writeTable({ name: "trials", columns: columnsOf(results), rows: rowsOf(results, provenance) }, format);
}

/** The same bytes in pieces, so that a large table of text is never whole in memory. */
export async function* streamResults(
  results: TrialResult[],
  provenance: StatedProvenance,
  format: TableFormat,
): AsyncIterable<Uint8Array> {
  const rowsPerPiece = format === "xlsx" || format === "parquet" ? Number.POSITIVE_INFINITY : ROWS_PER_PIECE;
  const columns = columnsOf(results);
  for (let start = 0; start === 0 || start < results.length; start += rowsPerPiece) {
    const continues = start > 0;
    const rows = rowsOf(results.slice(start, start + rowsPerPiece), provenance, continues);
    yield writeTable({ name: "trials", columns, rows, continues }, format);
  }
}

function rowsOf(results: TrialResult[], provenance: StatedProvenance, continues = false): OutputTable["rows"] {
  const { model, checkpoint, dataset, settings: { protocol, source, metric } = {} } = provenance;
  return results.map(({ strata = {}, optionProbabilities = {}, ...result }, index) => {
    const score = result.outcome === "failed" ? undefined : result.score;
    return {
      ...result,
      ...Object.fromEntries(Object.entries(strata).map(([name, value]) => [STRATUM_PREFIX + name, value])),
      correct: metric ? undefined : score,
      score,
      metric,
      option_probabilities: Object.keys(optionProbabilities).length > 0 ? optionProbabilities : undefined,
      model,
      checkpoint,
      dataset,
      source: protocol === "budget" ? source : undefined,
      provenance: index === 0 && !continues ? JSON.stringify(provenance) : undefined,
    };
  });
}

function columnsOf(results: TrialResult[]): string[] {
  const strata = [...new Set(results.flatMap((result) => Object.keys(result.strata ?? {})))].sort();
  return [...OWN_COLUMNS, ...strata.map((name) => STRATUM_PREFIX + name)];
}
