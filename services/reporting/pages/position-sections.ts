import { parseHTML } from "linkedom";
import { figureNotes, patternCaveat } from "../../../core/position/evidence/presentation.ts";
import {
  type Curve,
  curveOf,
  describePattern,
  FIGURES,
  TASK_COLUMNS,
  taskRow,
} from "../../../core/position/presentation.ts";
import { formatScore } from "../../../core/wording.ts";
import type { PositionReport } from "../../../protos/types.ts";
import { curveChart } from "./charts.ts";
import { evidenceSections } from "./evidence-sections.ts";
import { heatMap } from "./heat-map.ts";
import { Html, html } from "./html.ts";

/** A drawing that shrank to fit a phone would have unreadable labels, so the page holds one of each size. */
const CHART_WIDTHS = { wide: 900, narrow: 350 };

const CAPTIONS: Record<Curve["measure"], { curve: string; heatMap: string }> = {
  relativeScores: {
    curve:
      "The probe is the clip that a question is about. RS is the accuracy with the probe at a position among " +
      "other clips, as a percentage of the accuracy with the probe alone.",
    heatMap: "RS against each task's own accuracy alone. Orange cells are below 100 and blue cells above it.",
  },
  accuracies: {
    curve: "RS is undefined for these results, so this is plain accuracy with the probe at each position.",
    heatMap: "Accuracy in percent. A deeper blue is a higher accuracy.",
  },
};

export function positionSections(report: PositionReport): Html {
  if (report.byTask.length === 0) return html`<section><h2>There are no figures</h2></section>`;
  const curve = curveOf(report);
  return html`${curve && curveSection(curve)}${headline(report)}${evidenceSections(report)}${curve && heatSection(report, curve)}${taskSection(report)}`;
}

function headline(report: PositionReport): Html {
  const pattern = describePattern(report);
  const notes = figureNotes(report.evidence);
  const figures = FIGURES.map(
    ({ key, symbol, meaning }) =>
      html`<div><dt>${symbol}</dt><dd class="value">${formatScore(report[key])}</dd>${notes[key] && html`<dd class="beside">${notes[key]}</dd>`}<dd class="meaning">${meaning}</dd></div>`,
  );
  return html`<section class="paper">
    <h2>The paper's figures</h2>
    ${pattern && html`<p><strong>${pattern.name}.</strong> ${pattern.meaning} ${patternCaveat(report)}</p>`}
    <dl class="figures">${figures}</dl>
    <p class="note muted">Noise alone gives P_ran and P_var above 0.${report.evidence.noiseFloor && " Below each is what it typically gives on these items, and what it stays under 19 times in 20."}</p>
  </section>`;
}

function curveSection(curve: Curve): Html {
  const { document } = parseHTML("<html></html>");
  const charts = Object.entries(CHART_WIDTHS).map(
    ([size, width]) => html`<div class="chart ${size}">${new Html(curveChart(document, curve, width).outerHTML)}</div>`,
  );
  return html`<section>
    <h2>${curve.label} by position</h2>
    <p class="muted">${CAPTIONS[curve.measure].curve}</p>
    ${charts}
    ${legend(curve)}
  </section>`;
}

function legend({ points, band }: Curve): Html | false {
  const entries = [
    points.some(({ interval }) => interval) && html`<li><i class="interval"></i>95% interval</li>`,
    band && html`<li><i class="band"></i>Where noise alone keeps the whole curve, 19 times in 20</li>`,
    points.some(({ differs }) => differs) && html`<li><i class="differs"></i>Differs from the mean</li>`,
  ];
  return entries.some(Boolean) && html`<ul class="legend note muted">${entries}</ul>`;
}

function heatSection(report: PositionReport, curve: Curve): Html {
  return html`<section>
    <h2>Task by position</h2>
    <p class="muted">${CAPTIONS[curve.measure].heatMap}</p>
    <div class="scroll" tabindex="0">${heatMap(report, curve.measure)}</div>
  </section>`;
}

function taskSection({ byTask }: PositionReport): Html {
  const rows = byTask
    .map(taskRow)
    .map(
      ([task, ...cells]) => html`<tr><th scope="row">${task}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
    );
  return html`<section>
    <h2>Figures by task</h2>
    <p class="muted">Every task counts equally in the overall accuracy, whatever its size.</p>
    <div class="scroll" tabindex="0"><table class="tasks">
      <thead><tr>${TASK_COLUMNS.map((column) => html`<th scope="col">${column}</th>`)}</tr></thead>
      <tbody>${rows}</tbody>
    </table></div>
  </section>`;
}
