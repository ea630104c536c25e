// A model's reply is data: it has the shape that was asked for, or it is a fault.
import * as z from "zod";
import type { Answer } from "../../../../protos/types.ts";
import { quote } from "../../../base/wording.ts";
import type { ModelRole } from "../../../evaluation/model-roles.ts";
import { withoutReasoning } from "../../../evaluation/plain-text.ts";
import { fault, type Loss } from "./funnel.ts";

export type ReadAnswer<T> = (answer: Omit<Answer, "id">) => T | Loss;

const LONGEST_TEXT = 1500;

/** On one line, and fit for a dataset. */
const line = z
  .union([z.string(), z.number()])
  .transform((value) =>
    String(value)
      .replace(/[\s\p{Cc}\p{Cs}]+/gu, " ")
      .trim(),
  )
  .pipe(z.string().max(LONGEST_TEXT));
/** A small model may copy the prompt's placeholder. */
const words = line.refine((text) => !/^[.…]*$/.test(text));
const truth = z.union([z.boolean(), z.stringbool()]);

export const REPLIES = {
  questions: z.object({ questions: z.array(z.object({ scene: words, question: words, answer: words })) }),
  blind: z.object({ answer: line.nullable() }),
  sameness: z.object({ same: truth }),
  support: z.object({ seen: line.optional(), supported: truth }),
  distractors: z.object({ distractors: z.array(line) }),
};

/** Takes the object from within any code fence or remarks. */
export function readerOf<Schema extends z.ZodType>(role: ModelRole, schema: Schema): ReadAnswer<z.output<Schema>> {
  return ({ reply, failure }) => {
    if (!reply) return fault(`The ${role} gave no reply: ${failure}`);
    if (reply.finish === "refusal") return fault(`The ${role} refused.`);
    if (reply.finish === "length") return fault(`The ${role} ran out of tokens: raise --max-tokens.`);
    const text = withoutReasoning(reply.text).trim();
    const parsed = schema.safeParse(objectIn(text));
    return parsed.success
      ? parsed.data
      : fault(`The ${role}'s reply is not the JSON that was asked for: ${quote(text)}`);
  };
}

function objectIn(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  } catch {
    return undefined;
  }
}
