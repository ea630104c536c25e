import type { Curve } from "../../../core/position/presentation.ts";
import { formatScore } from "../../../core/wording.ts";
import type { PositionReport } from "../../../protos/types.ts";
import { type Html, html } from "./html.ts";

/** Points of RS away from 100 at which the tint is fullest. It is fixed, so that two reports can be compared. */
const FULL_TINT = 50;

/** A table rather than a drawing, so that it reflows, reads aloud and shows every number. */
export function heatMap(report: PositionReport, measure: Curve["measure"]): Html {
  const row = (name: string, values: number[]): Html =>
    html`<tr><th scope="row">${name}</th>${
      values.length > 0
        ? values.map((value) => cell(value, measure))
        : html`<td class="muted" colspan="${report.positions.length}">Undefined: accuracy alone is 0</td>`
    }</tr>`;
  return html`<table class="heat" style="--positions: ${report.positions.length}">
    <thead><tr><th scope="col">Task</th>${report.positions.map((position) => html`<th scope="col">${position}</th>`)}</tr></thead>
    <tbody>${report.byTask.map((task) => row(task.task, task[measure]))}</tbody>
    ${report.byTask.length > 1 && html`<tfoot>${row("All tasks", report[measure])}</tfoot>`}
  </table>`;
}

function cell(value: number, measure: Curve["measure"]): Html {
  const strength = measure === "accuracies" ? value / 100 : Math.max(-1, Math.min(1, (value - 100) / FULL_TINT));
  const tint = `rgb(var(${strength < 0 ? "--loss" : "--gain"}) / ${Math.round(70 * Math.abs(strength))}%)`;
  return html`<td style="background: ${tint}" title="${formatScore(value)}">${formatScore(value, 0)}</td>`;
}
