import { parseJson } from "./json.ts";

/** One entry and the comma after it. NumPy leaves the commas out. */
const PYTHON_ENTRY = /\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")\s*(?:,|$|(?<=\s))/gsy;
const PYTHON_ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|.)/gs;
const ESCAPED: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' };

/** A list in one cell: JSON, or the Python form that pandas writes. */
export function parseList(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text.startsWith("[") && text.endsWith("]") ? pythonStrings(text.slice(1, -1).trim()) : undefined;
  }
}

function pythonStrings(inside: string): string[] | undefined {
  const entries = [...inside.matchAll(PYTHON_ENTRY)];
  if (entries.reduce((length, [entry]) => length + entry.length, 0) < inside.length) return undefined;
  return entries.map(([, single, double]) =>
    (single ?? double ?? "").replace(PYTHON_ESCAPE, (whole, code: string) =>
      code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? whole),
    ),
  );
}
