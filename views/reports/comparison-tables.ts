// A comparison as plain text in tables, which the terminal and Markdown each escape and lay out.

import { CALIBRATION_NOTICE, counted, formatScore, formatSigned, subjectOf } from "../../core/base/wording.ts";
import { changesIn, curveOfChanges } from "../../core/comparison/changes.ts";
import { labelIn, type MetricDefinition, UNANSWERED_METRICS } from "../../core/protocols/common/metrics.ts";
import { ALL_METRICS } from "../../core/protocols/metrics.ts";
import { METRIC_NAMES } from "../../core/scoring/open-ended/metrics.ts";
import type { Change, Changes, Comparison, Flips, GateCheck, Provenance } from "../../protos/types.ts";
import type { TextTable } from "../model/text-table.ts";
import { withHeader } from "../model/text-table.ts";

const FLIPS_SHOWN = 10;
/** How many metrics to show, from the start of those that a rule may name. */
const TASK_COLUMNS = 3;

type Labelled = [label: string, change: Change | undefined];

export function factsOf({ baseline, candidate, items, itemsLeftOut, flips }: Comparison): string[] {
  const metric = candidate.settings?.metric;
  return [
    ...(baseline ? [`Baseline: ${describeSide(baseline)}`] : []),
    `Candidate: ${describeSide(candidate)}`,
    `Compared on ${counted(items, "item")}${metric ? ` by ${METRIC_NAMES[metric]}` : ""}${itemsLeftOut > 0 ? `, with ${itemsLeftOut} left out` : ""}.`,
    ...(flips ? [describeFlips(flips)] : []),
    ...(baseline?.calibration || candidate.calibration ? [CALIBRATION_NOTICE] : []),
  ];
}

/** The parts that pass share one row. */
export function checksTable(checks: GateCheck[]): TextTable {
  const shown = checks.filter(({ role, verdict }) => role !== "part" || verdict !== "pass");
  const rows = shown.map(({ name, verdict, worsening, lowerBound, upperBound, rule }) => [
    name,
    verdict,
    formatSigned(worsening),
    formatSigned(lowerBound),
    formatSigned(upperBound),
    String(rule.tolerance),
  ]);
  const others = checks.length - shown.length;
  if (others > 0)
    rows.push([
      `${counted(others, "position or task", "positions and tasks")} with no clear loss`,
      "pass",
      "",
      "",
      "",
      "",
    ]);
  return withHeader([["Check", "Verdict", "Regression", "At least", "At most", "Tolerance"], ...rows], 2);
}

export function changeTables({ candidate, overall, byTask, flips }: Comparison): TextTable[] {
  if (!overall) return [];
  const worded = (label: string): string => labelIn({ continuous: candidate.settings?.metric !== undefined }, label);
  const changeOf = (changes: Changes, metric: MetricDefinition): Change | undefined =>
    changesIn(changes, metric)[0]?.change;
  const single = ALL_METRICS.filter((metric) => {
    const change = metric.by ? undefined : changeOf(overall, metric);
    return UNANSWERED_METRICS.includes(metric) ? change?.baseline || change?.candidate : change;
  });
  const shown = single.filter(({ gate }) => gate).slice(0, TASK_COLUMNS);
  const taskRows = byTask.map(({ task, items, changes }) => [
    task,
    String(items),
    ...shown
      .map((metric) => changeOf(changes, metric))
      .map((change) => `${formatSigned(change?.difference)} ${intervalOf(change)}`.trim()),
  ]);
  const flipRows = (flips?.listed ?? [])
    .slice(0, FLIPS_SHOWN)
    .map(({ item, task, lost, gained }) => [item, task, lost.join(" "), gained.join(" ")]);
  const curve = curveOfChanges(overall);
  return [
    changesTable(
      "Figure",
      single.map((metric) => [worded(metric.label), changeOf(overall, metric)]),
    ),
    changesTable(
      `${worded(curve?.metric.label ?? "")} at`,
      curve?.points.map(({ at, change }) => [String(at), change]) ?? [],
    ),
    withHeader([["Change in task", "Items", ...shown.map(({ label }) => worded(label))], ...taskRows]),
    withHeader([["Flipped item, worst first", "Task", "Lost at", "Gained at"], ...flipRows], 4),
  ].filter(({ rows }) => rows.length > 0);
}

function changesTable(subject: string, changes: Labelled[]): TextTable {
  const rows = changes.flatMap(([label, change]) =>
    change
      ? [
          [
            label,
            formatScore(change.baseline),
            formatScore(change.candidate),
            formatSigned(change.difference),
            intervalOf(change),
          ],
        ]
      : [],
  );
  return withHeader([[subject, "Baseline", "Candidate", "Change", "95% interval"], ...rows]);
}

function describeSide(provenance: Provenance): string {
  const { evaluation, revision } = provenance;
  return subjectOf(provenance) + (evaluation && revision ? ` (${evaluation}, revision ${revision})` : "");
}

function describeFlips({ items, lost, gained }: Flips): string {
  return `Flipped: ${counted(items, "item")}, with ${counted(lost, "trial")} lost and ${counted(gained, "trial")} gained.`;
}

function intervalOf(change: Change | undefined): string {
  return change?.interval ? `(${formatSigned(change.interval.low)} to ${formatSigned(change.interval.high)})` : "";
}
