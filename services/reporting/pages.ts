import { fileChunks } from "../../platform/rpc/files.ts";
import type { Peers } from "../../platform/rpc/peers.ts";
import type { Platform } from "../../platform/runtime/service.ts";
import type { FileChunk } from "../../protos/types.ts";

/** Each method loads its view on first use, since the chart library takes longer to load than the whole platform. */
export function pageMethods({
  peers,
  log,
}: Platform): Pick<Peers["reporting"], `render${string}` & keyof Peers["reporting"]> {
  return {
    async *renderReport(request, caller) {
      const report = await peers.scorer.getReport(request, caller);
      const { renderReportPage } = await import("../../views/reports/report-page.tsx");
      log.info({ evaluation: request.id }, "rendering a report");
      yield* htmlChunks(renderReportPage(report));
    },
    async *renderSweepReport(source, caller) {
      const report = await peers.scorer.getSweepReport(source, caller);
      const { renderSweepPage } = await import("../../views/studies/sweep/page.tsx");
      yield* htmlChunks(renderSweepPage(report));
    },
    async *renderAudit(audit, caller) {
      const { renderAuditPage } = await import("../../views/studies/audit/page.tsx");
      const id = audit.provenance.evaluation as string;
      yield* htmlChunks(
        await renderAuditPage(audit, (trial) => peers["context-builder"].getContactSheet({ id, trial }, caller)),
      );
    },
  };
}

function htmlChunks(page: string): Iterable<FileChunk> {
  return fileChunks("text/html; charset=utf-8", Buffer.from(page));
}
