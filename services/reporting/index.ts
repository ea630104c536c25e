import { joinPages } from "../../core/base/collections.ts";
import type { TrialResult } from "../../core/evaluation/results.ts";
import { streamResults, TABLE_CONTENT_TYPES } from "../../core/formats/results-writer.ts";
import { writeTable } from "../../core/formats/table-writer.ts";
import { requireBudgets } from "../../core/protocols/budget/choose-grid.ts";
import { labelTable } from "../../core/protocols/budget/label-table.ts";
import type { Caller } from "../../platform/rpc/contract.ts";
import { fileChunks } from "../../platform/rpc/files.ts";
import type { Peers, Platform, Service } from "../../platform/runtime/service.ts";
import { auditMethods } from "./audits.ts";
import { drawPoints } from "./history.ts";

const TRIALS_PER_PAGE = 1000;

/** Presents the scorer's numbers as pages and files. */
export function createReporting({ peers, log }: Platform): Service {
  async function* pagesOfResults(id: string, caller: Caller): AsyncIterable<TrialResult[]> {
    let pageToken: string | undefined;
    do {
      const page = await peers.scorer.listTrials({ id, pageSize: TRIALS_PER_PAGE, pageToken }, caller);
      yield page.trials.map(({ reply, ...trial }) => ({ ...trial, response: reply?.text }));
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  const methods: Peers["reporting"] = {
    ...auditMethods(peers),
    drawPoints: async ({ sources }, caller) => ({ points: await drawPoints(peers, sources, caller) }),
    async *renderReport(request, caller) {
      const report = await peers.scorer.getReport(request, caller);
      // The chart library takes longer to load than the rest of the platform.
      const { renderReportPage } = await import("../../views/reports/report-page.tsx");
      log.info({ evaluation: request.id }, "rendering a report");
      yield* fileChunks("text/html; charset=utf-8", Buffer.from(renderReportPage(report)));
    },
    async *exportLabels({ id, format = "csv" }, caller) {
      const { provenance, budget } = await peers.scorer.getReport({ id }, caller);
      requireBudgets(provenance);
      const conditions = budget?.cells.map(({ condition }) => condition);
      const table = labelTable([{ provenance, conditions, results: await joinPages(pagesOfResults(id, caller)) }]);
      yield* fileChunks(TABLE_CONTENT_TYPES[format], await writeTable(table, format));
    },
    async *renderSweepReport(source, caller) {
      const report = await peers.scorer.getSweepReport(source, caller);
      const { renderSweepPage } = await import("../../views/studies/sweep/page.tsx");
      yield* fileChunks("text/html; charset=utf-8", Buffer.from(renderSweepPage(report)));
    },
    async *exportResults({ id, format = "csv" }, caller) {
      const { provenance } = await peers.scorer.getReport({ id }, caller);
      const { warnings } = await peers.scorer.getRunWarnings({ id }, caller);
      const { names: strata } = await peers.scorer.getStrata({ id }, caller);
      const results = { pages: pagesOfResults(id, caller), strata };
      for await (const piece of streamResults(results, { ...provenance, warnings }, format)) {
        yield* fileChunks(TABLE_CONTENT_TYPES[format], piece);
      }
    },
  };

  return { offer: ({ internal, admitServices }) => internal.add("ReportingService", methods, admitServices) };
}
