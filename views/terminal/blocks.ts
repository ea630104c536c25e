import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";

/** Paragraphs of lines, wrapped to the width and ending in a newline. Empty ones are left out. */
export function joinBlocks(blocks: string[][], width: number): string {
  const wrapped = (line: string): string => (stringWidth(line) > width ? wrapAnsi(line, width, { hard: true }) : line);
  const paragraphs = blocks.filter((lines) => lines.length > 0).map((lines) => lines.map(wrapped).join("\n"));
  return `${paragraphs.join("\n\n")}\n`;
}
