/** Control characters, and those that break a line or turn the text after them around. */
const UNSAFE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** A user's text on one line, with whatever a terminal would obey spelt out instead. */
export function printable(text: string): string {
  return text
    .replace(/[\t\r\n]+/g, " ")
    .replace(UNSAFE, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** As `printable`, for text such as a server's log. Further lines are indented, so that none can pose as ours. */
export function printableLines(text: string, indent = "  "): string {
  return text.split(/\r?\n/).map(printable).join(`\n${indent}`);
}
