import type { ComponentChildren, VNode } from "preact";
import type { BudgetReport, MatchedGrid } from "../../../protos/types.ts";
import type { ProtocolPage } from "../../html/parts.tsx";
import { Figure, Headlines, Note, PlainTable, Section } from "../../html/parts.tsx";
import type { TextTable } from "../../model/text-table.ts";
import { budgetCurve } from "./curve-chart.ts";
import { budgetFlow } from "./flow-chart.ts";
import { budgetFrontier } from "./frontier-chart.ts";
import { budgetFigures, cascadeNote, describeControl, describeRecommendations, measureOf } from "./presentation.ts";
import * as tables from "./text-tables.ts";

const CAPTIONS = {
  curve:
    "Conditions by rising cost, which is frames × pixels. “Best for” counts the items at their best here, and at no lower cost.",
  flow: "A curve shows only the net change. These are the items that move each way.",
  alternatives:
    "Sensitive items depend on the choice. Of the items that the first condition does worse on than a cheaper one, " +
    "the recovered ones are restored by another.",
  frontier:
    "A cascade starts cheap and goes on only in doubt. Paid cost counts every stage reached, as a stateless server " +
    "charges, and shared cost only the last. The frontier is drawn from all the items, so it flatters a little.",
  coverage: "Skew is the percentage of the choices that would have to move to match the right answers.",
  cells:
    "A cell is clean when none of its rows is missing, repeated or failed. Its accuracy here is on its own replies.",
  overlap:
    "Jaccard is the items that confuse both, as a percentage of those that confuse either. Chance keeps the sizes of the two sets.",
};

export const budgetPage: ProtocolPage = {
  Sections: ({ report: { budget } }) => (budget ? <BudgetSections report={budget} /> : null),
  chart: ({ budget }) => (budget?.items ? budgetCurve(budget) : undefined),
};

function BudgetSections({ report }: { report: BudgetReport }): VNode {
  const cells = <TableSection table={tables.cellTable(report)} caption={CAPTIONS.cells} />;
  if (report.items === 0) {
    return (
      <>
        <Section title="There are no figures" />
        {cells}
      </>
    );
  }
  const control = describeControl(report);
  const note = cascadeNote(report);
  return (
    <>
      <Section title={`${measureOf(report)} by budget`} caption={CAPTIONS.curve}>
        <Figure chart={budgetCurve(report)} />
        <PlainTable table={tables.conditionTable(report)} />
      </Section>
      <Section
        title="The paper's figures"
        caption={`In percent of the items${report.intervals.oracle ? ", with 95% intervals by clip" : ""}.`}
      >
        <Headlines figures={budgetFigures(report)} />
      </Section>
      {control && (
        <Section title="Headroom and noise" caption={control}>
          <PlainTable table={tables.controlTable(report)} />
        </Section>
      )}
      <TableSection table={tables.churnTable(report)} title="Flow of items between budgets" caption={CAPTIONS.flow}>
        <Figure chart={budgetFlow(report)} />
      </TableSection>
      <TableSection
        table={tables.classTable(report)}
        caption={`Each item's marks along ${report.ladder.join(", ")}.`}
      />
      {tables.alternativesTables(report).map((table) => (
        <TableSection table={table} caption={CAPTIONS.alternatives} />
      ))}
      {report.cascades && (
        <Section title="What to spend" caption={CAPTIONS.frontier}>
          {describeRecommendations(report).map((sentence) => (
            <p>{sentence}</p>
          ))}
          <Figure chart={budgetFrontier(report, report.cascades)} />
          <PlainTable table={tables.cascadeTable(report)} />
          {note && <Note>{note}</Note>}
        </Section>
      )}
      {tables.strataTables(report).map((table) => (
        <TableSection table={table} />
      ))}
      <TableSection table={tables.coverageTable(report)} caption={CAPTIONS.coverage} />
      {cells}
    </>
  );
}

export function MatchedGridSections({ grid }: { grid: MatchedGrid }): VNode {
  const [curves, figures, overlaps] = tables.matchedTables(grid);
  const cuts = grid.warnings.map(({ message }) => message).join(" ");
  return (
    <>
      <TableSection table={curves} caption={cuts} />
      <TableSection table={figures} />
      <TableSection table={overlaps} caption={CAPTIONS.overlap} />
    </>
  );
}

interface TableSectionProps {
  table: TextTable;
  title?: string;
  caption?: string;
  /** Shown above the table. */
  children?: ComponentChildren;
}

function TableSection({ table, title = table.title ?? "", caption, children }: TableSectionProps): VNode | null {
  if (table.rows.length === 0) return null;
  return (
    <Section title={title} caption={caption}>
      {children}
      <PlainTable table={table} />
    </Section>
  );
}
