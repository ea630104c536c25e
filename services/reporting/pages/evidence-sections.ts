import {
  describeMissed,
  describeTask,
  formatInterval,
  VERDICT_NAMES,
} from "../../../core/position/evidence/presentation.ts";
import { formatScore } from "../../../core/wording.ts";
import type { PositionReport, Report } from "../../../protos/types.ts";
import { type Html, html } from "./html.ts";

const POSITION_CAPTION =
  "Each p-value is for a difference from the mean of all positions, and is corrected for their number. " +
  "Positions that differ are in bold.";

export function summarySection({ summary, position }: Report): Html {
  const verdict = position?.evidence.verdict;
  return html`<section class="summary ${verdict}">
    ${verdict && html`<h2>${VERDICT_NAMES[verdict]}</h2>`}
    <p>${summary}</p>
  </section>`;
}

export function evidenceSections({ relativeScores, evidence }: PositionReport): Html | undefined {
  if (evidence.byPosition.length === 0) return undefined;
  const isTested = evidence.pValue !== undefined;
  const positions = evidence.byPosition.map(({ position, interval, pValue, differs, unanswered }, index) => ({
    marked: differs,
    cells: [
      String(position),
      formatScore(relativeScores[index], 1),
      formatInterval(interval),
      formatP(pValue),
      `${formatScore(unanswered, 1)}%`,
    ],
  }));
  const tasks = evidence.byTask.map((task) => ({
    marked: task.verdict === "biased",
    cells: [task.task, formatP(task.pValue), formatP(task.adjustedPValue), describeTask(task)],
  }));
  return html`<section>
    <h2>Evidence by position</h2>
    ${isTested && html`<p class="muted">${POSITION_CAPTION} ${describeMissed(evidence)}</p>`}
    ${table(["Position", "RS", "95% interval", "p-value", "No answer"], positions)}
  </section>
  ${
    isTested &&
    tasks.length > 1 &&
    html`<section>
      <h2>Evidence by task</h2>
      <p class="muted">The same test on each task's items. The verdict follows the p-value that is corrected for the
        number of tasks.</p>
      ${table(["Task", "p-value", "Corrected", "Verdict"], tasks)}
    </section>`
  }`;
}

function table(columns: string[], rows: { marked: boolean; cells: string[] }[]): Html {
  const body = rows.map(
    ({ marked, cells: [name, ...cells] }) =>
      html`<tr class="${marked && "marked"}"><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  return html`<div class="scroll" tabindex="0"><table class="findings">
    <thead><tr>${columns.map((column) => html`<th scope="col">${column}</th>`)}</tr></thead>
    <tbody>${body}</tbody>
  </table></div>`;
}

function formatP(pValue: number | undefined): string {
  return pValue !== undefined && pValue < 0.001 ? "< 0.001" : formatScore(pValue, 3);
}
