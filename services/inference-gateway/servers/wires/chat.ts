// OpenAI's chat completions, as vLLM, SGLang, llama.cpp and others speak them too.
import * as z from "zod";
import { CALIBRATION_FINGERPRINT } from "../../../../core/evaluation/serving/calibration.ts";
import type { Fields } from "../../../../core/evaluation/serving/extra-body.ts";
import { LIKELIEST_TOKENS, letterProbabilities } from "../../../../core/scoring/answers/letter-probabilities.ts";
import type { Finish, Generation } from "../../../../protos/types.ts";
import { lenient, Spliced, someCount, someText } from "../json.ts";
import { atLeastTwo, type LoadedPart, type ModelRequest, type ServerReply } from "../model-server.ts";
import type { Wire } from "./wire.ts";

export const chatWire: Wire = {
  path: () => "/chat/completions",
  headers: (apiKey): Record<string, string> => (apiKey ? { authorization: `Bearer ${apiKey}` } : {}),
  conversation: (request, model) => ({
    model,
    messages: request.messages.map(({ role, parts }) => ({
      role,
      // Plain text is the one form that every chat template takes.
      content:
        parts.length === 1 && typeof parts[0] === "string"
          ? parts[0]
          : parts.flatMap((part) => contentOf(part, request)),
    })),
  }),
  readReply,
};

/** The temperature is always sent, since a server would otherwise use the checkpoint's default. */
export function chatFields({ temperature, maxTokens, optionProbabilities }: Generation): Fields {
  const logprobs = optionProbabilities ? { logprobs: true, top_logprobs: LIKELIEST_TOKENS } : {};
  return { temperature, max_tokens: maxTokens, ...logprobs };
}

/** The variables that a self-hosted server hands to the chat template. */
export function templateFields({ thinking }: Generation, more: Fields = {}): Fields {
  const variables = { ...(thinking && { enable_thinking: thinking === "on" }), ...more };
  return Object.keys(variables).length > 0 ? { chat_template_kwargs: variables } : {};
}

export function reasoningEffort({ thinking }: Generation): Fields {
  return thinking ? { reasoning_effort: thinking === "on" ? "medium" : "none" } : {};
}

function contentOf(part: LoadedPart, { generation, identifyFrame }: ModelRequest): Fields[] {
  const media = (type: string, ...url: (string | Buffer)[]): Fields => ({ type, [type]: { url: new Spliced(...url) } });
  if (typeof part === "string") return [{ type: "text", text: part }];
  if (!Array.isArray(part)) return [media("video_url", "data:video/mp4;base64,", part.mp4)];
  if (generation.delivery === "frame-lists") {
    return [media("video_url", "data:video/jpeg;base64", ...atLeastTwo(part).flatMap((frame) => [",", frame]))];
  }
  return part.map((frame) => {
    const { id, isHeld } = identifyFrame?.(frame) ?? {};
    // vLLM wants the key even when it is null.
    const image = isHeld ? null : { url: new Spliced("data:image/jpeg;base64,", frame) };
    return { type: "image_url", image_url: image, uuid: id };
  });
}

/** llama.cpp writes the logarithm of zero as null. */
const tokenSchema = z.object({ token: z.string(), logprob: z.number().catch(Number.NEGATIVE_INFINITY) });

const completionSchema = z.object({
  system_fingerprint: someText,
  prompt_text: someText,
  choices: z.tuple(
    [
      z.object({
        finish_reason: someText,
        message: z.object({
          content: z.union([z.string(), z.array(z.object({ type: someText, text: someText }))]).nullish(),
          refusal: someText,
          reasoning: someText,
          reasoning_content: someText,
        }),
        logprobs: lenient(
          z.object({ content: z.array(z.object({ token: z.string(), top_logprobs: z.array(tokenSchema) })) }),
        ),
      }),
    ],
    z.unknown(),
  ),
  usage: lenient(
    z.object({
      prompt_tokens: someCount,
      completion_tokens: someCount,
      prompt_tokens_details: lenient(z.object({ cached_tokens: someCount })),
    }),
  ),
});

const FINISHES = new Map<unknown, Finish>([
  ["length", "length"],
  ["content_filter", "refusal"],
]);

function readReply(json: unknown, { generation, echoPrompt, echoLogprobs }: ModelRequest): ServerReply | undefined {
  const { data } = completionSchema.safeParse(json);
  if (!data) return undefined;
  const [{ message, finish_reason: reason, logprobs }] = data.choices;
  if (reason === "abort" || reason === "error") return undefined;
  const { content, refusal } = message;
  const said = Array.isArray(content)
    ? content.map((part) => (part.type === "text" ? part.text : "")).join("")
    : content;
  const text = said || refusal || "";
  const reasoning = message.reasoning || message.reasoning_content || undefined;
  // A proxy gives this when the server behind it has failed.
  if (!text && !reasoning && !reason && !data.usage?.completion_tokens) return undefined;
  const steps = logprobs?.content.map(({ token, top_logprobs }) => ({ token, likeliest: top_logprobs }));
  return {
    text,
    finish: refusal ? "refusal" : (FINISHES.get(reason) ?? "stop"),
    reasoning,
    promptTokens: data.usage?.prompt_tokens,
    completionTokens: data.usage?.completion_tokens,
    cachedTokens: data.usage?.prompt_tokens_details?.cached_tokens,
    calibration: data.system_fingerprint === CALIBRATION_FINGERPRINT || undefined,
    optionProbabilities: generation.optionProbabilities ? letterProbabilities(text, steps) : undefined,
    promptText: echoPrompt ? data.prompt_text : undefined,
    likeliest: echoLogprobs ? steps?.[0]?.likeliest : undefined,
  };
}
