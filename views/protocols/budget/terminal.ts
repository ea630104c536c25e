import { at } from "../../../core/base/collections.ts";
import { counted } from "../../../core/base/wording.ts";
import type { BudgetReport, MatchedGrid, Report } from "../../../protos/types.ts";
import type { TextTable } from "../../model/text-table.ts";
import { withHeader } from "../../model/text-table.ts";
import { joinBlocks } from "../../terminal/blocks.ts";
import { type Paint, painter, type ViewOptions } from "../../terminal/style.ts";
import { allFit, layOut, tableBlock } from "../../terminal/table.ts";
import { printable } from "../../terminal/text.ts";
import { budgetFigures, cascadeNote, describeControl, describeRecommendations } from "./presentation.ts";
import * as tables from "./text-tables.ts";

export function budgetBlocks({ budget }: Report, width: number, paint: Paint): string[][] {
  if (!budget) return [];
  const block = (table: TextTable): string[] => tableBlock(table, width, paint);
  if (budget.items === 0) return [["There are no figures."], block(tables.cellTable(budget))];
  const lines = (...texts: (string | undefined)[]): string[] => texts.filter((text) => text !== undefined);
  return [
    block(tables.conditionTable(budget)),
    budget.conditions.length > 1 ? figureLines(budget, width, paint) : [],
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
    withHeader([["", "", budget.intervals.oracle ? "95% interval" : ""], ...rows]),
    paint,
  );
  const explained = lines.map((line, index) => `${line}  ${paint("dim", at(figures, index).meaning)}`);
  return [...(budget.intervals.oracle ? [header] : []), ...(allFit(explained, width) ? explained : lines)];
}
