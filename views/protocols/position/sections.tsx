import type { VNode } from "preact";
import { formatScore } from "../../../core/base/wording.ts";
import type { PositionReport } from "../../../protos/types.ts";
import type { ProtocolPage } from "../../html/parts.tsx";
import { Figure, Headlines, Note, PlainTable, Section, Table } from "../../html/parts.tsx";
import { BlindSection } from "./blind-section.tsx";
import { positionCurve } from "./curve-chart.ts";
import { figureNotes, patternCaveat } from "./evidence-presentation.ts";
import { EvidenceSections } from "./evidence-sections.tsx";
import { HeatMap } from "./heat-map.tsx";
import { type Curve, curveOf, describePattern, FIGURES, TASK_COLUMNS, taskRow } from "./presentation.ts";
import { describeTrends, trendTable } from "./reply-trends.ts";

const CAPTIONS: Record<Curve["measure"], { curve: string; heatMap: string }> = {
  relativeScores: {
    curve:
      "The probe is the clip that a question is about. RS is the score with the probe at a position among " +
      "other clips, as a percentage of the score with the probe alone.",
    heatMap: "RS against each task's own score alone. Orange cells are below 100 and blue cells above it.",
  },
  accuracies: {
    curve: "RS is undefined for these results, so this is the plain score with the probe at each position.",
    heatMap: "The score in percent. A deeper blue is a higher score.",
  },
};

export const positionPage: ProtocolPage = {
  Sections: ({ report: { position, blind } }) =>
    position ? <PositionSections report={position} /> : blind ? <BlindSection report={blind} /> : null,
  chart({ position }) {
    const curve = position && curveOf(position);
    return curve && positionCurve(curve);
  },
};

function PositionSections({ report }: { report: PositionReport }): VNode {
  if (report.byTask.length === 0) return <Section title="There are no figures" />;
  const curve = curveOf(report);
  return (
    <>
      {curve && (
        <Section title={`${curve.label} by position`} caption={CAPTIONS[curve.measure].curve}>
          <Figure chart={positionCurve(curve)} />
        </Section>
      )}
      <PaperFigures report={report} />
      <EvidenceSections report={report} />
      {Boolean(report.replies?.trends.length) && (
        <Section title="Replies by position" caption={describeTrends(report)}>
          <PlainTable table={trendTable(report)} />
        </Section>
      )}
      {curve && (
        <Section title="Task by position" caption={CAPTIONS[curve.measure].heatMap}>
          <HeatMap report={report} measure={curve.measure} />
        </Section>
      )}
      <Section title="Figures by task" caption="Every task counts equally in the overall score, whatever its size.">
        <Table
          title="Figures by task"
          class="tasks stacked"
          columns={TASK_COLUMNS}
          rows={report.byTask.map((task) => ({ cells: taskRow(task) }))}
        />
      </Section>
    </>
  );
}

function PaperFigures({ report }: { report: PositionReport }): VNode {
  const pattern = describePattern(report);
  const notes = figureNotes(report.evidence);
  const figures = FIGURES.map(({ key, symbol, meaning }) => ({
    name: symbol,
    value: formatScore(report[key]),
    beside: notes[key],
    meaning,
  }));
  return (
    <Section title="The paper's figures" class="paper">
      {pattern && (
        <p>
          <strong>{pattern.name}.</strong> {pattern.meaning} {patternCaveat(report)}
        </p>
      )}
      <Headlines figures={figures} />
      <Note>
        Noise alone gives P_ran and P_var above 0.
        {report.evidence.noiseFloor &&
          " Below each is what it typically gives on these items, and what it stays under 19 times in 20."}
      </Note>
    </Section>
  );
}
