import { counted } from "../../../core/base/wording.ts";
import type { MatchedGrid } from "../../../protos/types.ts";
import { renderPage } from "../../html/page.tsx";
import { MatchedGridSections } from "./sections.tsx";

export function renderMatchedGridPage(grid: MatchedGrid): string {
  const basis = [grid.dataset, grid.source, counted(grid.items, "item")].filter(Boolean).join(" · ");
  const subject = `${counted(grid.models.length, "model")} on ${grid.conditions.join(", ")}`;
  return renderPage({ kind: "Matched grid", subject, basis }, <MatchedGridSections grid={grid} />);
}
