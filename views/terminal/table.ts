import stringWidth from "string-width";
import { at } from "../../core/base/collections.ts";
import type { Table } from "../reports/comparison-tables.ts";
import type { Paint } from "./style.ts";
import { printable } from "./text.ts";

export function layOut({ rows, textColumns }: Table, paint: Paint): string[] {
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
