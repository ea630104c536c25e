// JSON as it is written to and read from a model server.
import * as z from "zod";

/** A JSON string of cached pieces that need no escaping, such as a frame in base64. */
export class Spliced {
  readonly pieces: (string | Buffer)[];

  constructor(...pieces: (string | Buffer)[]) {
    this.pieces = pieces;
  }
}

/** The value's JSON in pieces, with the cached buffers among them as they are. */
export function writeJson(root: unknown): Buffer[] {
  const written: Buffer[] = [];
  let text = "";
  function write(value: unknown): void {
    if (value instanceof Spliced) {
      text += '"';
      for (const piece of value.pieces) {
        if (typeof piece === "string") {
          text += piece;
        } else {
          written.push(Buffer.from(text), piece);
          text = "";
        }
      }
      text += '"';
    } else if (typeof value === "object" && value !== null) {
      const isList = Array.isArray(value);
      let comma = "";
      text += isList ? "[" : "{";
      for (const name of Object.keys(value)) {
        const member = (value as Record<string, unknown>)[name];
        if (member === undefined) continue;
        text += isList ? comma : `${comma}${JSON.stringify(name)}:`;
        comma = ",";
        write(member);
      }
      text += isList ? "]" : "}";
    } else {
      text += JSON.stringify(value);
    }
  }
  write(root);
  return [...written, Buffer.from(text)];
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** An optional field of a reply: a null or malformed value counts as absent. */
export function lenient<T>(schema: z.ZodType<T>): z.ZodCatch<z.ZodOptional<z.ZodType<T>>> {
  return schema.optional().catch(undefined);
}

export const someText: z.ZodCatch<z.ZodOptional<z.ZodType<string>>> = lenient(z.string());
export const someCount: z.ZodCatch<z.ZodOptional<z.ZodType<number>>> = lenient(z.int32().min(0));
