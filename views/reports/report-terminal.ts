import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { at, groupBy } from "../../core/base/collections.ts";
import { basisOf, CALIBRATION_NOTICE, formatScore, gapOf, subjectOf, titleOf } from "../../core/base/wording.ts";
import { isShown } from "../../core/evaluation/results.ts";
import { sum } from "../../core/statistics/summary.ts";
import type { PositionEvidence, PositionReport, Report } from "../../protos/types.ts";
import { budgetBlocks } from "../protocols/budget/terminal.ts";
import { blindRows } from "../protocols/position/blind-presentation.ts";
import { renderCurve, renderLegend } from "../protocols/position/curve-terminal.ts";
import {
  describeTask,
  figureNotes,
  patternCaveat,
  VERDICT_NAMES,
} from "../protocols/position/evidence-presentation.ts";
import { curveOf, describePattern, FIGURES, TASK_COLUMNS, taskRow } from "../protocols/position/presentation.ts";
import { joinBlocks } from "../terminal/blocks.ts";
import { type Paint, painter, type ViewOptions } from "../terminal/style.ts";
import { layOut } from "../terminal/table.ts";
import { printable } from "../terminal/text.ts";

const MIN_WIDTH = 40;
const MIN_NAME_WIDTH = 16;
const GAP = "  ";

/** A report for the terminal, ending in a newline. Its warnings are left to `printWarnings`. */
export function renderReport(report: Report, options: ViewOptions): string {
  const width = Math.max(MIN_WIDTH, options.width);
  const paint = painter(options.color);
  const { provenance, position, budget, blind, outcomes } = report;
  const gap = gapOf(report);
  const counts = Object.entries(outcomes)
    .filter(([outcome]) => isShown(outcome, outcomes))
    .map(([outcome, count]) => `${count.toLocaleString("en-US")} ${outcome}`);
  const heading = [
    paint("bold", `${titleOf(report)}: ${printable(subjectOf(provenance))}`),
    paint("dim", printable(basisOf(report))),
    ...(provenance.calibration ? [paint("yellow", CALIBRATION_NOTICE)] : []),
    ...(gap ? [paint("yellow", gap)] : []),
  ];
  const blocks = [
    heading,
    [`${position ? paint("bold", `${VERDICT_NAMES[position.evidence.verdict]}. `) : ""}${printable(report.summary)}`],
    ...(position ? positionBlocks(position, width, paint) : []),
    ...(budget ? budgetBlocks(budget, width, paint) : []),
    ...(blind ? [layOut({ rows: blindRows(blind), textColumns: 1 }, paint)] : []),
    [`Trials: ${counts.join(", ")}`],
  ];
  return joinBlocks(blocks, width);
}

function positionBlocks(position: PositionReport, width: number, paint: Paint): string[][] {
  if (position.byTask.length === 0) return [["There are no figures."]];
  const curve = curveOf(position);
  const pattern = describePattern(position);
  const values = FIGURES.map(({ key }) => formatScore(position[key]));
  const valueWidth = Math.max(...values.map(({ length }) => length));
  const notes = figureNotes(position.evidence);
  const noteWidth = Math.max(...Object.values(notes).map((note) => (note ? (GAP + note).length : 0)));
  const figures = FIGURES.map(({ key, symbol }, index) => {
    const value = paint("bold", at(values, index).padStart(valueWidth));
    return symbol.padEnd(8) + value + (GAP + (notes[key] ?? "")).padEnd(noteWidth).slice(0, noteWidth);
  });
  const explained = FIGURES.map(({ meaning }, index) => at(figures, index) + GAP + paint("dim", meaning));
  const fits = explained.every((line) => stringWidth(line) <= width);
  const findings = findingLines(position.evidence);
  return [
    ...(curve
      ? [[`${curve.label} by position`, ...renderCurve(curve, width, paint), ...renderLegend(curve, paint)]]
      : []),
    [
      ...(pattern ? [`${paint("bold", `${pattern.name}.`)} ${pattern.meaning} ${patternCaveat(position)}`] : []),
      ...(fits ? explained : figures.map((line) => line.trimEnd())),
    ],
    ...(findings.length > 0 ? [findings] : []),
    taskTable(position, width, paint),
  ];
}

function findingLines(evidence: PositionEvidence): string[] {
  const { byPosition, byTask, pValue, unanswered } = evidence;
  const differing = byPosition.filter(({ differs }) => differs).map(({ position }) => position);
  const tasks = [...groupBy(byTask, describeTask)].map(
    ([finding, own]) => `${finding} (${own.map(({ task }) => printable(task)).join(", ")}).`,
  );
  const shares = byPosition.map((finding) => `${formatScore(finding.unanswered, 1)}%`);
  return [
    differing.length > 0 && `Positions that differ from the mean: ${differing.join(", ")}.`,
    pValue !== undefined && byTask.length > 1 && `By task, corrected for their number: ${tasks.join(" ")}`,
    Boolean(unanswered) && shares.length > 0 && `Replies without an answer, by position: ${shares.join(", ")}.`,
  ].filter((line) => typeof line === "string");
}

/** Names wrap to the room that the figures leave. Without enough of it, they go on a line above the figures. */
function taskTable({ byTask }: PositionReport, width: number, paint: Paint): string[] {
  const rows = [TASK_COLUMNS, ...byTask.map(taskRow)].map((row) => row.map(printable));
  const widths = TASK_COLUMNS.map((_, column) => Math.max(...rows.map((row) => stringWidth(at(row, column)))));
  const nameWidth = Math.min(at(widths, 0), width - sum(widths.slice(1).map((columns) => columns + GAP.length)));
  const layOut = (row: string[]): string[] => {
    const [name, pattern] = [at(row, 0), at(row, row.length - 1)];
    const figures = row.slice(1, -1).map((cell, index) => cell.padStart(at(widths, index + 1)));
    if (nameWidth < Math.min(at(widths, 0), MIN_NAME_WIDTH)) return [`${name}: ${pattern}`, figures.join(" ")];
    const [first = "", ...more] = wrapAnsi(name, nameWidth, { hard: true }).split("\n");
    return [[first + " ".repeat(Math.max(0, nameWidth - stringWidth(first))), ...figures, pattern].join(GAP), ...more];
  };
  return rows.flatMap((row, index) => layOut(row).map((line) => (index === 0 ? paint("dim", line) : line)));
}
