import { FramegaugeError } from "../../../core/base/errors.ts";
import { CALIBRATION_NOTICE, subjectOf } from "../../../core/base/wording.ts";
import type { Audit, FileChunk } from "../../../protos/types.ts";
import { renderPage } from "../../html/page.tsx";
import { auditBasis } from "./presentation.ts";
import { AuditSections, type ContactSheet } from "./sections.tsx";

/** Results files have no frames, and so no `sheetOf`. */
export async function renderAuditPage(
  audit: Audit,
  sheetOf?: (trial: string) => AsyncIterable<FileChunk>,
): Promise<string> {
  const sheets = new Map<string, string | undefined>();
  for (const { trial, frames } of audit.cases.cases.flatMap(({ trials }) => trials)) {
    if (sheetOf && frames > 0) sheets.set(trial, await dataUrlOf(sheetOf(trial)));
  }
  const Inline: ContactSheet = ({ trial, alt }) =>
    sheets.get(trial) ? (
      <img src={sheets.get(trial)} alt={alt} />
    ) : (
      <p class="muted">Its frames are no longer stored.</p>
    );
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

async function dataUrlOf(jpeg: AsyncIterable<FileChunk>): Promise<string | undefined> {
  const pieces: Uint8Array[] = [];
  try {
    for await (const { data } of jpeg) pieces.push(data);
  } catch (error) {
    if (error instanceof FramegaugeError && error.reason === "FRAME_NOT_FOUND") return undefined;
    throw error;
  }
  return `data:image/jpeg;base64,${Buffer.concat(pieces).toString("base64")}`;
}
