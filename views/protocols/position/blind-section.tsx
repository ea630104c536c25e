import type { VNode } from "preact";
import type { BlindReport } from "../../../protos/types.ts";
import { Section, Table } from "../../html/parts.tsx";
import { blindRows } from "./blind-presentation.ts";

export function BlindSection({ report }: { report: BlindReport }): VNode {
  const [columns = [], ...rows] = blindRows(report);
  return (
    <Section title="Without any video" caption="In percent. Every task counts equally in the overall accuracy.">
      <Table
        title="Blind accuracy"
        columns={columns}
        rows={rows.map((cells, index) => ({ cells, marked: index === 0 }))}
      />
    </Section>
  );
}
