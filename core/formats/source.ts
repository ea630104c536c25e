import { posix } from "node:path";
import type { Problem } from "../../protos/types.ts";
import { messageOf } from "../base/errors.ts";
import { printable } from "../base/wording.ts";

export interface SourceFile {
  /** The file's name in messages. The format is detected from the content. */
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

/** An error that makes the entire file unreadable. */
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
