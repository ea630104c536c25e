import { joinPages } from "../base/collections.ts";
import type { OutputTable } from "../base/output-table.ts";
import type { TrialResult } from "../evaluation/results.ts";
import { protocolOf } from "../protocols/index.ts";
import { DETAIL_COLUMNS, OWN_COLUMNS, STRATUM_PREFIX } from "./results/columns.ts";
import type { StatedProvenance } from "./results/provenance.ts";
import { type TableFormat, writeTable } from "./table-writer.ts";

export { TABLE_CONTENT_TYPES, type TableFormat, tableFormatOf } from "./table-writer.ts";

/** The results table, a row for each trial. `readResults` gives back what was written. */
export function writeResults(
  results: TrialResult[],
  provenance: StatedProvenance,
  format: TableFormat,
): Promise<Uint8Array> {
  const columns = columnsOf(results.flatMap(({ strata = {} }) => Object.keys(strata)));
  return writeTable({ name: "trials", columns, rows: rowsOf(results, provenance) }, format);
}

/** The same bytes in chunks, so that a large text table is never fully in memory. There is at least one page. */
export async function* streamResults(
  { pages, strata }: { pages: AsyncIterable<TrialResult[]>; strata: string[] },
  provenance: StatedProvenance,
  format: TableFormat,
): AsyncIterable<Uint8Array> {
  const isText = format !== "xlsx" && format !== "parquet";
  const columns = columnsOf(strata);
  let continues = false;
  for await (const page of isText ? pages : [await joinPages(pages)]) {
    yield writeTable({ name: "trials", columns, rows: rowsOf(page, provenance, continues), continues }, format);
    continues = true;
  }
}

function rowsOf(results: TrialResult[], provenance: StatedProvenance, continues = false): OutputTable["rows"] {
  const { model, checkpoint, dataset, settings: { source, metric } = {} } = provenance;
  const { conditions } = protocolOf(
    results.map(({ condition }) => condition),
    provenance,
  );
  return results.map(({ strata = {}, optionProbabilities = {}, ...result }, index) => {
    const score = result.outcome === "failed" ? undefined : result.score;
    return {
      ...result,
      ...Object.fromEntries(Object.entries(strata).map(([name, value]) => [STRATUM_PREFIX + name, value])),
      correct: metric ? undefined : score,
      score,
      metric,
      option_probabilities: Object.keys(optionProbabilities).length > 0 ? optionProbabilities : undefined,
      position: conditions.position?.(result.condition),
      prompt_tokens: result.promptTokens,
      reply_tokens: result.replyTokens,
      latency_seconds: result.latencySeconds,
      frame_times: result.frameTimes,
      model,
      checkpoint,
      dataset,
      source,
      provenance: index === 0 && !continues ? JSON.stringify(provenance) : undefined,
    };
  });
}

function columnsOf(strata: string[]): string[] {
  return [...OWN_COLUMNS, ...[...new Set(strata)].sort().map((name) => STRATUM_PREFIX + name), ...DETAIL_COLUMNS];
}
