import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { at } from "../../core/base/collections.ts";
import type { TextTable } from "../model/text-table.ts";
import type { Paint } from "./style.ts";
import { printable } from "./text.ts";

const MIN_NAME_WIDTH = 16;

/** A table's lines, however wide they come out. One without columns has no header. */
export function layOut({ columns, rows, textColumns = 1 }: TextTable, paint: Paint): string[] {
  const cells = [columns, ...rows].map((row) => row.map(printable));
  const widths = (cells.at(-1) ?? []).map((_, column) =>
    Math.max(...cells.map((row) => stringWidth(row[column] ?? ""))),
  );
  const pad = (cell: string, column: number): string => {
    const space = " ".repeat(at(widths, column) - stringWidth(cell));
    return column < textColumns ? cell + space : space + cell;
  };
  const [header = "", ...body] = cells.map((row) => row.map(pad).join("  ").trimEnd());
  return columns.length > 0 ? [paint("dim", header), ...body] : body;
}

/** A table within a width. Names wrap to the room that the numbers leave. Without enough room, each row is spelt out. */
export function tableBlock(table: TextTable, width: number, paint: Paint): string[] {
  const { title, columns, rows } = table;
  if (rows.length === 0) return [];
  const numbers = layOut({ columns: columns.with(0, ""), rows: rows.map((row) => row.with(0, "")) }, paint);
  const room = Math.max(MIN_NAME_WIDTH, width - Math.max(...numbers.map((line) => stringWidth(line))));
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
  const lines = layOut({ ...table, rows: rows.flatMap(wrapped) }, paint);
  return [...(title ? [paint("bold", printable(title))] : []), ...(allFit(lines, width) ? lines : rows.map(spelt))];
}

export function allFit(lines: string[], width: number): boolean {
  return lines.every((line) => stringWidth(line) <= width);
}
