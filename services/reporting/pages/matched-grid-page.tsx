import { MatchedGridSections } from "../../../core/pages/budget-sections.tsx";
import { counted } from "../../../core/wording.ts";
import type { MatchedGrid } from "../../../protos/types.ts";
import { renderPage } from "./report-page.tsx";

export function renderMatchedGridPage(grid: MatchedGrid): string {
  const basis = [grid.dataset, grid.source, counted(grid.items, "item")].filter(Boolean).join(" · ");
  const subject = `${counted(grid.models.length, "model")} on ${grid.conditions.join(", ")}`;
  return renderPage({ kind: "Matched grid", subject, basis }, <MatchedGridSections grid={grid} />);
}
