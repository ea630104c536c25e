import type { ComponentChildren, VNode } from "preact";
import { CALIBRATION_NOTICE } from "../../../core/base/wording.ts";
import type { SweepPanel, SweepReport } from "../../../protos/types.ts";
import { Advice, Facts, Figure, Note, Section, Table } from "../../html/parts.tsx";
import { sweepComposites, sweepCurves } from "./chart.ts";
import { figureRows, panelTitle, STEP_NOTE, seriesOf, stepRows } from "./presentation.ts";

/** All of a sweep's report below its title, in the HTML file and in the web app, which lists the `runs` itself. */
export function SweepSections({ report, runs }: { report: SweepReport; runs?: ComponentChildren }): VNode {
  const { summary, calibration, warnings, panels } = report;
  return (
    <>
      <section class="summary">
        <p>{summary}</p>
      </section>
      {calibration && (
        <p class="notice">
          <strong>{CALIBRATION_NOTICE}</strong>
        </p>
      )}
      {warnings.length > 0 && (
        <div class="notice">
          <strong>Warnings</strong>
          <ul>
            {warnings.map(({ message }) => (
              <li>
                <Advice>{message}</Advice>
              </li>
            ))}
          </ul>
        </div>
      )}
      {panels.map((panel) => (
        <Panel report={report} panel={panel} />
      ))}
      {runs ?? (
        <Section title="Runs" caption="Each is an evaluation, with a full report of its own.">
          <Facts facts={report.runs.map(({ label, evaluation }) => [evaluation, label])} />
        </Section>
      )}
    </>
  );
}

function Panel({ report, panel }: { report: SweepReport; panel: SweepPanel }): VNode {
  const title = panelTitle(panel);
  const series = seriesOf(report, panel);
  const charts = [sweepCurves(title, series), panel.axis === "context" ? sweepComposites(title, series) : undefined];
  const [figureColumns = [], ...figures] = figureRows(report, panel);
  const [stepColumns = [], ...steps] = stepRows(panel);
  return (
    <Section title={title}>
      {charts.map((chart) => chart && <Figure chart={chart} />)}
      <Table title={`${title}: figures`} columns={figureColumns} rows={figures.map((cells) => ({ cells }))} />
      <Note>Noise alone keeps P_ran below the last column 19 times in 20.</Note>
      <Table
        title={`${title}: steps`}
        columns={stepColumns}
        rows={steps.map((cells, index) => ({ cells, marked: panel.steps[index]?.verdict === "changed" }))}
      />
      <Note>{STEP_NOTE}</Note>
    </Section>
  );
}
