import type { VNode } from "preact";
import { CALIBRATION_NOTICE, formatScore } from "../../core/base/wording.ts";
import { isShown, totalOutcomes } from "../../core/evaluation/results.ts";
import type { BenchmarkReport, Outcome, OutcomeCounts, Provenance, Report } from "../../protos/types.ts";
import { Advice, type Fact, Facts, Note, Section, Table } from "../html/parts.tsx";
import { PAGES } from "../protocols/html.ts";
import { viewOf } from "../protocols/index.ts";
import { BENCHMARK_NOTE, benchmarkTable } from "./benchmark-table.ts";
import { gapOf } from "./heading.ts";
import { describePrefill } from "./prefill.ts";

const OUTCOME_MEANINGS: Record<Outcome, string> = {
  correct: "The reply chose the right option.",
  wrong: "The reply chose another option.",
  scored: "An open-ended reply, scored against its reference.",
  unparsed: "The reply chose no single option, or is empty. Not correct.",
  truncated: "The token limit cut the reply before an answer. Not correct.",
  refused: "The model or a safety filter declined. Not correct.",
  failed: "No reply came, or no grade from the judge. The item is left out of every condition.",
};

/** All of a report below its title, in the HTML file and in the web app. */
export function ReportSections({ report }: { report: Report }): VNode {
  const { provenance, protocol } = report;
  const { Sections } = PAGES[protocol];
  return (
    <>
      <Summary report={report} />
      {provenance.calibration && (
        <p class="notice">
          <strong>{CALIBRATION_NOTICE}</strong>
        </p>
      )}
      <Warnings report={report} />
      <Sections report={report} />
      {report.benchmark && <Benchmark benchmark={report.benchmark} />}
      <Outcomes counts={report.outcomes} />
      <Section title="Provenance">
        <Facts facts={provenanceFacts(provenance)} />
      </Section>
      <footer class="note muted">The protocol and its figures are those of {viewOf(report).source}.</footer>
    </>
  );
}

function Summary({ report }: { report: Report }): VNode {
  const verdict = viewOf(report).verdict?.(report);
  return (
    <section class={`summary ${verdict?.kind ?? ""}`}>
      {verdict && <h2>{verdict.name}</h2>}
      <p>
        <Advice>{report.summary}</Advice>
      </p>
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
          <li>
            <Advice>{message}</Advice>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Benchmark({ benchmark }: { benchmark: BenchmarkReport }): VNode {
  const { columns, rows } = benchmarkTable(benchmark);
  return (
    <Section title={benchmark.title}>
      <Table title={benchmark.title} columns={columns} rows={rows.map((cells) => ({ cells }))} />
      <Note>{BENCHMARK_NOTE}</Note>
    </Section>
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
    ["prefilled", provenance.prefill && describePrefill(provenance.prefill)],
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
