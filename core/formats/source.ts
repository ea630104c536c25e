import { posix } from "node:path";
import type { Problem } from "../../protos/types.ts";
import { messageOf } from "../base/errors.ts";

export interface SourceFile {
  /** What messages call the file. Its format is told from its content. */
  name: string;
  bytes: Uint8Array;
}

export interface SourceFolder {
  name: string;
  files: SourceFile[];
}

/** A file's name without its folders and its extension, on whichever system it was written. */
export function stemOf(path: string): string {
  return posix.parse(path.replaceAll("\\", "/")).name;
}

/** Names that start with `.` or `~$` are what macOS and Excel leave beside a file. */
export function isTable({ name }: Pick<SourceFile, "name">): boolean {
  return /\.(csv|tsv|jsonl?|ndjson|xlsx|parquet)$/i.test(name) && !/(^|[\\/])(\.|~\$)[^\\/]*$/.test(name);
}

/** A fault that leaves nothing of a file to read. */
export class UnreadableFile extends Error {
  readonly row: number | undefined;

  constructor(message: string, row?: number) {
    super(message);
    this.row = row;
  }
}

export function fileProblem(file: SourceFile, error: unknown): Problem {
  if (!(error instanceof UnreadableFile)) {
    return { file: file.name, message: `The file cannot be read: ${printable(messageOf(error))}` };
  }
  return { file: file.name, ...(error.row !== undefined && { row: error.row }), message: printable(error.message) };
}

export function inRowOrder(problems: Problem[]): Problem[] {
  return problems.toSorted((a, b) => (a.row ?? 0) - (b.row ?? 0));
}

/** The user's text as a message shows it: short, and harmless in a terminal. */
export function quote(text: string): string {
  return `"${printable(text.length > 60 ? `${text.slice(0, 60)}…` : text)}"`;
}

export function quoteSome(texts: Iterable<string>): string {
  const all = [...texts];
  const shown = all.slice(0, 20).map(quote).join(", ");
  return all.length > 20 ? `${shown} and ${all.length - 20} more` : shown;
}

export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}]/gu, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
