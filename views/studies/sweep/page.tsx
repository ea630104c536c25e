import { counted } from "../../../core/base/wording.ts";
import type { SweepReport } from "../../../protos/types.ts";
import { renderPage } from "../../html/page.tsx";
import { SweepSections } from "./sections.tsx";

export function renderSweepPage(report: SweepReport): string {
  const { name, sweep, runs, calibration } = report;
  const dataset = runs.flatMap((run) => run.report?.provenance.dataset ?? []).slice(0, 1);
  const basis = [...dataset, counted(runs.length, "run"), sweep].join(" · ");
  const kind = calibration ? "Calibration sweep" : "Sweep";
  return renderPage({ kind, subject: name, basis }, <SweepSections report={report} />);
}
