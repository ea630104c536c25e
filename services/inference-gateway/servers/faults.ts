// Maps a server's error to what the gateway should do about it.

import type { IncomingHttpHeaders } from "node:http";
import * as z from "zod";
import { retryAfterSeconds } from "../../../platform/http/retry-after.ts";
import type { Finish, Reply } from "../../../protos/types.ts";
import type { HttpResponse } from "./http-client.ts";
import { parseJson } from "./json.ts";
import type { ServerFault } from "./model-server.ts";
import { type Credentials, DEFAULT_KEY_VARIABLE } from "./secrets.ts";

export interface ErrorRule {
  status: number | number[];
  /** Matched against the error's message, and the codes and details beside it. */
  says: RegExp;
  reason: string;
  /** Permanent unless given. */
  kind?: ServerFault["kind"];
  remedy?: string;
  /** Its message keeps its lines, as a traceback needs. */
  isShownWhole?: true;
}

export const NAME_THE_MODEL = "check --model and --served-model";
export const CHECK_THE_KEY = "check the API key";
export const CHANGE_THE_SETTING = "change --thinking, --option-probabilities, --max-tokens or --extra-body";
export const ADD_CREDIT = "add credit or raise the account's limit, then run the evaluation again to resume it";

const ERROR_CHARACTERS = 300;
const WHOLE_ERROR_CHARACTERS = 8000;

/** Errors that are the model's own outcome. They look the same through any gateway, so they belong to no profile. */
const OUTCOMES: { status: number; says: RegExp; finish: Finish }[] = [
  // OpenAI, Azure and DashScope.
  {
    status: 400,
    says: /"code":\s*"(invalid_prompt|content_filter|content_policy_violation|data_inspection_failed)"/,
    finish: "refusal",
  },
  // OpenRouter.
  { status: 403, says: /"flagged_input"|"reasons"|moderation|was flagged/i, finish: "refusal" },
  { status: 400, says: /Could not finish the message because max_tokens/, finish: "length" },
];

/** The reply that an error represents, if any. It comes with no usage, so none is counted. */
export function replyInError({ status, text }: HttpResponse): Reply | undefined {
  const finish = OUTCOMES.find((outcome) => outcome.status === status && outcome.says.test(text))?.finish;
  return finish && { text: "", finish, promptTokens: 0, completionTokens: 0 };
}

const codedSchema = z.object({ error: z.object({ code: z.coerce.number().int().min(400).max(599) }) });
const embeddedSchema = z.union([
  codedSchema,
  z.object({ choices: z.tuple([codedSchema], z.unknown()) }).transform(({ choices }) => choices[0]),
]);

/** OpenRouter sends its 200 before the provider has answered, and then puts the real status in the body. */
export function statusOf({ status, text }: HttpResponse): number {
  if (status !== 200 || !text.includes('"error"')) return status;
  return embeddedSchema.safeParse(parseJson(text)).data?.error.code ?? status;
}

export function faultOf(
  { status, headers, text }: HttpResponse,
  rules: ErrorRule[],
  { apiKey, keyAdvice }: Credentials,
): ServerFault {
  const rule = rules.find((one) => [one.status].flat().includes(status) && one.says.test(text));
  const message = rule?.isShownWhole
    ? saidIn(text).slice(0, WHOLE_ERROR_CHARACTERS)
    : `HTTP ${status}: ${errorText(text)}`;
  if (!rule && (status === 401 || status === 403)) {
    const cause = apiKey
      ? "refused the API key"
      : `needs an API key: ${keyAdvice ?? `set ${DEFAULT_KEY_VARIABLE}, or use --api-key-env`}`;
    return { kind: "permanent", reason: "KEY_REFUSED", message: `${cause} (${message})` };
  }
  const { kind = "permanent", reason, remedy } = rule ?? byStatus(status);
  if (kind === "permanent" || kind === "rejected") {
    return { kind, reason, message: remedy ? `${message.replace(/\.$/, "")}. To fix it, ${remedy}` : message };
  }
  return { kind, reason, message, waitMs: askedWaitMs(headers, text) };
}

function byStatus(status: number): Pick<ErrorRule, "kind" | "reason" | "remedy"> {
  if (status === 402) return { reason: "QUOTA_SPENT", remedy: ADD_CREDIT };
  if (status === 413) {
    const remedy = "send fewer or smaller frames, or raise the body limit of the proxy in front of the server";
    return { reason: "REQUEST_TOO_LARGE", remedy };
  }
  if (status === 404 || status === 405) return { kind: "rejected", reason: "NOT_FOUND" };
  if (status === 429) return { kind: "busy", reason: "RATE_LIMITED" };
  if (status === 529) return { kind: "busy", reason: "OVERLOADED" };
  const kind = status >= 502 ? "away" : status >= 500 || status === 408 ? "transient" : "rejected";
  return { kind, reason: "HTTP_ERROR" };
}

/** In the order of how much each form can be trusted. */
function askedWaitMs(headers: IncomingHttpHeaders, body: string): number | undefined {
  const spent = ["requests", "tokens"].filter((limit) => headers[`x-ratelimit-remaining-${limit}`] === "0");
  return [
    Number(headers["retry-after-ms"]),
    (retryAfterSeconds(headers) ?? 0) * 1000,
    durationMs(/"retryDelay":\s*"([^"]*)"/.exec(body)?.[1]),
    Math.max(...spent.map((limit) => durationMs(headers[`x-ratelimit-reset-${limit}`]))),
  ].find((ms) => ms > 0 && Number.isFinite(ms));
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Parses durations such as "36s", "6m0s" or "1.5s". */
function durationMs(text: string | string[] = ""): number {
  const terms = [...String(text).matchAll(/([\d.]{1,20})(ms|s|m|h)/g)];
  return terms.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}

const errorSchema = z.union([
  // OpenRouter, with the provider's own message.
  z
    .object({ error: z.object({ message: z.string(), metadata: z.object({ raw: z.string() }) }) })
    .transform(({ error }) => `${error.message}: ${error.metadata.raw}`),
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.string() }).transform(({ error }) => error),
  z.object({ message: z.string() }).transform(({ message }) => message),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
]);

function saidIn(body: string): string {
  return errorSchema.safeParse(parseJson(body)).data ?? body;
}

/** What a server said was wrong. Servers echo their input, so it is cut short. */
export function errorText(body: string): string {
  const text = saidIn(body).replace(/\s+/g, " ").trim();
  return text.length > ERROR_CHARACTERS ? `${text.slice(0, ERROR_CHARACTERS)}…` : text || "(an empty body)";
}
