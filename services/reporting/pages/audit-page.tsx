import { auditBasis } from "../../../core/audit/presentation.ts";
import { AuditSections, type ContactSheet } from "../../../core/pages/audit-sections.tsx";
import { CALIBRATION_NOTICE, subjectOf } from "../../../core/wording.ts";
import type { Audit, FileChunk } from "../../../protos/types.ts";
import { renderPage } from "./report-page.tsx";

/** Results files have no frames, and so no `sheetOf`. */
export async function renderAuditPage(
  audit: Audit,
  sheetOf?: (trial: string) => AsyncIterable<FileChunk>,
): Promise<string> {
  const sheets = new Map<string, string>();
  for (const { trial, frames } of audit.cases.cases.flatMap(({ trials }) => trials)) {
    if (!sheetOf || frames === 0) continue;
    const pieces: Uint8Array[] = [];
    for await (const { data } of sheetOf(trial)) pieces.push(data);
    sheets.set(trial, `data:image/jpeg;base64,${Buffer.concat(pieces).toString("base64")}`);
  }
  const Inline: ContactSheet = ({ trial, alt }) => <img src={sheets.get(trial)} alt={alt} />;
  const { provenance, warnings } = audit;
  const notices = [...(provenance.calibration ? [CALIBRATION_NOTICE] : []), ...warnings.map(({ message }) => message)];
  return renderPage(
    { kind: "Audit", subject: subjectOf(provenance), basis: auditBasis(audit) },
    <>
      {notices.map((notice) => (
        <p class="notice">{notice}</p>
      ))}
      <AuditSections audit={audit} ContactSheet={sheetOf && Inline} />
    </>,
  );
}
