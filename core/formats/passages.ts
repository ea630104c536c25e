import * as z from "zod";
import type { Problem } from "../../protos/types.ts";
import { fileProblem, type SourceFile, UnreadableFile } from "./source.ts";
import { decodeText, LINE_BREAK } from "./table/text.ts";

/** Video-LevelGauge's file is a list of lists. */
const listSchema = z.array(z.union([z.string(), z.array(z.string())]));
/** Prose may begin with a bracket, but rarely with a bracket followed by a quotation mark or another bracket. */
const JSON_OPENING = /^\s*(\[\s*["[\]{]|\{\s*")/;

/** The distinct passages of a JSON list or of plain text, in order. */
export function readPassages(file: SourceFile): { passages: string[]; problems: Problem[] } {
  try {
    const text = decodeText(file.bytes);
    if (text.includes("\0")) throw new UnreadableFile("The file is not text. Give plain text, or a JSON list.");
    const written = JSON_OPENING.test(text) ? fromJson(text) : fromProse(text);
    const passages = [...new Set(written.map((passage) => passage.trim()))].filter(Boolean);
    if (passages.length === 0) throw new UnreadableFile("The file holds no passages.");
    return { passages, problems: [] };
  } catch (error) {
    return { passages: [], problems: [fileProblem(file, error)] };
  }
}

function fromJson(text: string): string[] {
  const list = listSchema.safeParse(JSON.parse(text));
  if (list.success) return list.data.flat();
  throw new UnreadableFile("JSON passages are a list of strings, or a list of lists of strings.");
}

/** Empty lines separate the passages. If there are none, each line is a passage. */
function fromProse(text: string): string[] {
  const lines = text.trim().split(LINE_BREAK);
  const paragraphs = lines.join("\n").split(/\n\s*\n/);
  return paragraphs.length > 1 ? paragraphs : lines;
}
