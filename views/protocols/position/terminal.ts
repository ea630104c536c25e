import { at, groupBy } from "../../../core/base/collections.ts";
import { formatScore } from "../../../core/base/wording.ts";
import type { PositionReport, Report } from "../../../protos/types.ts";
import { withHeader } from "../../model/text-table.ts";
import type { Paint } from "../../terminal/style.ts";
import { allFit, layOut, tableBlock } from "../../terminal/table.ts";
import { printable } from "../../terminal/text.ts";
import { blindRows } from "./blind-presentation.ts";
import { renderCurve, renderLegend } from "./curve-terminal.ts";
import { describeTask, figureNotes, patternCaveat } from "./evidence-presentation.ts";
import { curveOf, describePattern, FIGURES, TASK_COLUMNS, taskRow } from "./presentation.ts";
import { describeTrends, trendTable } from "./reply-trends.ts";

const GAP = "  ";

export function positionBlocks({ position, blind }: Report, width: number, paint: Paint): string[][] {
  if (blind) return [layOut(withHeader(blindRows(blind)), paint)];
  return position ? curveBlocks(position, width, paint) : [];
}

function curveBlocks(position: PositionReport, width: number, paint: Paint): string[][] {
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
  const fits = allFit(explained, width);
  const findings = [...findingLines(position), ...[describeTrends(position) ?? []].flat()];
  return [
    ...(curve
      ? [[`${curve.label} by position`, ...renderCurve(curve, width, paint), ...renderLegend(curve, paint)]]
      : []),
    [
      ...(pattern ? [`${paint("bold", `${pattern.name}.`)} ${pattern.meaning} ${patternCaveat(position)}`] : []),
      ...(fits ? explained : figures.map((line) => line.trimEnd())),
    ],
    ...(findings.length > 0 ? [findings] : []),
    tableBlock(trendTable(position, true), width, paint),
    tableBlock({ columns: TASK_COLUMNS, rows: position.byTask.map(taskRow) }, width, paint),
  ];
}

function findingLines({ evidence, positions, relativeScores, pMean = 0 }: PositionReport): string[] {
  const { byPosition, byTask, pValue, unanswered } = evidence;
  const differing = byPosition.filter(({ differs }) => differs).map(({ position }) => position);
  const isWorse = (position: number): boolean => at(relativeScores, positions.indexOf(position)) < pMean;
  const sides = [...groupBy(differing, (position) => (isWorse(position) ? "Worse" : "Better"))].map(
    ([side, own]) => `${side} than average: position${own.length > 1 ? "s" : ""} ${own.join(", ")}.`,
  );
  const tasks = [...groupBy(byTask, describeTask)].map(
    ([finding, own]) => `${finding} (${own.map(({ task }) => printable(task)).join(", ")}).`,
  );
  const shares = byPosition.map((finding) => `${formatScore(finding.unanswered, 1)}%`);
  return [
    sides.length > 0 && sides.join(" "),
    pValue !== undefined && byTask.length > 1 && `By task: ${tasks.join(" ")}`,
    Boolean(unanswered) && shares.length > 0 && `Replies without an answer, by position: ${shares.join(", ")}.`,
  ].filter((line) => typeof line === "string");
}
