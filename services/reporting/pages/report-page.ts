import { totalOutcomes } from "../../../core/results.ts";
import { basisOf, CALIBRATION_NOTICE, formatScore, gapOf, subjectOf } from "../../../core/wording.ts";
import type { Outcome, OutcomeCounts, Provenance, Report } from "../../../protos/types.ts";
import { summarySection } from "./evidence-sections.ts";
import { type Html, html } from "./html.ts";
import { positionSections } from "./position-sections.ts";
import { STYLES } from "./styles.ts";

const OUTCOMES: [Outcome, string][] = [
  ["correct", "The reply chose the right option."],
  ["wrong", "The reply chose another option."],
  ["unparsed", "The reply chose no single option. Not correct."],
  ["truncated", "The token limit cut the reply before an answer. Not correct."],
  ["refused", "The model or a safety filter declined. Not correct."],
  ["failed", "No reply came. The item is left out of every condition."],
];

/** One page that needs no network and no script. */
export function renderReportPage(report: Report): string {
  const { provenance, position } = report;
  const kind = provenance.calibration ? "Calibration" : "Positional bias";
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
  <title>${kind}: ${subjectOf(provenance)}</title>
  <style>${STYLES}</style>
</head>
<body><main>
  <header>
    <p class="kicker">framegauge · ${kind}</p>
    <h1>${subjectOf(provenance)}</h1>
    <p class="muted">${basisOf(report)}</p>
  </header>
  ${summarySection(report)}
  ${provenance.calibration && html`<p class="notice"><strong>${CALIBRATION_NOTICE}</strong></p>`}
  ${warningNotice(report)}
  ${position && positionSections(position)}
  ${outcomeSection(report.outcomes)}
  ${provenanceSection(provenance)}
  <footer class="note muted">The protocol and its figures are those of Video-LevelGauge (arXiv 2508.19650).</footer>
</main></body>
</html>
`.markup;
}

function warningNotice(report: Report): Html | undefined {
  const gap = gapOf(report);
  if (gap === undefined && report.warnings.length === 0) return undefined;
  return html`<aside class="notice">
    <strong>${gap ?? "Warnings"}</strong>
    <ul>${report.warnings.map(({ message }) => html`<li>${message}</li>`)}</ul>
  </aside>`;
}

function outcomeSection(counts: OutcomeCounts): Html {
  const total = totalOutcomes(counts);
  const rows = OUTCOMES.map(
    ([outcome, meaning]) => html`<tr>
      <th scope="row">${outcome}</th>
      <td>${counts[outcome].toLocaleString("en-US")}</td>
      <td>${total === 0 ? "n/a" : `${formatScore((100 * counts[outcome]) / total, 1)}%`}</td>
      <td class="muted">${meaning}</td>
    </tr>`,
  );
  return html`<section>
    <h2>Outcomes</h2>
    <table class="outcomes">
      <thead><tr>${["Outcome", "Trials", "Share", "Meaning"].map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
      <tbody>${rows}</tbody>
    </table>
  </section>`;
}

function provenanceSection(provenance: Provenance): Html {
  const { settings = {}, files, versions } = provenance;
  const facts: [string, string | number | undefined][] = [
    ["model", provenance.model],
    ["checkpoint", provenance.checkpoint],
    ["server", provenance.server?.profile],
    ["serves", provenance.server?.serves],
    ["dataset", provenance.dataset],
    ["dataset digest", provenance.datasetDigest],
    ["evaluation", provenance.evaluation],
    ["revision", provenance.revision],
    ["files", files.length > 0 ? files.join("\n") : undefined],
    ...Object.entries(settings).map(([name, value]): [string, string] => [
      spaced(name),
      typeof value === "object" ? JSON.stringify(value) : String(value),
    ]),
    ...Object.entries(versions).map(([program, version]): [string, string] => [`${program} version`, version]),
  ];
  return html`<section>
    <h2>Provenance</h2>
    <dl class="facts">${facts.map(([name, value]) => value !== undefined && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>
  </section>`;
}

function spaced(camelCase: string): string {
  return camelCase.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}
