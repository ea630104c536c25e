// The OpenAI chat completions protocol, as vLLM, SGLang, llama.cpp and others speak it.
import { z } from "zod";
import { CALIBRATION_FINGERPRINT } from "../../../core/calibration.ts";
import type { Finish, Generation, Reply } from "../../../protos/types.ts";
import type { LoadedMessage } from "./model-server.ts";

const IMAGE_START = '{"type":"image_url","image_url":{"url":"data:image/jpeg;base64,';
const IMAGE_END = '"}}';

export function apiUrl(endpoint: string, path: string): URL {
  const url = new URL(endpoint);
  url.pathname = url.pathname.replace(/\/*$/, path);
  return url;
}

/** The request's JSON in pieces, with the cached frames among them as they are. */
export function chatBody(model: string, messages: LoadedMessage[], { temperature, maxTokens }: Generation): Buffer[] {
  const pieces: Buffer[] = [];
  let text = `${JSON.stringify({ model, temperature, max_tokens: maxTokens }).slice(0, -1)},"messages":[`;
  for (const [index, { role, parts }] of messages.entries()) {
    text += `${index > 0 ? "," : ""}{"role":"${role}","content":`;
    // Plain text is the one form that every chat template takes.
    if (parts.length === 1 && typeof parts[0] === "string") {
      text += `${JSON.stringify(parts[0])}}`;
      continue;
    }
    let separator = "[";
    for (const part of parts.flat()) {
      if (typeof part === "string") {
        text += separator + JSON.stringify({ type: "text", text: part });
      } else if (Buffer.isBuffer(part)) {
        pieces.push(Buffer.from(text + separator + IMAGE_START), part);
        text = IMAGE_END;
      }
      separator = ",";
    }
    text += "]}";
  }
  return [...pieces, Buffer.from(`${text}]}`)];
}

const tokenCount = z.int32().min(0).optional().catch(undefined);
const optionalText = z.string().nullish().catch(undefined);

const completionSchema = z.object({
  system_fingerprint: optionalText,
  choices: z.tuple(
    [
      z.object({
        finish_reason: optionalText,
        message: z.object({
          content: z.union([z.string(), z.array(z.object({ type: optionalText, text: optionalText }))]).nullish(),
          refusal: optionalText,
          reasoning: optionalText,
          reasoning_content: optionalText,
        }),
      }),
    ],
    z.unknown(),
  ),
  usage: z
    .object({
      prompt_tokens: tokenCount,
      completion_tokens: tokenCount,
      prompt_tokens_details: z.object({ cached_tokens: tokenCount }).nullish().catch(undefined),
    })
    .nullish()
    .catch(undefined),
});

const FINISHES = new Map<unknown, Finish>([
  ["length", "length"],
  ["content_filter", "refusal"],
]);

/** Undefined when the body is no completion, or one that the server broke off. */
export function readCompletion(body: string): Reply | undefined {
  const { data } = completionSchema.safeParse(parseJson(body));
  if (!data) return undefined;
  const [{ message, finish_reason: reason }] = data.choices;
  if (reason === "abort" || reason === "error") return undefined;
  const { content } = message;
  const text = Array.isArray(content)
    ? content.map((part) => (part.type === "text" ? part.text : "")).join("")
    : content;
  return {
    text: text || message.refusal || "",
    finish: message.refusal ? "refusal" : (FINISHES.get(reason) ?? "stop"),
    reasoning: message.reasoning || message.reasoning_content || undefined,
    promptTokens: data.usage?.prompt_tokens,
    completionTokens: data.usage?.completion_tokens,
    cachedTokens: data.usage?.prompt_tokens_details?.cached_tokens,
    calibration: data.system_fingerprint === CALIBRATION_FINGERPRINT || undefined,
  };
}

const modelListSchema = z.object({ data: z.array(z.object({ id: z.string(), root: optionalText })) });

export function readModelList(body: string): { id: string; root?: string | null }[] | undefined {
  return modelListSchema.safeParse(parseJson(body)).data?.data;
}

const errorSchema = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.string() }).transform(({ error }) => error),
  z.object({ message: z.string() }).transform(({ message }) => message),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
]);

const ERROR_CHARACTERS = 300;

/** What a server said was wrong. Servers echo their input, so it is cut short. */
export function errorText(body: string): string {
  const said = errorSchema.safeParse(parseJson(body)).data ?? body;
  const text = said.replace(/\s+/g, " ").trim();
  return text.length > ERROR_CHARACTERS ? `${text.slice(0, ERROR_CHARACTERS)}…` : text || "(an empty body)";
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
