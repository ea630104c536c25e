import type { Problem } from "../../../protos/types.ts";
import { messageOf } from "../../base/errors.ts";
import { MAX_NESTING } from "../../base/limits.ts";
import { printable, UnreadableFile } from "../source.ts";
import { LINE_BREAK, lineAt } from "./text.ts";

/** Every member in file order. A plain object would move integer-like keys to the front, and drop repeated ones. */
export class JsonObject {
  readonly entries: [string, unknown][];

  constructor(entries: [string, unknown][]) {
    this.entries = entries;
  }
}

/** The members of an object from JSON or from Parquet. */
export function membersOf(value: unknown): [string, unknown][] | undefined {
  if (value instanceof JsonObject) return value.entries;
  return value && Object.getPrototypeOf(value) === Object.prototype ? Object.entries(value) : undefined;
}

export interface JsonRecord {
  row: number;
  value: unknown;
}

const STRAY_TOKEN = "Unexpected token";
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*"?)(\s*:)?|\bNaN\b|-?\bInfinity\b|-?\d[\d.eE+-]*|[[\]{}]/g;
const DEPTH_STEPS: Record<string, number> = { "[": 1, "{": 1, "]": -1, "}": -1 };

export const TOO_DEEP = `Lists and objects are nested more than ${MAX_NESTING} deep.`;

/** JSON, with objects as JsonObject. Python's NaN is null, and its Infinity and an integer too long for a double are text. */
export function parseJson(text: string): unknown {
  let [keys, depth] = [0, 0];
  const marked = text.replace(TOKEN, (token, string?: string, colon?: string) => {
    if (string !== undefined) return colon ? `"${keys++}:${token.slice(1)}` : token;
    depth += DEPTH_STEPS[token] ?? 0;
    if (depth > MAX_NESTING) throw new UnreadableFile(TOO_DEEP);
    if (token === "NaN") return "null";
    if (token.endsWith("Infinity")) return `"${token}"`;
    return /^-?\d{16,}$/.test(token) ? `"${token}"` : token;
  });
  try {
    return unmark(JSON.parse(marked));
  } catch (error) {
    throw syntaxFault(text) ?? error;
  }
}

function unmark(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unmark);
  if (value === null || typeof value !== "object") return value;
  return new JsonObject(
    Object.entries(value).map(([key, member]) => [key.slice(key.indexOf(":") + 1), unmark(member)]),
  );
}

/** Parses the text as the user wrote it, so that the message points at their line. */
function syntaxFault(written: string): UnreadableFile | undefined {
  const text = written.replace(TOKEN, (token) => (/^(NaN|-?Infinity)$/.test(token) ? "0".padEnd(token.length) : token));
  const message = syntaxMessage(text);
  if (message === undefined) return undefined;
  const cause = message.replace(/(?: in JSON)? at position \d+.*|, (?:\.\.\.)?".*/s, "");
  const offset = message.startsWith(STRAY_TOKEN) ? strayTokenOffset(text) : /at position (\d+)/.exec(message)?.[1];
  return new UnreadableFile(`This is not valid JSON: ${cause}.`, lineAt(text, Number(offset ?? text.length)));
}

function syntaxMessage(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** V8 gives no position for this fault, so bisect for the shortest start of the text that has it. */
function strayTokenOffset(text: string): number {
  let [clean, faulty] = [0, text.length];
  while (faulty - clean > 1) {
    const middle = Math.floor((clean + faulty) / 2);
    if (syntaxMessage(text.slice(0, middle))?.startsWith(STRAY_TOKEN)) faulty = middle;
    else clean = middle;
  }
  return clean;
}

/** The records of a JSON document or of JSON Lines, whatever the file is called. */
export function jsonRecords(text: string): { records: JsonRecord[]; problems: Problem[] } {
  try {
    return { records: listIn(parseJson(text)).map((value, index) => ({ row: index + 1, value })), problems: [] };
  } catch (error) {
    // A document that is laid out over lines opens with a list, or with a brace alone.
    if (!/^\s*\{[ \t]*"/.test(text) || /^[^\n]*[[{,]\s*\n/.test(text.trimStart())) throw error;
    return jsonLines(text);
  }
}

/** The list itself, the one list of objects in a wrapper such as {"items": […]}, or a lone record. */
function listIn(document: unknown): unknown[] {
  if (Array.isArray(document)) return document;
  const members = document instanceof JsonObject ? document.entries : [];
  const wrapped = members.filter(
    ([key, value]) => /^(items|data|rows|results|questions|dialogs)$/i.test(key) && Array.isArray(value),
  );
  return wrapped.length === 1 ? listIn(wrapped[0]?.[1]) : [document];
}

function jsonLines(text: string): { records: JsonRecord[]; problems: Problem[] } {
  const records: JsonRecord[] = [];
  const problems: Problem[] = [];
  for (const [index, line] of text.split(LINE_BREAK).entries()) {
    if (line.trim() === "") continue;
    try {
      records.push({ row: index + 1, value: parseJson(line.trim()) });
    } catch (error) {
      problems.push({ row: index + 1, message: printable(messageOf(error)) });
    }
  }
  return { records, problems };
}
