// Anthropic's Messages API.
import * as z from "zod";
import type { Fields } from "../../../../core/evaluation/serving/extra-body.ts";
import type { Finish, Reply } from "../../../../protos/types.ts";
import { lenient, Spliced, someCount, someText } from "../json.ts";
import type { LoadedPart } from "../model-server.ts";
import { splitSystem, type Wire } from "./wire.ts";

const API_VERSION = "2026-10-21";

export const messagesWire: Wire = {
  path: () => "/messages",
  headers: (apiKey) => ({ "anthropic-version": API_VERSION, ...(apiKey && { "x-api-key": apiKey }) }),
  conversation({ messages }, model) {
    const { system, turns } = splitSystem(messages);
    return { model, system, messages: turns.map(({ role, parts }) => ({ role, content: parts.flatMap(blocksOf) })) };
  },
  readReply,
};

function blocksOf(part: LoadedPart): Fields[] {
  if (typeof part === "string") return [{ type: "text", text: part }];
  if (!Array.isArray(part)) throw new RangeError("The Messages API takes no video");
  return part.map((frame) => ({
    type: "image",
    source: { type: "base64", media_type: "image/jpeg", data: new Spliced(frame) },
  }));
}

const messageSchema = z.object({
  content: z.array(z.object({ text: someText, thinking: someText })),
  stop_reason: z.string(),
  usage: lenient(
    z.object({
      input_tokens: z.int32().min(0),
      output_tokens: someCount,
      cache_read_input_tokens: someCount,
      cache_creation_input_tokens: someCount,
    }),
  ),
});

const FINISHES = new Map<string, Finish>([
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["refusal", "refusal"],
]);

function readReply(json: unknown): Reply | undefined {
  const { data } = messageSchema.safeParse(json);
  if (!data) return undefined;
  const { content, stop_reason: reason, usage } = data;
  return {
    text: content.map(({ text }) => text).join(""),
    finish: FINISHES.get(reason) ?? "stop",
    reasoning: content.map(({ thinking }) => thinking).join("") || undefined,
    // Its count of input leaves out what was read from the cache, and what was written to it.
    promptTokens:
      usage && usage.input_tokens + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0),
    completionTokens: usage?.output_tokens,
    cachedTokens: usage?.cache_read_input_tokens,
  };
}
