// The Gemini API's generateContent.
import * as z from "zod";
import type { Fields } from "../../../../core/evaluation/serving/extra-body.ts";
import { letterProbabilities } from "../../../../core/scoring/answers/letter-probabilities.ts";
import type { Finish, Reply } from "../../../../protos/types.ts";
import { lenient, Spliced, someCount, someText } from "../json.ts";
import type { LoadedPart, ModelRequest } from "../model-server.ts";
import { splitSystem, type Wire } from "./wire.ts";

export const generateContentWire: Wire = {
  path: (model) => `${modelPath(model)}:generateContent`,
  headers: (apiKey): Record<string, string> => (apiKey ? { "x-goog-api-key": apiKey } : {}),
  conversation({ messages }) {
    const { system, turns } = splitSystem(messages);
    return {
      systemInstruction: system && { parts: [{ text: system }] },
      contents: turns.map(({ role, parts }) => ({
        role: role === "assistant" ? "model" : "user",
        parts: parts.flatMap(partsOf),
      })),
    };
  },
  readReply,
};

export function modelPath(model: string): string {
  return `/models/${encodeURIComponent(model.replace(/^models\//, ""))}`;
}

function partsOf(part: LoadedPart): Fields[] {
  const inline = (mimeType: string, data: Buffer): Fields => ({ inlineData: { mimeType, data: new Spliced(data) } });
  if (typeof part === "string") return [{ text: part }];
  if (Array.isArray(part)) return part.map((frame) => inline("image/jpeg", frame));
  return [{ ...inline("video/mp4", part.mp4), videoMetadata: { fps: 1 / part.frameSeconds } }];
}

/** Its JSON leaves out a field whose value is zero or empty, such as the logarithm of a certain token. */
const tokenSchema = z
  .object({ token: z.string().default(""), logProbability: z.number().default(0) })
  .transform(({ token, logProbability }) => ({ token, logprob: logProbability }));

const candidateSchema = z.object({
  finishReason: z.string(),
  content: lenient(z.object({ parts: z.array(z.object({ text: someText, thought: lenient(z.boolean()) })) })),
  logprobsResult: lenient(
    z.object({
      chosenCandidates: z.array(tokenSchema),
      topCandidates: z.array(z.object({ candidates: z.array(tokenSchema).default([]) })),
    }),
  ),
});

const responseSchema = z.object({
  candidates: z.array(candidateSchema).default([]),
  promptFeedback: lenient(z.object({ blockReason: z.string() })),
  usageMetadata: lenient(
    z.object({
      promptTokenCount: someCount,
      cachedContentTokenCount: someCount,
      candidatesTokenCount: someCount,
      thoughtsTokenCount: someCount,
    }),
  ),
});

const WITHHELD = /SAFETY|PROHIBITED|RECITATION|BLOCKLIST|SPII|LANGUAGE|OTHER/;

/** Undefined for a failure of the service, such as MALFORMED_RESPONSE. */
function finishOf(reason = ""): Finish | undefined {
  if (reason === "STOP") return "stop";
  if (reason === "MAX_TOKENS") return "length";
  return WITHHELD.test(reason) ? "refusal" : undefined;
}

function readReply(json: unknown, { generation }: ModelRequest): Reply | undefined {
  const { data } = responseSchema.safeParse(json);
  if (!data) return undefined;
  const { candidates, promptFeedback: blocked, usageMetadata: usage } = data;
  const { finishReason, content, logprobsResult: logprobs } = candidates[0] ?? {};
  const finish = blocked ? "refusal" : finishOf(finishReason);
  if (!finish) return undefined;
  const written = (isThought: boolean): string =>
    (content?.parts ?? []).map(({ text, thought = false }) => (thought === isThought ? text : "")).join("");
  const text = written(false);
  const steps = logprobs?.chosenCandidates.map(({ token }, index) => ({
    token,
    likeliest: logprobs.topCandidates[index]?.candidates ?? [],
  }));
  return {
    text,
    finish,
    reasoning: written(true) || undefined,
    promptTokens: usage?.promptTokenCount,
    // Thinking is paid for as output, but counted apart from it.
    completionTokens: usage && (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
    cachedTokens: usage?.cachedContentTokenCount,
    optionProbabilities: generation.optionProbabilities ? letterProbabilities(text, steps) : undefined,
  };
}
