import type { VNode } from "preact";
import type { AblationReport } from "../../../protos/types.ts";
import { Figure, PlainTable, type ProtocolPage, Section } from "../../html/parts.tsx";
import { ablationChart } from "./chart.ts";
import { conditionTable, describeSubset, EFFECTS_NOTE, effectTable, measureOf, taskTables } from "./text-tables.ts";

const CAPTION =
  "One sample of frames is shown five ways: all of them (full), none (text), the middle one (single), in a random " +
  "order (shuffled) and backwards (reversed).";

export const ablationPage: ProtocolPage = {
  Sections: ({ report: { ablation } }) =>
    ablation?.items ? <AblationSections report={ablation} /> : <Section title="There are no figures" />,
  chart: ({ ablation }) => (ablation?.items ? ablationChart(ablation) : undefined),
};

function AblationSections({ report }: { report: AblationReport }): VNode {
  const subset = describeSubset(report);
  return (
    <>
      <Section title={`${measureOf(report)} by condition`} caption={CAPTION}>
        <Figure chart={ablationChart(report)} />
        <PlainTable table={conditionTable(report)} />
      </Section>
      {report.effects.length > 0 && (
        <Section title="Effects" caption={EFFECTS_NOTE}>
          <PlainTable table={effectTable(report)} />
          {subset && <p>{subset}</p>}
        </Section>
      )}
      {taskTables(report)
        .filter(({ rows }) => rows.length > 0)
        .map((table) => (
          <Section title={table.title ?? ""}>
            <PlainTable table={table} />
          </Section>
        ))}
    </>
  );
}
