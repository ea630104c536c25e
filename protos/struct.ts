// Free-form JSON as google.protobuf.Struct.

interface Struct {
  fields: Record<string, Value>;
}

interface Value {
  nullValue?: number;
  numberValue?: number;
  stringValue?: string;
  boolValue?: boolean;
  structValue?: Struct;
  listValue?: { values: Value[] };
}

export function toStruct(json: Record<string, unknown>): Struct {
  return { fields: Object.fromEntries(Object.entries(json).map(([key, value]) => [key, toValue(value)])) };
}

export function fromStruct(struct: unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries((struct as Struct).fields).map(([key, value]) => [key, fromValue(value)]));
}

function toValue(json: unknown): Value {
  if (typeof json === "number") return { numberValue: json };
  if (typeof json === "string") return { stringValue: json };
  if (typeof json === "boolean") return { boolValue: json };
  if (Array.isArray(json)) return { listValue: { values: json.map(toValue) } };
  return json ? { structValue: toStruct(json as Record<string, unknown>) } : { nullValue: 0 };
}

function fromValue(value: Value): unknown {
  if (value.structValue) return fromStruct(value.structValue);
  return value.listValue?.values.map(fromValue) ?? value.numberValue ?? value.stringValue ?? value.boolValue ?? null;
}
