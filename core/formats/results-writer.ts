import type { Provenance } from "../../protos/types.ts";
import type { TrialResult } from "../results.ts";
import { OWN_COLUMNS, STRATUM_PREFIX } from "./results/columns.ts";
import { type TableFormat, writeTable } from "./table-writer.ts";

export { TABLE_CONTENT_TYPES, type TableFormat, tableFormatOf } from "./table-writer.ts";

/** The results table, a row for each trial. `readResults` gives back what was written. */
export function writeResults(results: TrialResult[], provenance: Provenance, format: TableFormat): Promise<Uint8Array> {
  const { model, checkpoint, dataset, settings: { protocol, source, metric } = {} } = provenance;
  const rows = results.map(({ strata = {}, optionProbabilities = {}, ...result }, index) => {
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
      provenance: index === 0 ? JSON.stringify(provenance) : undefined,
    };
  });
  const strata = [...new Set(results.flatMap((result) => Object.keys(result.strata ?? {})))].sort();
  const columns = [...OWN_COLUMNS, ...strata.map((name) => STRATUM_PREFIX + name)];
  return writeTable({ name: "trials", columns, rows }, format);
}
