// A comparison as plain text in tables, which the terminal and Markdown each escape and lay out.
import { CALIBRATION_NOTICE, counted, formatScore, subjectOf } from "../../core/wording.ts";
import type { Change, Changes, Comparison, Flips, GateCheck, Provenance } from "../../protos/types.ts";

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
  ["middleDip", "Middle dip"],
  ["tilt", "Tilt"],
  ["correctedPVar", "Corrected P_var"],
  ["pVar", "P_var"],
  ["pRan", "P_ran"],
  ["composite", "CM"],
  ["worstPosition", "Worst RS"],
];

export function factsOf({ baseline, candidate, items, itemsLeftOut, flips }: Comparison): string[] {
  return [
    ...(baseline ? [`Baseline: ${describeSide(baseline)}`] : []),
    `Candidate: ${describeSide(candidate)}`,
    `Compared on ${counted(items, "item")}${itemsLeftOut > 0 ? `, with ${itemsLeftOut} left out` : ""}.`,
    ...(flips ? [describeFlips(flips)] : []),
    ...(baseline?.calibration || candidate.calibration ? [CALIBRATION_NOTICE] : []),
  ];
}

export function checksTable(checks: GateCheck[]): Table {
  const rows = checks.map(({ name, verdict, worsening, lowerBound, upperBound, rule }) => [
    name,
    verdict,
    signed(worsening),
    signed(lowerBound),
    signed(upperBound),
    String(rule.tolerance),
  ]);
  return { rows: [["Check", "Verdict", "Worsening", "At least", "At most", "Tolerance"], ...rows], textColumns: 2 };
}

export function changeTables({ overall, byTask, flips }: Comparison): Table[] {
  if (!overall) return [];
  const measure = overall.byPosition.some(({ relativeScore }) => relativeScore) ? "relativeScore" : "accuracy";
  const taskRows = byTask.map(({ task, items, changes: { sMeta, pMean, middleDip } }) => [
    task,
    String(items),
    ...[sMeta, pMean, middleDip].map((change) => `${signed(change?.difference)} ${intervalOf(change)}`.trim()),
  ]);
  const flipRows = (flips?.listed ?? [])
    .slice(0, FLIPS_SHOWN)
    .map(({ item, task, lost, gained }) => [item, task, lost.join(" "), gained.join(" ")]);
  return [
    changesTable(
      "Figure",
      FIGURE_LABELS.map(([key, label]) => [label, overall[key]]),
    ),
    changesTable(
      measure === "accuracy" ? "Accuracy at" : "RS at",
      overall.byPosition.map((changes) => [String(changes.position), changes[measure]]),
    ),
    { rows: [["Change in task", "Items", "S_meta", "P_mean", "Middle dip"], ...taskRows], textColumns: 1 },
    { rows: [["Flipped item, worst first", "Task", "Lost at", "Gained at"], ...flipRows], textColumns: 4 },
  ].filter(({ rows }) => rows.length > 1);
}

function changesTable(subject: string, changes: [string, Change | undefined][]): Table {
  const rows = changes.flatMap(([label, change]) =>
    change
      ? [
          [
            label,
            formatScore(change.baseline),
            formatScore(change.candidate),
            signed(change.difference),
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

function signed(value: number | undefined): string {
  const text = formatScore(value);
  return Number(text) > 0 ? `+${text}` : text;
}

function intervalOf(change: Change | undefined): string {
  return change?.interval ? `(${signed(change.interval.low)} to ${signed(change.interval.high)})` : "";
}
