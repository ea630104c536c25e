import { subjectOf } from "../../core/base/wording.ts";
import type { Report } from "../../protos/types.ts";
import { renderPage } from "../html/page.tsx";
import { basisOf, titleOf } from "./heading.ts";
import { ReportSections } from "./report-sections.tsx";

export function renderReportPage(report: Report): string {
  return renderPage(
    { kind: titleOf(report), subject: subjectOf(report.provenance), basis: basisOf(report) },
    <ReportSections report={report} />,
  );
}
