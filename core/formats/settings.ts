import { type Document, isMap, isNode, isPair, isScalar, Lexer, LineCounter, Parser, parseDocument, visit } from "yaml";
import type * as z from "zod";
import type { Problem } from "../../protos/types.ts";
import { messageOf, refuseProblems } from "../base/errors.ts";
import { MAX_NESTING } from "../base/limits.ts";
import { printable } from "../base/wording.ts";
import { fileProblem, type SourceFile, UnreadableFile } from "./source.ts";
import { TOO_DEEP } from "./table/json.ts";
import { decimalIn, TRUTH_WORDS } from "./table/spelling.ts";
import { decodeText } from "./table/text.ts";

type Issue = z.core.$ZodIssue;

/** Reads YAML or JSON of the given shape, however it was saved. */
export function readSettings<Schema extends z.ZodType>(file: SourceFile, schema: Schema): z.output<Schema> {
  let reading: { data?: z.output<Schema>; problems: Problem[] };
  try {
    reading = parseSettings(decodeText(file.bytes).replace(/\r\n?/g, "\n"), schema);
  } catch (error) {
    reading = { problems: [fileProblem(file, error)] };
  }
  const problems = reading.problems.map((problem) => ({ file: file.name, ...problem }));
  refuseProblems("SETTINGS_INVALID", file.name, problems);
  return reading.data as z.output<Schema>;
}

function parseSettings<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
): { data?: z.output<Schema>; problems: Problem[] } {
  checkNesting(text);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, stringKeys: true });
  const rowAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const invisible = invisibleCharacters(text, document, rowAt);
  if (invisible.length > 0) return { problems: invisible };
  if (document.errors.length > 0) {
    return {
      problems: document.errors.map(({ pos, message }) => ({ row: rowAt(pos[0]), message: printable(message) })),
    };
  }
  // Fixing a key's spelling can reveal errors in its value, so this may take a few rounds.
  for (;;) {
    const { data, error } = schema.safeParse(contentOf(document));
    const issues = error?.issues ?? [];
    if (issues.filter((issue) => respell(document, issue)).length > 0) continue;
    const problems = issues.map((issue): Problem => {
      const field = issue.path.join(".");
      return { row: rowAt(offsetOf(document, issue)), ...(field && { field }), message: printable(issue.message) };
    });
    return { data, problems };
  }
}

/** They look like spaces, but YAML refuses a tab as indentation, and takes a no-break space for a letter. */
function invisibleCharacters(text: string, document: Document, rowAt: (offset: number) => number): Problem[] {
  const tabs = document.errors.filter(({ code }) => code === "TAB_AS_INDENT").map(({ pos }) => rowAt(pos[0]));
  const spaces: number[] = [];
  visit(document, {
    Scalar(_, { type, range }, path) {
      const [from, to] = range ?? [0, 0];
      const found = type === "PLAIN" ? text.slice(from, to).search(/[\u00a0\u2007\u202f]/) : -1;
      const parent = path.at(-1);
      const isProse = isPair(parent) && isScalar(parent.key) && /(prompt|rubric)$/i.test(String(parent.key.value));
      if (found >= 0 && !isProse) spaces.push(rowAt(from + found));
    },
  });
  return [
    ...[...new Set(tabs)].map((row) => ({ row, message: "This line is indented with a tab. Use spaces." })),
    ...[...new Set(spaces)].map((row) => ({
      row,
      message:
        "This line holds a no-break space (U+00A0 or the like). Type an ordinary space, or put the text in quotes.",
    })),
  ];
}

/** The full parser is recursive, so the depth is measured before it runs. */
function checkNesting(text: string): void {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    // The stack also holds the document, and the value at the bottom.
    if (parser.stack.length > MAX_NESTING + 2) throw new UnreadableFile(TOO_DEEP);
  }
}

function contentOf(document: Document): unknown {
  try {
    const value: unknown = document.toJS() ?? {};
    // Throws for an alias within its own anchor.
    JSON.stringify(value);
    return value;
  } catch (error) {
    throw new UnreadableFile(`Its aliases cannot be expanded: ${messageOf(error).split("\n")[0]}`);
  }
}

/** Fixes a key or value that has only one possible meaning in its place. Returns whether it changed anything. */
function respell(document: Document, issue: Issue): boolean {
  const node = document.getIn(issue.path, true);
  if (issue.code === "unrecognized_keys" && isMap(node)) {
    const keys = node.items.map(({ key }) => key).filter((key) => isScalar<string>(key));
    return keys.some((key) => {
      const name = camelCase(key.value);
      if (!issue.keys.includes(key.value) || node.has(name)) return false;
      key.value = name;
      return true;
    });
  }
  if (issue.code !== "invalid_type" || !isScalar(node) || node.value === null) return false;
  const value = valueAs(issue.expected, node.source ?? "");
  if (value === undefined || typeof value === typeof node.value) return false;
  node.value = value;
  return true;
}

/** YAML reads `007` and `1.10` as numbers, and `0,5` and `yes` as text. */
function valueAs(type: string, written: string): string | number | boolean | undefined {
  if (type === "string") return written;
  if (type === "number") return decimalIn(written.trim());
  return type === "boolean" ? TRUTH_WORDS.get(written.trim().toLowerCase()) : undefined;
}

/** `Frames per clip`, `frames-per-clip` and `FRAMES_PER_CLIP` are `framesPerClip`. */
function camelCase(key: string): string {
  return key
    .trim()
    .replace(/^[^a-z]*$|^[A-Z]+/, (capitals) => capitals.toLowerCase())
    .replace(/(?<=[a-z\d])[\s_-]+([a-z])/gi, (_, letter: string) => letter.toUpperCase());
}

/** The offset of the wrong key or value. If that is missing, the offset of its parent. */
function offsetOf(document: Document, issue: Issue): number | undefined {
  const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]] : issue.path;
  const nodes = path.map((_, depth) => document.getIn(path.slice(0, depth + 1), true));
  return nodes.findLast((node) => isNode(node))?.range?.[0];
}
