import { TABLE_CONTENT_TYPES, writeTable } from "../../core/formats/table-writer.ts";
import { caseTable } from "../../core/studies/audit/case-table.ts";
import { fileChunks } from "../../platform/rpc/files.ts";
import type { Peers } from "../../platform/runtime/service.ts";

export function auditMethods(peers: Peers): Pick<Peers["reporting"], "renderAudit" | "writeCases"> {
  return {
    async *renderAudit(audit, caller) {
      const { renderAuditPage } = await import("../../views/studies/audit/page.tsx");
      const id = audit.provenance.evaluation as string;
      const page = await renderAuditPage(audit, (trial) =>
        peers["context-builder"].getContactSheet({ id, trial }, caller),
      );
      yield* fileChunks("text/html; charset=utf-8", Buffer.from(page));
    },
    async *writeCases({ audit, format = "csv" }) {
      yield* fileChunks(TABLE_CONTENT_TYPES[format], await writeTable(caseTable(audit), format));
    },
  };
}
