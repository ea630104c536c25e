/** Control characters, and characters that break a line or reverse the text direction. */
const UNSAFE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** A user's text on one line, with terminal control characters escaped. */
export function printable(text: string): string {
  return text
    .replace(/[\t\r\n]+/g, " ")
    .replace(UNSAFE, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Like `printable`, for text such as a server's log. Later lines are indented, so that none looks like our output. */
export function printableLines(text: string, indent = "  "): string {
  return text.split(/\r?\n/).map(printable).join(`\n${indent}`);
}
