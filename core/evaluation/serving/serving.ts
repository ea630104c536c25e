import * as z from "zod";
import type { Serving, Weights } from "../../../protos/types.ts";
import { refuseProblems } from "../../base/errors.ts";
import { MAX_CONCURRENCY, MAX_ENDPOINTS } from "../../base/limits.ts";
import { parseOrRefuse } from "../../base/parse.ts";

export const PROFILE_NAMES = [
  "openai-compatible",
  "vllm",
  "sglang",
  "llama-cpp",
  "transformers",
  "ollama",
  "openai",
  "anthropic",
  "gemini",
  "azure",
  "python",
] as const;

/** Preflight faults that still let a server answer, so that it can be evaluated as it is. */
export const ACCEPTABLE_FAULTS = [
  "ANSWER_IN_REASONING",
  "FRAMES_DROPPED",
  "FRAMES_SHRUNK",
  "MEDIA_MOVED",
  "REPLICAS_DIFFER",
  "REPLIES_DIFFER",
  "TOWER_LORA_SKIPPED",
  "TOWER_LORA_UNCONFIRMED",
  "VIDEO_RESAMPLED",
] as const;

export type AcceptableFault = (typeof ACCEPTABLE_FAULTS)[number];

const CALLS_PER_ENDPOINT = 8;

/** Names under which a value is surely a secret, and so must not be stored. */
const SECRET_NAMES = /authorization|cookie|(^|[-_])(api-?|api_)?key$|token$|secret|password|signature|^sig$/i;
const FRAMING_HEADERS = /^(host|connection|content-length|content-type|transfer-encoding)$/i;

const variableName = z
  .string()
  .regex(
    /^[A-Z_][A-Z0-9_]{0,127}$/,
    "must be the name of an environment variable, in capitals, and not the key itself",
  );

const amount = z.number().min(0).max(1e9);

/** By lower-case name. */
function headerMap(
  value: z.ZodString,
  refusal: (name: string) => string | false = () => false,
): z.ZodType<Record<string, string>> {
  return z
    .record(z.string(), value)
    .superRefine((headers, context) => {
      for (const name of Object.keys(headers)) {
        const isName = /^[\w!#$%&'*+.^`|~-]{1,200}$/.test(name) && !FRAMING_HEADERS.test(name);
        const message = isName ? refusal(name) : "is not a header that can be set";
        if (message) context.addIssue({ code: "custom", path: [name], message });
      }
    })
    .transform((headers) =>
      Object.fromEntries(Object.entries(headers).map(([name, text]) => [name.toLowerCase(), text])),
    )
    .default({});
}

const endpointSchema = z
  .url({ protocol: /^https?$/, abort: true, error: "must be a URL such as http://localhost:8000/v1" })
  .max(2000)
  .refine((text) => {
    const { username, password, searchParams } = new URL(text);
    return !username && !password && ![...searchParams.keys()].some((name) => SECRET_NAMES.test(name));
  }, "must not hold a password or a key, which would be stored: name a variable with apiKeyEnv (--api-key-env)")
  .transform((text) => text.replace(/\/+$/, ""));

const servingSchema = z.strictObject({
  endpoints: z
    .array(endpointSchema)
    .max(MAX_ENDPOINTS)
    .transform((urls) => [...new Set(urls)]),
  servedModel: z.string().min(1).max(1000),
  apiKeyEnv: variableName.optional(),
  concurrency: z.int().min(1).max(MAX_CONCURRENCY).optional(),
  timeoutSeconds: z.number().positive().max(86_400).default(600),
  maxAttempts: z.int().min(1).max(20).default(4),
  outageSeconds: z.number().min(0).max(604_800).default(900),
  price: z.strictObject({ input: amount, output: amount, cachedInput: amount.optional() }).optional(),
  headers: headerMap(
    z.string().regex(/^[\x20-\x7e]{0,4096}$/, "must be printable ASCII"),
    (name) => SECRET_NAMES.test(name) && "would be stored: name a variable for it with headerEnvs (--header-env)",
  ),
  headerEnvs: headerMap(variableName),
  profile: z.enum(PROFILE_NAMES).optional(),
  offline: z.boolean().optional(),
  sendFramesOnce: z.boolean().optional(),
  acceptedFaults: z.array(z.enum(ACCEPTABLE_FAULTS)).max(ACCEPTABLE_FAULTS.length).optional(),
});

export type ResolvedServing = z.output<typeof servingSchema> & { concurrency: number };

/** Checks where a checkpoint is served and fills in the defaults. */
export function resolveServing(serving: Serving, model?: string): ResolvedServing {
  const named = { ...serving, servedModel: serving.servedModel ?? model };
  const parsed = parseOrRefuse(servingSchema, named, "SERVING_INVALID", "the endpoint settings");
  return { ...parsed, concurrency: parsed.concurrency ?? CALLS_PER_ENDPOINT * Math.max(1, parsed.endpoints.length) };
}

export function checkOneWayToServe({ endpoints, offline }: Serving, weights: Weights | undefined): void {
  const ways = [endpoints.length > 0, weights, offline].filter(Boolean).length;
  if (ways === 1) return;
  const tooMany = offline
    ? "must be empty, as must weights, when it is offline"
    : "must be empty when weights are given";
  const message = ways > 1 ? tooMany : "needs at least one URL, unless weights are given";
  refuseProblems("SERVING_INVALID", "the endpoint settings", [{ field: "endpoints", message }]);
}
