import { parseJson } from "./json.ts";

const PYTHON_TOKEN = /(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|(\}))(\s+(?=['"{]))?|\b(?:None|True|False)\b/gs;
const PYTHON_ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|U000[\da-f]{5}|.)/gs;
const ESCAPED: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' };
const CONSTANTS: Record<string, string> = { None: "null", True: "true", False: "false" };

/** A list in one cell: JSON, or the Python form that pandas writes. */
export function parseList(text: string): unknown {
  return parsed(text) ?? parsed(pythonAsJson(text));
}

function parsed(json: string): unknown {
  try {
    return parseJson(json);
  } catch {
    return undefined;
  }
}

/** NumPy leaves a gap between entries, where Python puts a comma. */
function pythonAsJson(text: string): string {
  return text
    .replace(PYTHON_TOKEN, (token, single?: string, double?: string, brace?: string, gap?: string) => {
      const json = CONSTANTS[token] ?? brace ?? JSON.stringify(unescaped(single ?? double ?? ""));
      return gap ? `${json},` : json;
    })
    .replace(/,\s*\]$/, "]");
}

function unescaped(text: string): string {
  return text.replace(PYTHON_ESCAPE, (whole, code: string) =>
    code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? whole),
  );
}
