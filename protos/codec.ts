// Converts between our plain objects, which look like the JSON, and what protobuf.js reads and writes.
import protobuf from "protobufjs";
import { enumWords, isOptional, isStruct, messageType } from "./schema.ts";
import { fromStruct, toStruct } from "./struct.ts";
import type { Messages } from "./types.ts";

type Fields = Record<string, unknown>;
type Convert = (value: unknown) => unknown;

/** How protobuf.js must turn a decoded message into the object that `fromWire` takes. */
export const WIRE_OPTIONS = { longs: Number, defaults: true, arrays: true, objects: true } as const;

export function encode<Name extends keyof Messages>(name: Name, value: Messages[Name]): Buffer {
  const type = messageType(name);
  const bytes = type.encode(type.fromObject(toWire(type, value))).finish();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function decode<Name extends keyof Messages>(name: Name, bytes: Uint8Array): Messages[Name] {
  const type = messageType(name);
  return fromWire(type, type.toObject(type.decode(bytes), WIRE_OPTIONS)) as Messages[Name];
}

export const toWire: (type: protobuf.Type, value: unknown) => Fields = converter({
  enumValue: (words) => (word) => {
    const number = words.get(word as string);
    if (number === undefined) throw new TypeError(`"${word}" is none of ${[...words.keys()].join(", ")}`);
    return number;
  },
  struct: (value) => toStruct(value as Fields),
  // protobuf.js would write half of a surrogate pair as invalid UTF-8, which other readers refuse.
  text: (text) => (text as string).replace(/\p{Cs}/gu, "\ufffd"),
});

export const fromWire: (type: protobuf.Type, value: unknown) => Fields = converter({
  enumValue: (words) => {
    const byNumber = new Map([...words].map(([word, number]) => [number, word]));
    // A number that this release does not know stays a number, which validation then refuses.
    return (number) => (number === 0 ? undefined : (byNumber.get(number as number) ?? number));
  },
  struct: fromStruct,
});

interface Direction {
  enumValue(words: Map<string, number>): Convert;
  struct: Convert;
  text?: Convert;
}

function converter(direction: Direction): (type: protobuf.Type, value: unknown) => Fields {
  const plans = new Map<protobuf.Type, [name: string, convert: Convert][]>();

  function convertMessage(type: protobuf.Type, value: unknown): Fields {
    let plan = plans.get(type);
    if (!plan) {
      plan = type.fieldsArray.map((field) => [field.name, fieldConverter(field)]);
      plans.set(type, plan);
    }
    const result: Fields = {};
    for (const [name, convert] of plan) {
      const given = (value as Fields)[name];
      const converted = given === undefined || given === null ? undefined : convert(given);
      if (converted !== undefined) result[name] = converted;
    }
    return result;
  }

  function fieldConverter(field: protobuf.Field): Convert {
    const convert = contentConverter(field);
    if (!(field.repeated || field.map) || !isOptional(field)) return convert;
    return (values) => (Object.keys(values as object).length === 0 ? undefined : convert(values));
  }

  function contentConverter(field: protobuf.Field): Convert {
    const one = field.type === "string" ? direction.text : valueConverter(field.resolvedType);
    if (!one) return (value) => value;
    if (field.repeated) return (values) => (values as unknown[]).map(one);
    if (!field.map) return one;
    return (map) => Object.fromEntries(Object.entries(map as Fields).map(([key, value]) => [key, one(value)]));
  }

  function valueConverter(type: protobuf.Type | protobuf.Enum | null): Convert | undefined {
    if (type instanceof protobuf.Enum) return direction.enumValue(enumWords(type));
    if (isStruct(type)) return direction.struct;
    return type ? (value) => convertMessage(type, value) : undefined;
  }

  return convertMessage;
}
