import { z } from "zod";
import type { Serving } from "../protos/types.ts";
import { parseOrRefuse } from "./settings.ts";

const CALLS_PER_ENDPOINT = 8;

const endpointSchema = z
  .url({ protocol: /^https?$/, abort: true, error: "must be a URL such as http://localhost:8000/v1" })
  .max(2000)
  .refine((text) => {
    const { username, password } = new URL(text);
    return !username && !password;
  }, "must not hold a password, which would be stored: name a variable with apiKeyEnv (--api-key-env)")
  .transform((text) => text.replace(/\/+$/, ""));

const servingSchema = z.strictObject({
  endpoints: z
    .array(endpointSchema)
    .min(1, "needs at least one URL")
    .max(256)
    .transform((urls) => [...new Set(urls)]),
  servedModel: z.string().min(1).max(1000),
  apiKeyEnv: z
    .string()
    .regex(
      /^[A-Z_][A-Z0-9_]{0,127}$/,
      "must be the name of an environment variable, in capitals, and not the key itself",
    )
    .optional(),
  concurrency: z.int().min(1).max(4096).optional(),
  timeoutSeconds: z.number().positive().max(86_400).default(600),
  maxAttempts: z.int().min(1).max(20).default(4),
});

export type ResolvedServing = z.output<typeof servingSchema> & { concurrency: number };

/** Checks where a checkpoint is served and fills in the defaults. */
export function resolveServing(serving: Serving, model?: string): ResolvedServing {
  const named = { ...serving, servedModel: serving.servedModel ?? model };
  const parsed = parseOrRefuse(servingSchema, named, "SERVING_INVALID", "the endpoint settings");
  return { ...parsed, concurrency: parsed.concurrency ?? CALLS_PER_ENDPOINT * parsed.endpoints.length };
}
