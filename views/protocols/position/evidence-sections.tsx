import type { VNode } from "preact";
import { formatInterval, formatScore } from "../../../core/base/wording.ts";
import type { PositionReport } from "../../../protos/types.ts";
import { Section, Table } from "../../html/parts.tsx";
import { describeMissed, describeTask } from "./evidence-presentation.ts";

const POSITION_CAPTION =
  "Each p-value is for a difference from the mean of all positions, and is corrected for their number. " +
  "Positions that differ are in bold.";
const TASK_CAPTION =
  "The same test on each task's items. The verdict follows the p-value that is corrected for the number of tasks.";

export function EvidenceSections({ report: { relativeScores, evidence } }: { report: PositionReport }): VNode | null {
  if (evidence.byPosition.length === 0) return null;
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
  return (
    <>
      <Section
        title="Evidence by position"
        caption={isTested && `${POSITION_CAPTION} ${describeMissed(evidence) ?? ""}`}
      >
        <Table
          title="Evidence by position"
          columns={["Position", "RS", "95% interval", "p-value", "No answer"]}
          rows={positions}
        />
      </Section>
      {isTested && tasks.length > 1 && (
        <Section title="Evidence by task" caption={TASK_CAPTION}>
          <Table title="Evidence by task" columns={["Task", "p-value", "Corrected", "Verdict"]} rows={tasks} />
        </Section>
      )}
    </>
  );
}

/** A p-value in a column that names it. */
export function formatP(pValue: number | undefined): string {
  return pValue !== undefined && pValue < 0.001 ? "< 0.001" : formatScore(pValue, 3);
}
