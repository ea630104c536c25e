import type { Comparison } from "../../protos/types.ts";
import type { TextTable } from "../model/text-table.ts";
import { printable } from "../terminal/text.ts";
import { changeTables, checksTable, factsOf } from "./comparison-tables.ts";

const WORD_JOINER = "&#8288;";

/** For a pull request or a job's summary. */
export function renderMarkdown(comparison: Comparison): string {
  const { verdict, summary, checks } = comparison.gate;
  const notes = [...factsOf(comparison), ...comparison.warnings.map(({ message }) => `Warning: ${message}`)];
  const blocks = [
    `## framegauge gate: ${verdict}`,
    escaped(summary),
    notes.map((note) => `- ${escaped(note)}`).join("\n"),
    ...[checksTable(checks), ...changeTables(comparison)].map(layOut),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function layOut({ columns, rows, textColumns }: TextTable): string {
  return markdownTable({ columns: columns.map(escaped), rows: rows.map((row) => row.map(escaped)), textColumns });
}

/** The cells must be Markdown already. */
export function markdownTable({ columns, rows, textColumns = 1 }: TextTable): string {
  const alignments = columns.map((_, column) => (column < textColumns ? "---" : "---:"));
  return [columns, alignments, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Code hosts make links, mentions and emoji even from escaped text, so an invisible character breaks them up. */
function escaped(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]<>|&~$]/g, "\\$&")
    .replace(/[@#!:](?=\S)|www(?=\.)/gi, `$&${WORD_JOINER}`);
}
