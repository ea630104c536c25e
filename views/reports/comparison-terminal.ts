import wrapAnsi from "wrap-ansi";
import type { Comparison } from "../../protos/types.ts";
import { painter, type ViewOptions } from "../terminal/style.ts";
import { layOut } from "../terminal/table.ts";
import { printable } from "../terminal/text.ts";
import { changeTables, checksTable, factsOf } from "./comparison-tables.ts";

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
