import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { at } from "../../../core/base/collections.ts";
import { counted } from "../../../core/base/wording.ts";
import type { BudgetReport, MatchedGrid } from "../../../protos/types.ts";
import { joinBlocks } from "../../terminal/blocks.ts";
import { type Paint, painter, type ViewOptions } from "../../terminal/style.ts";
import { layOut } from "../../terminal/table.ts";
import { printable } from "../../terminal/text.ts";
import { budgetFigures, cascadeNote, describeControl, describeRecommendations } from "./presentation.ts";
import * as tables from "./text-tables.ts";

const MIN_NAME_WIDTH = 16;

export function budgetBlocks(budget: BudgetReport, width: number, paint: Paint): string[][] {
  const block = (table: tables.TextTable): string[] => tableBlock(table, width, paint);
  if (budget.items === 0) return [["There are no figures."], block(tables.cellTable(budget))];
  const lines = (...texts: (string | undefined)[]): string[] => texts.filter((text) => text !== undefined);
  return [
    block(tables.conditionTable(budget)),
    figureLines(budget, width, paint),
    [...block(tables.controlTable(budget)), ...lines(describeControl(budget))],
    block(tables.churnTable(budget)),
    block(tables.classTable(budget)),
    ...tables.alternativesTables(budget).map(block),
    [...block(tables.cascadeTable(budget)), ...lines(...describeRecommendations(budget), cascadeNote(budget))],
    ...tables.strataTables(budget).map(block),
    block(tables.coverageTable(budget)),
    block(tables.cellTable(budget)),
  ];
}

export function renderMatchedGrid(grid: MatchedGrid, { color, width }: ViewOptions): string {
  const paint = painter(color);
  const heading = [
    paint("bold", `Matched grid: ${grid.conditions.join(", ")}`),
    paint("dim", printable([grid.dataset, grid.source, counted(grid.items, "item")].filter(Boolean).join(" · "))),
  ];
  return joinBlocks([heading, ...tables.matchedTables(grid).map((table) => tableBlock(table, width, paint))], width);
}

function figureLines(budget: BudgetReport, width: number, paint: Paint): string[] {
  const figures = budgetFigures(budget);
  const rows = figures.map(({ name, value, beside = "" }) => [name, value, beside]);
  const [header = "", ...lines] = layOut(
    { rows: [["", "", budget.intervals.oracle ? "95% interval" : ""], ...rows], textColumns: 1 },
    paint,
  );
  const explained = lines.map((line, index) => `${line}  ${paint("dim", at(figures, index).meaning)}`);
  return [...(budget.intervals.oracle ? [header] : []), ...(allFit(explained, width) ? explained : lines)];
}

/** The names wrap to the room that the figures leave. Without enough of it, each row is spelt out. */
export function tableBlock({ title, columns, rows }: tables.TextTable, width: number, paint: Paint): string[] {
  if (rows.length === 0) return [];
  const laidOut = (body: string[][]): string[] => layOut({ rows: [columns, ...body], textColumns: 1 }, paint);
  const figuresOnly = layOut({ rows: [columns, ...rows].map((row) => row.with(0, "")), textColumns: 1 }, paint);
  const room = Math.max(MIN_NAME_WIDTH, width - Math.max(...figuresOnly.map((line) => stringWidth(line))));
  const wrapped = ([name = "", ...cells]: string[]): string[][] =>
    wrapAnsi(printable(name), room, { hard: true })
      .split("\n")
      .map((line, index) => [line, ...cells.map((cell) => (index === 0 ? cell : ""))]);
  const spelt = ([name = "", ...cells]: string[]): string => {
    const facts = cells.flatMap((cell, index) =>
      cell ? [`${paint("dim", at(columns, index + 1))} ${printable(cell)}`] : [],
    );
    return `${printable(name)}: ${facts.join(" · ")}`;
  };
  const lines = laidOut(rows.flatMap(wrapped));
  return [paint("bold", printable(title)), ...(allFit(lines, width) ? lines : rows.map(spelt))];
}

function allFit(lines: string[], width: number): boolean {
  return lines.every((line) => stringWidth(line) <= width);
}
