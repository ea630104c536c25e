import wrapAnsi from "wrap-ansi";
import { counted } from "../../../core/base/wording.ts";
import type { SweepEstimate, SweepReport } from "../../../protos/types.ts";
import { withHeader } from "../../model/text-table.ts";
import { painter, type ViewOptions } from "../../terminal/style.ts";
import { layOut } from "../../terminal/table.ts";
import { printable } from "../../terminal/text.ts";
import { figureRows, panelTitle, STEP_NOTE, stepRows } from "./presentation.ts";

export function renderSweepReport(report: SweepReport, { color, width }: ViewOptions): string {
  const paint = painter(color);
  const blocks = [
    [paint("bold", `Sweep: ${printable(report.name)}`), wrapAnsi(printable(report.summary), width)],
    ...report.panels.flatMap((panel) => [
      [paint("bold", printable(panelTitle(panel))), ...layOut(withHeader(figureRows(report, panel), 3), paint)],
      layOut(withHeader(stepRows(panel), 2), paint),
    ]),
    [paint("dim", wrapAnsi(STEP_NOTE, width))],
  ];
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

export function describeSweepCost({ runs, trials, requests, framesSent }: SweepEstimate): string {
  return (
    `${counted(runs.length, "run")} have ${counted(trials, "trial")}, of which ${(trials - requests).toLocaleString("en-US")} ` +
    `repeat another. That leaves ${counted(requests, "request")}, with ${counted(framesSent, "frame")} in all.`
  );
}

export function renderSweepEstimate(estimate: SweepEstimate, { color }: ViewOptions): string {
  const rows = estimate.runs.map(({ label, trials, requests, framesSent }) => [
    label,
    ...[trials, trials - requests, requests, framesSent].map((count) => count.toLocaleString("en-US")),
  ]);
  const table = layOut(withHeader([["Run", "Trials", "Shared", "Requests", "Frames"], ...rows]), painter(color));
  return `${table.join("\n")}\n\n${describeSweepCost(estimate)}\n`;
}
