// A form's fields as data, so that one table draws them, fills them in and reads them.
import { FramegaugeError, messageOf } from "../../core/base/errors.ts";

export interface Control {
  /** A path into the request, such as `price.input`. */
  field: string;
  label: string;
  /** A list names the choices. */
  takes: "count" | "number" | "counts" | "text" | "lines" | "texts" | "pairs" | "json" | "nothing" | readonly string[];
  hint?: string;
  placeholder?: string;
  required?: boolean;
}

/** Trimmed values by field name. Empty and unticked fields are absent. */
export type Values = Record<string, string | undefined>;
type Fields = Record<string, unknown>;

/** The part of a request that these controls hold. */
export function readControls<Request = object>(controls: Control[], values: Values): Request {
  const request: Fields = {};
  for (const control of controls) {
    const text = values[control.field];
    if (text === undefined) continue;
    const [outer = "", inner] = control.field.split(".");
    const value = parsed(control, text);
    request[outer] = inner ? { ...(request[outer] as Fields), [inner]: value } : value;
  }
  return request as Request;
}

/** The reverse of `readControls`. */
export function valuesFor(controls: Control[], request: object = {}): Values {
  const entries = controls.map(({ field, takes }) => {
    const value = field.split(".").reduce((within: unknown, name) => (within as Fields | undefined)?.[name], request);
    if (value === undefined || value === false) return [field, undefined];
    if (Array.isArray(value) && takes !== "json") return [field, value.join(", ") || undefined];
    if (takes === "pairs")
      return [
        field,
        Object.entries(value as Fields)
          .map((pair) => pair.join("="))
          .join("\n") || undefined,
      ];
    return [field, takes === "json" ? JSON.stringify(value) : String(value)];
  });
  return Object.fromEntries(entries);
}

/** The values of one part of a form, whose names start with the prefix. */
export function under(prefix: string, values: Values): Values {
  const own = Object.entries(values).filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(own.map(([name, value]) => [name.slice(prefix.length), value]));
}

function parsed({ takes, label }: Control, text: string): unknown {
  const list = text.split(/[\s,]+/).filter(Boolean);
  if (takes === "count" || takes === "number") return Number(text);
  // What is no number goes as text, for the server to refuse by name.
  if (takes === "counts") return list.map((entry) => (/^\d+$/.test(entry) ? Number(entry) : entry));
  if (takes === "texts") return list;
  if (takes === "nothing") return true;
  if (takes === "json") return objectIn(text, `“${label}”`);
  if (takes !== "pairs") return text;
  const pairs = text.split(/\s*\n\s*/).map((line) => /^([^=]+?)\s*=\s*(.*)$/.exec(line)?.slice(1));
  if (pairs.every((pair) => pair !== undefined)) return Object.fromEntries(pairs);
  throw new FramegaugeError("invalid", "REQUEST_INVALID", `“${label}” takes one name=value on each line.`);
}

export function objectIn(json: string, subject: string): object {
  try {
    const value = JSON.parse(json);
    if (value?.constructor !== Object) throw new Error("it must open with {");
    return value;
  } catch (error) {
    throw new FramegaugeError("invalid", "JSON_INVALID", `${subject} must be a JSON object: ${messageOf(error)}`);
  }
}
