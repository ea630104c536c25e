import type { VNode } from "preact";
import { CALIBRATION_NOTICE, formatScore, gapOf } from "../../core/base/wording.ts";
import { isShown, totalOutcomes } from "../../core/evaluation/results.ts";
import type { Outcome, OutcomeCounts, Provenance, Report } from "../../protos/types.ts";
import { type Fact, Facts, Section, Table } from "../html/parts.tsx";
import { BudgetSections } from "../protocols/budget/sections.tsx";
import { BlindSection } from "../protocols/position/blind-section.tsx";
import { VERDICT_NAMES } from "../protocols/position/evidence-presentation.ts";
import { PositionSections } from "../protocols/position/sections.tsx";

const OUTCOME_MEANINGS: Record<Outcome, string> = {
  correct: "The reply chose the right option.",
  wrong: "The reply chose another option.",
  scored: "An open-ended reply, scored against its reference.",
  unparsed: "The reply chose no single option, or is empty. Not correct.",
  truncated: "The token limit cut the reply before an answer. Not correct.",
  refused: "The model or a safety filter declined. Not correct.",
  failed: "No reply came, or no grade from the judge. The item is left out of every condition.",
};

const PAPERS: Record<Report["protocol"], string> = {
  position: "Video-LevelGauge (arXiv 2508.19650)",
  budget: "Stable Curves, Unstable Items (arXiv 2608.07014)",
};

/** All of a report below its title, in the HTML file and in the web app. */
export function ReportSections({ report }: { report: Report }): VNode {
  const { provenance, position, budget } = report;
  return (
    <>
      <Summary report={report} />
      {provenance.calibration && (
        <p class="notice">
          <strong>{CALIBRATION_NOTICE}</strong>
        </p>
      )}
      <Warnings report={report} />
      {position && <PositionSections report={position} />}
      {budget && <BudgetSections report={budget} />}
      {report.blind && <BlindSection report={report.blind} />}
      <Outcomes counts={report.outcomes} />
      <Section title="Provenance">
        <Facts facts={provenanceFacts(provenance)} />
      </Section>
      <footer class="note muted">The protocol and its figures are those of {PAPERS[report.protocol]}.</footer>
    </>
  );
}

function Summary({ report: { summary, position } }: { report: Report }): VNode {
  const verdict = position?.evidence.verdict;
  return (
    <section class={`summary ${verdict ?? ""}`}>
      {verdict && <h2>{VERDICT_NAMES[verdict]}</h2>}
      <p>{summary}</p>
    </section>
  );
}

function Warnings({ report }: { report: Report }): VNode | null {
  const gap = gapOf(report);
  if (gap === undefined && report.warnings.length === 0) return null;
  return (
    <div class="notice">
      <strong>{gap ?? "Warnings"}</strong>
      <ul>
        {report.warnings.map(({ message }) => (
          <li>{message}</li>
        ))}
      </ul>
    </div>
  );
}

function Outcomes({ counts }: { counts: OutcomeCounts }): VNode {
  const total = totalOutcomes(counts);
  const meanings = Object.entries(OUTCOME_MEANINGS) as [Outcome, string][];
  const rows = meanings
    .filter(([outcome]) => isShown(outcome, counts))
    .map(([outcome, meaning]) => ({
      cells: [
        outcome,
        counts[outcome].toLocaleString("en-US"),
        total === 0 ? "n/a" : `${formatScore((100 * counts[outcome]) / total, 1)}%`,
        <span class="muted">{meaning}</span>,
      ],
    }));
  return (
    <Section title="Outcomes">
      <Table
        title="Outcomes"
        class="outcomes stacked"
        columns={["Outcome", "Trials", "Share", "Meaning"]}
        rows={rows}
      />
    </Section>
  );
}

function provenanceFacts(provenance: Provenance): Fact[] {
  const { settings = {}, files, versions } = provenance;
  return [
    ["model", provenance.model],
    ["checkpoint", provenance.checkpoint],
    ["server", provenance.server?.profile],
    ["serves", provenance.server?.serves],
    ["dataset", provenance.dataset],
    ["dataset digest", provenance.datasetDigest],
    ["evaluation", provenance.evaluation],
    ["revision", provenance.revision],
    ["files", files.length > 0 ? files.join("\n") : undefined],
    ...settingsFacts(settings),
    ...Object.entries(versions).map(([program, version]): Fact => [`${program} version`, version]),
  ];
}

export function settingsFacts(settings: object): Fact[] {
  return Object.entries(settings).map(([name, value]) => [
    name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`),
    typeof value === "object" ? JSON.stringify(value) : String(value),
  ]);
}
