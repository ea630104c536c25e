import type { VNode } from "preact";
import { formatScore } from "../../../core/base/wording.ts";
import type { PositionReport } from "../../../protos/types.ts";
import { Scrolling } from "../../html/parts.tsx";
import type { Curve } from "./presentation.ts";

/** Points of RS away from 100 at which the tint is fullest. It is fixed, so that two reports can be compared. */
const FULL_TINT = 50;

/** A table rather than a drawing, so that it reflows, reads aloud and shows every number. */
export function HeatMap({ report, measure }: { report: PositionReport; measure: Curve["measure"] }): VNode {
  const row = (name: string, values: number[]): VNode => (
    <tr>
      <th scope="row">{name}</th>
      {values.length > 0 ? (
        values.map((value) => cell(value, measure))
      ) : (
        <td class="muted" colSpan={report.positions.length}>
          Undefined: the score alone is 0
        </td>
      )}
    </tr>
  );
  return (
    <Scrolling title="Task by position">
      <table class="heat stacked" style={`--positions: ${report.positions.length}`}>
        <thead>
          <tr>
            {["Task", ...report.positions].map((column) => (
              <th scope="col">{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>{report.byTask.map((task) => row(task.task, task[measure]))}</tbody>
        {report.byTask.length > 1 && <tfoot>{row("All tasks", report[measure])}</tfoot>}
      </table>
    </Scrolling>
  );
}

function cell(value: number, measure: Curve["measure"]): VNode {
  const strength = measure === "accuracies" ? value / 100 : Math.max(-1, Math.min(1, (value - 100) / FULL_TINT));
  const tint = `rgb(var(${strength < 0 ? "--loss" : "--gain"}) / ${Math.round(70 * Math.abs(strength))}%)`;
  return (
    <td style={`background: ${tint}`} title={formatScore(value)}>
      {formatScore(value, 0)}
    </td>
  );
}
