import { joinPages } from "../../core/base/collections.ts";
import type { OutputTable } from "../../core/base/output-table.ts";
import { pagesOf } from "../../core/base/pages.ts";
import type { TrialResult } from "../../core/evaluation/results.ts";
import { withShown } from "../../core/evaluation/shown.ts";
import { streamResults, TABLE_CONTENT_TYPES } from "../../core/formats/results-writer.ts";
import { subsetTable } from "../../core/formats/subset-table.ts";
import { type TableFormat, writeTable } from "../../core/formats/table-writer.ts";
import { requireBudgets } from "../../core/protocols/budget/choose-grid.ts";
import { labelTable } from "../../core/protocols/budget/label-table.ts";
import { caseTable } from "../../core/studies/audit/case-table.ts";
import type { Caller } from "../../platform/rpc/contract.ts";
import { fileChunks } from "../../platform/rpc/files.ts";
import type { Peers } from "../../platform/rpc/peers.ts";
import type { FileChunk } from "../../protos/types.ts";

const TRIALS_PER_PAGE = 1000;

export function exportMethods(
  peers: Peers,
): Pick<Peers["reporting"], "exportResults" | "exportLabels" | "exportSubset" | "writeCases"> {
  async function* pagesOfResults(id: string, caller: Caller): AsyncIterable<TrialResult[]> {
    const pages = pagesOf((pageToken) => peers.scorer.listTrials({ id, pageSize: TRIALS_PER_PAGE, pageToken }, caller));
    for await (const { trials } of pages) {
      const shown = await peers["context-builder"].listShown({ id, trials: trials.map((trial) => trial.id) }, caller);
      yield trials.map(({ reply, ...trial }) => {
        const { text: response, promptTokens, completionTokens: replyTokens, latencySeconds } = reply ?? {};
        return withShown({ ...trial, response, promptTokens, replyTokens, latencySeconds }, shown.trials[trial.id]);
      });
    }
  }

  return {
    async *exportResults({ id, format = "csv" }, caller) {
      const { provenance } = await peers.scorer.getReport({ id }, caller);
      const { warnings } = await peers.scorer.getRunWarnings({ id }, caller);
      const { names: strata } = await peers.scorer.getStrata({ id }, caller);
      const results = { pages: pagesOfResults(id, caller), strata };
      for await (const piece of streamResults(results, { ...provenance, warnings }, format)) {
        yield* fileChunks(TABLE_CONTENT_TYPES[format], piece);
      }
    },
    async *exportLabels({ id, format }, caller) {
      const { provenance, budget } = await peers.scorer.getReport({ id }, caller);
      requireBudgets(provenance);
      const conditions = budget?.cells.map(({ condition }) => condition);
      const results = await joinPages(pagesOfResults(id, caller));
      yield* tableChunks(labelTable([{ provenance, conditions, results }]), format);
    },
    async *exportSubset({ id }, caller) {
      const { provenance } = await peers.scorer.getReport({ id }, caller);
      const results = await joinPages(pagesOfResults(id, caller));
      yield* tableChunks(subsetTable({ kind: "trials", provenance, results, warnings: [] }), "jsonl");
    },
    writeCases: ({ audit, format }) => tableChunks(caseTable(audit), format),
  };
}

async function* tableChunks(table: OutputTable, format: TableFormat = "csv"): AsyncIterable<FileChunk> {
  yield* fileChunks(TABLE_CONTENT_TYPES[format], await writeTable(table, format));
}
