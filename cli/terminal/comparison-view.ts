import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { at } from "../../core/collections.ts";
import type { Comparison } from "../../protos/types.ts";
import { changeTables, checksTable, factsOf, type Table } from "../comparison/sections.ts";
import { type Paint, painter, type ViewOptions } from "./style.ts";
import { printable } from "./text.ts";

const VERDICT_COLORS = { pass: "green", fail: "red", inconclusive: "yellow" } as const;

/** The verdict comes last, where the eye lands in a terminal or a job's log. */
export function renderComparison(comparison: Comparison, { color, width }: ViewOptions): string {
  const paint = painter(color);
  const { verdict, summary, checks } = comparison.gate;
  const wrapped = (line: string): string => wrapAnsi(line, width, { hard: true });
  const blocks = [
    factsOf(comparison).map(printable).map(wrapped),
    ...[...changeTables(comparison), checksTable(checks)].map((table) => layOut(table, paint)),
    [wrapped(`${paint(["bold", VERDICT_COLORS[verdict]], `Gate: ${verdict}.`)} ${printable(summary)}`)],
  ];
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

function layOut({ rows, textColumns }: Table, paint: Paint): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = at(cells, 0).map((_, column) => Math.max(...cells.map((row) => stringWidth(at(row, column)))));
  const pad = (cell: string, column: number): string => {
    const space = " ".repeat(at(widths, column) - stringWidth(cell));
    return column < textColumns ? cell + space : space + cell;
  };
  return cells
    .map((row) => row.map(pad).join("  ").trimEnd())
    .map((line, index) => (index === 0 ? paint("dim", line) : line));
}
