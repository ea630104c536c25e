// Request fields that a user passes through to the model server.
import * as z from "zod";

export type Fields = Record<string, unknown>;

const LARGEST_CHARACTERS = 10_000;
/** Protocol buffers refuse deep nesting, and each level of JSON takes three protobuf levels. */
const DEEPEST = 16;

/** In any of the protocols, these hold the trial, choose the weights or change how the reply is framed. */
const RESERVED = /^(model|messages|contents|system|system_?instruction|stream)$/i;
const SECRET = /api[-_]?key|authorization|password|secret/i;

export const extraBodySchema: z.ZodType<Fields> = z.custom<Fields>().superRefine((fields, context) => {
  const refuse = (message: string, ...path: string[]): void => context.addIssue({ code: "custom", path, message });
  function inspect(value: unknown, path: string[]): void {
    if (typeof value === "number" && !Number.isFinite(value)) refuse("must be a finite number", ...path);
    if (typeof value !== "object" || value === null) return;
    for (const [name, inner] of Object.entries(value)) {
      if (path.length === DEEPEST) refuse("is nested too deeply", ...path, name);
      else if (name === "__proto__") refuse("cannot be set", ...path, name);
      else if (SECRET.test(name)) refuse("would be stored: name a variable with --api-key-env", ...path, name);
      else inspect(inner, [...path, name]);
    }
  }
  if (!isFields(fields)) return refuse("must be a JSON object");
  inspect(fields, []);
  for (const name of Object.keys(fields).filter((key) => RESERVED.test(key))) {
    refuse("cannot be set: the messages, the model and streaming are framegauge's to decide", name);
  }
  if (context.issues.length === 0 && JSON.stringify(fields).length > LARGEST_CHARACTERS) {
    refuse(`must have at most ${LARGEST_CHARACTERS} characters as JSON`);
  }
});

/** As a JSON merge patch (RFC 7396): objects merge, a null removes a field, and anything else replaces it. */
export function mergeFields(fields: Fields, extra: Fields = {}): Fields {
  const merged = new Map(Object.entries(fields));
  for (const [name, value] of Object.entries(extra)) {
    const earlier = merged.get(name);
    if (value === null) merged.delete(name);
    else merged.set(name, isFields(value) ? mergeFields(isFields(earlier) ? earlier : {}, value) : value);
  }
  return Object.fromEntries(merged);
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
