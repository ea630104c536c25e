import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";
import type { Problem } from "../../../protos/types.ts";
import { messageOf } from "../../base/errors.ts";
import { MAX_NESTING } from "../../base/limits.ts";
import { printable } from "../../base/wording.ts";
import { UnreadableFile } from "../source.ts";
import { LINE_BREAK } from "./text.ts";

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

const PYTHON_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|\bNaN\b|-?\bInfinity\b/g;
const LONG_INTEGER = /^-?\d{16,}$/;

export const TOO_DEEP = `Lists and objects are nested more than ${MAX_NESTING} deep.`;

/**
 * JSON, which may have comments and trailing commas. Objects come as JsonObject. Python's NaN is null, and its Infinity
 * and an integer too long for a double are text.
 */
export function parseJson(written: string): unknown {
  const text = written.replace(PYTHON_NUMBER, (token) =>
    token[0] === '"' ? token : token === "NaN" ? "null" : `"${token}"`,
  );
  const document: unknown[] = [];
  const open: (unknown[] | JsonObject)[] = [document];
  let key = "";
  function add(value: unknown): void {
    const parent = open.at(-1);
    if (parent instanceof JsonObject) parent.entries.push([key, value]);
    else parent?.push(value);
  }
  function begin(container: unknown[] | JsonObject): void {
    add(container);
    if (open.push(container) > MAX_NESTING + 1) throw new UnreadableFile(TOO_DEEP);
  }
  const visitor: JSONVisitor = {
    onObjectBegin: () => begin(new JsonObject([])),
    onArrayBegin: () => begin([]),
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onObjectProperty(name) {
      key = name;
    },
    onLiteralValue(value, offset, length) {
      const digits = typeof value === "number" ? text.slice(offset, offset + length) : "";
      add(LONG_INTEGER.test(digits) ? digits : value);
    },
    onError(code, _offset, _length, line) {
      const cause = printParseErrorCode(code)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase();
      throw new UnreadableFile(`This is not valid JSON: ${cause}.`, line + 1);
    },
  };
  visit(text, visitor, { allowTrailingComma: true });
  return document[0];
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
    ([key, value]) => /^(items|data|rows|results|questions|dialogs|logs)$/i.test(key) && Array.isArray(value),
  );
  return wrapped.length === 1 ? listIn(wrapped[0]?.[1]) : (keyedQuestions(document) ?? [document]);
}

/** Questions that are filed under keys, as in {"video": {"task": […]}}. Each gets its keys as key_1, key_2 and so on. */
function keyedQuestions(value: unknown, keys: [string, string][] = []): JsonObject[] | undefined {
  if (value instanceof JsonObject && value.entries.some(([name]) => name === "question")) {
    return [new JsonObject([...keys, ...value.entries])];
  }
  const parts = Array.isArray(value)
    ? value.map((entry) => keyedQuestions(entry, keys))
    : membersOf(value)?.map(([key, member]) => keyedQuestions(member, [...keys, [`key_${keys.length + 1}`, key]]));
  return parts?.every((part) => part !== undefined) && (parts.length > 0 || keys.length > 0) ? parts.flat() : undefined;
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
