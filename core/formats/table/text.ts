import { UnreadableFile } from "../source.ts";

export const LINE_BREAK = /\r\n|\r|\n/;

/** Decodes UTF-8, UTF-16 or Windows-1252, and drops the byte-order mark. */
export function decodeText(bytes: Uint8Array): string {
  const wide = utf16Of(bytes);
  try {
    return new TextDecoder(wide ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    if (wide) throw new UnreadableFile("The file is damaged UTF-16, or is not text. Save it as UTF-8.");
    return decodeWindows1252(bytes);
  }
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(LINE_BREAK).length;
}

function utf16Of([first, second, third, fourth]: Uint8Array): string | undefined {
  if ((first === 0xff && second === 0xfe) || (first && second === 0 && fourth === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (second && first === 0 && third === 0)) return "utf-16be";
  return undefined;
}

/** Any bytes decode as Windows-1252, so refuse those that look like something else: UTF-8 in part, or another script. */
function decodeWindows1252(bytes: Uint8Array): string {
  const raw = Buffer.from(bytes).toString("latin1");
  if (raw.includes("\0")) throw new UnreadableFile("The file is not JSON, JSON Lines, CSV, TSV, xlsx or Parquet.");
  if (/[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\x80-\xff]{4}/.test(raw)) {
    const lossy = new TextDecoder().decode(bytes);
    throw new UnreadableFile(
      "The text is not all UTF-8, UTF-16 or Windows-1252. Save the file as UTF-8.",
      lineAt(lossy, lossy.indexOf("\ufffd")),
    );
  }
  // Without `stream`, some Node releases decode Latin-1 instead, and lose the euro sign and curly quotes.
  return new TextDecoder("windows-1252").decode(bytes, { stream: true });
}
