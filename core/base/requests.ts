import protobuf from "protobufjs";
import * as z from "zod";
import { enumWords, isOptional, isStruct } from "../../protos/schema.ts";
import { FramegaugeError } from "./errors.ts";
import { MAX_NESTING } from "./limits.ts";

/** Postgres can store neither NUL nor half of a surrogate pair. */
const storableText = z.string().regex(/^[^\0\p{Cs}]*$/u, "must not hold a NUL or a lone surrogate");

const SCALARS: Record<string, z.ZodType> = {
  string: storableText,
  bool: z.boolean(),
  int32: z.int32(),
  int64: z.int(),
  double: z.number(),
  bytes: z.instanceof(Uint8Array),
};

type Source = "request" | "file";

const schemas = new Map<string, z.ZodType>();

/**
 * The shape of a message as a user may write it. A field that is not `optional` is required, a list or a map may be
 * left out, null counts as absent, and an unknown field is refused, since it is most likely a misspelt one.
 */
export function requestSchema(type: protobuf.Type, source: Source = "request"): z.ZodType {
  const key = `${source} ${type.fullName}`;
  const schema =
    schemas.get(key) ??
    z.preprocess(
      source === "file" && type.name === "GateRule" ? refuseNulls : withoutNulls,
      z.strictObject(Object.fromEntries(type.fieldsArray.map((field) => [field.name, fieldSchema(field, source)]))),
    );
  schemas.set(key, schema);
  return schema;
}

/** In YAML, a null is usually a lost value, as in `task: $UNSET`. Ignoring it would change what a rule means. */
function refuseNulls(value: unknown, context: z.RefinementCtx): unknown {
  for (const [name, field] of Object.entries(value ?? {})) {
    if (field === null)
      context.addIssue({ code: "custom", path: [name], message: "is empty: give it a value, or remove it" });
  }
  return withoutNulls(value);
}

/** Call this before any recursive code reads a request. */
export function refuseDeepNesting(value: unknown, depth = 1): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_NESTING) {
    const message = `A request may nest lists and objects ${MAX_NESTING} deep.`;
    throw new FramegaugeError("invalid", "NESTING_TOO_DEEP", message);
  }
  for (const inner of Object.values(value)) refuseDeepNesting(inner, depth + 1);
}

function fieldSchema(field: protobuf.Field, source: Source): z.ZodType {
  const one = valueSchema(field, source);
  const whole = field.map ? z.record(storableText, one) : field.repeated ? z.array(one) : one;
  if (isOptional(field)) return whole.optional();
  if (field.map || field.repeated) return whole.default(() => (field.map ? {} : []));
  return z.custom((value) => value !== undefined && value !== "", "is required").pipe(one);
}

function valueSchema({ resolvedType, type }: protobuf.Field, source: Source): z.ZodType {
  if (resolvedType instanceof protobuf.Enum) return z.enum([...enumWords(resolvedType).keys()]);
  if (isStruct(resolvedType)) return z.record(z.string(), z.json());
  return resolvedType ? requestSchema(resolvedType, source) : (SCALARS[type] as z.ZodType);
}

function withoutNulls(value: unknown): unknown {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null));
}
