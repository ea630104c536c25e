import { expect, test } from "vitest";
import { CANARY } from "../../../../../services/inference-gateway/servers/model-server.ts";
import { anthropic, anthropicError, gemini, geminiError, openai } from "../../../../support/stand-ins/hosted.ts";
import {
  chatError,
  llamaCpp,
  plain,
  sglang,
  sglangError,
  transformers,
} from "../../../../support/stand-ins/self-hosted.ts";
import { clip, connected, KEY } from "../../../../support/stand-ins/serve.ts";
import { vllm } from "../../../../support/stand-ins/vllm.ts";

async function faultOf(standIn, answer) {
  const { server, ask } = await connected(standIn());
  server.next = answer;
  return (await ask()).fault;
}

const invalid = (message) => anthropicError(400, "invalid_request_error", message);
const retryIn = (retryDelay) => ({ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay });
const quota = (quotaId) => ({ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] });
const exhausted = (...details) => geminiError(429, "RESOURCE_EXHAUSTED", "You exceeded your quota.", ...details);
const limited = (headers) => chatError(429, "Rate limit reached", { code: "rate_limit_exceeded" }, headers);

// biome-ignore format: a table
test.each([
  ["TOO_MANY_IMAGES", "--limit-mm-per-prompt", vllm, chatError(400, "At most 8 image(s) may be provided in one prompt.")],
  ["TOO_MANY_IMAGES", "--delivery mp4", vllm, chatError(400, "At most 1 video(s) may be provided in one prompt.")],
  ["IMAGES_UNSUPPORTED", "takes images", vllm, chatError(400, "At most 0 image(s) may be provided in one prompt.")],
  ["CONTEXT_OVERFLOW", "--max-model-len", vllm, chatError(400, "This model's maximum context length is 4096 tokens.")],
  ["CONTEXT_OVERFLOW", "--max-model-len", vllm, chatError(400, "It is longer than the maximum model length of 4096.")],
  ["MEDIA_TOO_LARGE", "--max-num-batched-tokens", vllm, chatError(400, "It exceeds the encoder cache size 2048.")],
  ["MODEL_UNKNOWN", "--served-model", vllm, chatError(404, "The model `m` does not exist.")],
  ["CONTEXT_OVERFLOW", "--context-length", sglang, sglangError(400, "It is longer than the model's context length")],
  ["CONTEXT_OVERFLOW", "--context-length", sglang, sglangError(400, "Input length (9 tokens) exceeds the maximum allowed length (8 tokens).")],
  ["CONTEXT_OVERFLOW", "--context-length", sglang, sglangError(400, "Multimodal prompt is too long after expanding multimodal tokens.")],
  ["DELIVERY_UNSUPPORTED", "--delivery images", vllm, chatError(400, "At most 0 video(s) may be provided in one prompt.")],
  ["TOO_MANY_IMAGES", "fewer frames", plain, chatError(400, "Exceeded maximum number of images (50) allowed in the request.")],
  ["KEY_REFUSED", "Key limit exceeded", plain, chatError(403, "Key limit exceeded")],
  ["CONTEXT_OVERFLOW", "context length is 8", plain, { body: { error: { code: 400, message: "Provider returned error", metadata: { raw: "The context length is 8" } } } }],
  ["TOO_MANY_IMAGES", "--limit-mm-data-per-request", sglang, sglangError(400, "Image count 60 exceeds limit 8")],
  ["CONTEXT_OVERFLOW", "-c or fewer slots", llamaCpp, chatError(400, "too long", { type: "exceed_context_size_error" })],
  ["IMAGES_UNSUPPORTED", "--mmproj", llamaCpp, chatError(500, "image input is not supported - hint: ...")],
  ["CONTEXT_OVERFLOW", "--max-model-len", transformers, { status: 400, body: { detail: "It has 9 tokens, but the model takes at most 8" } }],
  ["CONTEXT_OVERFLOW", "--frame-size", plain, chatError(400, "too long", { code: "context_length_exceeded" })],
  ["REQUEST_TOO_LARGE", "proxy", plain, { status: 413, body: "<html>Request Entity Too Large</html>" }],
  ["QUOTA_SPENT", "add credit", openai, chatError(429, "No.", { type: "insufficient_quota" })],
  ["QUOTA_SPENT", "add credit", openai, chatError(429, "No.", { code: "credit_balance_exhausted" })],
  ["QUOTA_SPENT", "add credit", openai, chatError(429, "No.", { code: "project_spend_limit_exceeded" })],
  ["QUOTA_SPENT", "add credit", openai, chatError(429, "No.", { code: "organization_usage_limit_exceeded" })],
  ["REQUEST_TOO_LARGE", "--frame-size", openai, chatError(429, "Request too large for gpt-4o on tokens per min")],
  ["SETTING_REFUSED", "--option-probabilities", openai, chatError(403, "You may not request logprobs from this model")],
  ["QUOTA_SPENT", "add credit", anthropic, anthropicError(429, "rate_limit_error", "No.", { details: { error_code: "workspace_spend_limit_reached" } })],
  ["CONTEXT_OVERFLOW", "--frame-size", anthropic, invalid("prompt is too long: 210000 tokens > 200000 maximum")],
  ["SETTING_REFUSED", "--thinking", anthropic, invalid("adaptive thinking is not supported on this model")],
  ["REQUEST_TOO_LARGE", "smaller frames", anthropic, anthropicError(413, "request_too_large", "Too large")],
  ["QUOTA_SPENT", "next day", gemini, exhausted(quota("GenerateRequestsPerDayPerProjectPerModel"), retryIn("36s"))],
  ["CONTEXT_OVERFLOW", "--frame-size", gemini, geminiError(400, "INVALID_ARGUMENT", "The input token count exceeds the maximum number of tokens allowed")],
  ["SETTING_REFUSED", "--option-probabilities", gemini, geminiError(400, "INVALID_ARGUMENT", "Logprobs is not enabled for this model")],
])("%s is permanent, and names %s (%#)", async (reason, remedy, standIn, answer) => {
  const fault = await faultOf(standIn, answer);
  expect(fault).toMatchObject({ kind: "permanent", reason });
  expect(fault.message).toContain(remedy);
});

// biome-ignore format: a table
test.each([
  ["seconds", 7000, plain, limited({ "retry-after": "7" })],
  ["a date, by the server's clock", 90_000, plain, limited({ date: "Mon, 01 Jan 2001 00:00:00 GMT", "retry-after": "Mon, 01 Jan 2001 00:01:30 GMT" })],
  ["nonsense", undefined, plain, limited({ "retry-after": "soon" })],
  ["a negative number", undefined, plain, limited({ "retry-after": "-5" })],
  ["milliseconds, first", 250, openai, limited({ "retry-after-ms": "250", "retry-after": "1" })],
  ["the reset of the limit that is spent", 360_000, openai, limited({ "x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "6m0s", "x-ratelimit-remaining-requests": "9", "x-ratelimit-reset-requests": "1h" })],
  ["slow_down", undefined, openai, chatError(429, "Slow down", { code: "slow_down" })],
  ["Anthropic's seconds", 12_000, anthropic, anthropicError(429, "rate_limit_error", "Slow", {}, { "retry-after": "12" })],
  ["Anthropic's 529", undefined, anthropic, anthropicError(529, "overloaded_error", "Overloaded")],
  ["Gemini's RetryInfo", 36_500, gemini, exhausted(quota("GenerateRequestsPerMinutePerProject"), retryIn("36.5s"))],
  ["Gemini's overload", undefined, gemini, geminiError(503, "UNAVAILABLE", "The model is overloaded.")],
  ["vLLM's full queue", undefined, vllm, chatError(503, "The engine is currently busy and cannot accept new requests.")],
  ["vLLM's backlog", undefined, vllm, chatError(503, "The engine has reached its prefill token backlog limit.")],
  ["OpenRouter's 429 inside a 200", undefined, plain, { body: { error: { code: 429, message: "Rate limit exceeded" } } }],
  ["the same inside a choice", undefined, plain, { body: { choices: [{ finish_reason: "error", message: {}, error: { code: 429 } }] } }],
  ["DashScope's throttle", undefined, plain, chatError(429, "Quota exceeded, see error-code#token-limit", { code: "insufficient_quota" })],
  ["SGLang's full queue", undefined, sglang, sglangError(503, "The request queue is full.")],
])("a server is busy, with a wait from %s", async (_, waitMs, standIn, answer) => {
  const fault = await faultOf(standIn, answer);
  expect([fault.kind, fault.waitMs]).toEqual(["busy", waitMs]);
});

// biome-ignore format: a table
test.each([
  ["refusal", openai, chatError(400, "Your prompt was flagged", { code: "invalid_prompt" })],
  ["refusal", plain, chatError(400, "The response was filtered", { code: "content_filter" })],
  ["refusal", plain, chatError(403, "Your input needs moderation", { metadata: { reasons: ["violence"], flagged_input: "…" } })],
  ["length", openai, chatError(400, "Could not finish the message because max_tokens or model output limit was reached.")],
])("an error that is the model's own %s is a reply (%#)", async (finish, standIn, answer) => {
  const { server, ask } = await connected(standIn());
  server.next = answer;
  expect((await ask()).reply).toMatchObject({ text: "", finish });
});

test("an error that echoes the request is cut short, holds no key, and is not taken for what it echoes", async () => {
  const echo = `1 validation error: ${KEY} What is the maximum context length? ${"x".repeat(5000)}`;
  const { kind, message } = await faultOf(vllm, chatError(400, echo));
  expect(kind).toBe("rejected");
  expect(message).not.toContain(KEY);
  expect(message.length).toBeLessThan(400);
});

test.each([plain, anthropic, gemini])(
  "a 200 that is no reply is a fault, not an empty answer (%#)",
  async (standIn) => {
    expect(await faultOf(standIn, { body: {} })).toMatchObject({ kind: "transient", reason: "REPLY_MALFORMED" });
  },
);

test("a server that refuses the canary's own settings is not given up on", async () => {
  const { server, send } = await connected(openai());
  server.next = chatError(400, "Only the default temperature is supported", { code: "unsupported_value" });
  expect((await send(CANARY)).fault.kind).toBe("rejected");
});

const megabytes = (count) => Buffer.alloc(count * 1e6, "A");

test.each([
  ["TOO_MANY_IMAGES", "at most 100 images, not 101", anthropic, () => clip("a", 101)],
  ["TOO_MANY_IMAGES", "at most 600 images", () => anthropic({ contextTokens: 1e6 }), () => clip("a", 601)],
  ["IMAGE_TOO_LARGE", "not 6 MB an image", anthropic, () => [megabytes(6)]],
  ["REQUEST_TOO_LARGE", "at most 32 MB", anthropic, () => Array(32).fill(megabytes(1))],
  ["TOO_MANY_IMAGES", "at most 1,500 images", openai, () => clip("a", 1501)],
  ["TOO_MANY_IMAGES", "at most 3,600 images", gemini, () => clip("a", 3601)],
  ["REQUEST_TOO_LARGE", "at most 20 MB", gemini, () => ({ mp4: megabytes(20), frames: 60 })],
])("%s is found before anything is sent: %s", async (reason, words, standIn, part) => {
  const { server, ask } = await connected(standIn());
  const { fault } = await ask([part(), "Which?"]);
  expect(fault).toMatchObject({ kind: "permanent", reason });
  expect(fault.message).toContain(words);
  expect(server.requests.filter(({ body }) => body)).toEqual([]);
});

test("a request at the limit is sent", async () => {
  expect((await (await connected(anthropic())).ask([clip("a", 100), "Which?"])).reply.text).toBe("B");
});
