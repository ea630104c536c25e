// A comparison as plain text in tables, which the terminal and Markdown each escape and lay out.

import { CALIBRATION_NOTICE, counted, formatScore, formatSigned, subjectOf } from "../../core/base/wording.ts";
import { REGRESSION_DROP } from "../../core/protocols/budget/statistics.ts";
import { UNANSWERED } from "../../core/protocols/common/score-table.ts";
import { labelIn } from "../../core/protocols/metrics.ts";
import { METRIC_NAMES } from "../../core/scoring/open-ended/metrics.ts";
import type { BudgetChanges, Change, Changes, Comparison, Flips, GateCheck, Provenance } from "../../protos/types.ts";

export interface Table {
  /** The first is the header. */
  rows: string[][];
  /** Columns that hold words. The others hold numbers. */
  textColumns: number;
}

const FLIPS_SHOWN = 10;
const FIGURE_LABELS: [Exclude<keyof Changes, "byPosition" | "budget">, string][] = [
  ["sMeta", "S_meta"],
  ["pMean", "P_mean"],
  ["meanAccuracy", "Mean accuracy"],
  ["middleDip", "Middle dip"],
  ["tilt", "Tilt"],
  ["correctedPVar", "Corrected P_var"],
  ["pVar", "P_var"],
  ["pRan", "P_ran"],
  ["composite", "CM"],
  ["worstPosition", "Worst RS"],
];
const OUTCOME_LABELS = { unparsed: "Unparsed replies", truncated: "Truncated replies", refused: "Refused replies" };
const BUDGET_LABELS: [Exclude<keyof BudgetChanges, "byCondition">, string][] = [
  ["bestFixed", "Best fixed"],
  ["oracle", "Oracle"],
  ["headroom", "Headroom"],
  ["confusion", "Confusion"],
  ["textOverwrite", "Text overwrite"],
  ["regressionRate", `Regression rate at ${REGRESSION_DROP}`],
];
/** The first of these that the changes have. */
const TASK_FIGURES = [
  "S_meta",
  "P_mean",
  "Middle dip",
  "Mean accuracy",
  "Oracle",
  "Confusion",
  `Regression rate at ${REGRESSION_DROP}`,
];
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
export function checksTable(checks: GateCheck[]): Table {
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
  if (others > 0) rows.push([`${counted(others, "position or task", "positions and tasks")}`, "pass", "", "", "", ""]);
  return { rows: [["Check", "Verdict", "Worsening", "At least", "At most", "Tolerance"], ...rows], textColumns: 2 };
}

export function changeTables({ candidate, overall, byTask, flips }: Comparison): Table[] {
  if (!overall) return [];
  const worded = (label: string): string => labelIn({ continuous: candidate.settings?.metric !== undefined }, label);
  const figures = figuresOf(overall);
  const shown = TASK_FIGURES.filter((label) => figures.get(label)).slice(0, TASK_COLUMNS);
  const taskRows = byTask.map(({ task, items, changes }) => [
    task,
    String(items),
    ...shown
      .map((label) => figuresOf(changes).get(label))
      .map((change) => `${formatSigned(change?.difference)} ${intervalOf(change)}`.trim()),
  ]);
  const flipRows = (flips?.listed ?? [])
    .slice(0, FLIPS_SHOWN)
    .map(({ item, task, lost, gained }) => [item, task, lost.join(" "), gained.join(" ")]);
  const hasRs = overall.byPosition.some(({ relativeScore }) => relativeScore);
  return [
    changesTable(
      "Figure",
      [...figures].map(([label, change]) => [worded(label), change]),
    ),
    changesTable(hasRs ? "RS at" : worded("Accuracy at"), [
      ...overall.byPosition.map((at): Labelled => [String(at.position), hasRs ? at.relativeScore : at.accuracy]),
      ...(overall.budget?.byCondition ?? []).map(({ condition, accuracy }): Labelled => [condition, accuracy]),
    ]),
    { rows: [["Change in task", "Items", ...shown.map(worded)], ...taskRows], textColumns: 1 },
    { rows: [["Flipped item, worst first", "Task", "Lost at", "Gained at"], ...flipRows], textColumns: 4 },
  ].filter(({ rows }) => rows.length > 1);
}

function figuresOf(changes: Changes): Map<string, Change | undefined> {
  return new Map([
    ...FIGURE_LABELS.map(([key, label]): Labelled => [label, changes[key]]),
    ...BUDGET_LABELS.map(([key, label]): Labelled => [label, changes.budget?.[key]]),
    ...UNANSWERED.filter((key) => changes[key]?.baseline || changes[key]?.candidate).map(
      (key): Labelled => [OUTCOME_LABELS[key], changes[key]],
    ),
  ]);
}

function changesTable(subject: string, changes: Labelled[]): Table {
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
  return { rows: [[subject, "Baseline", "Candidate", "Change", "95% interval"], ...rows], textColumns: 1 };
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
