// The routes and shapes of the hosted APIs, written from their SDKs and documentation.
import { chatError, chatReply } from "./self-hosted.ts";
import { KEY } from "./serve.ts";

const guarded = (header, value, refusal) => (answer) => (request) =>
  request.headers[header] !== value ? refusal : typeof answer === "function" ? answer(request) : answer;

export function openai(model = "gpt-4o") {
  const keyed = guarded("authorization", `Bearer ${KEY}`, chatError(401, "Incorrect API key provided"));
  function chat({ body }) {
    const reasons = model.startsWith("gpt-5") && body.reasoning_effort !== "none";
    const refused = ["max_tokens", ...(reasons ? ["temperature"] : [])].find((name) => name in body);
    return refused ? chatError(400, `'${refused}' is not supported`, { code: "unsupported_parameter" }) : chatReply();
  }
  const routes = {
    [`GET /v1/models/${model}`]: keyed({ body: { id: model } }),
    "POST /v1/chat/completions": keyed(chat),
  };
  return { model, profile: "openai", routes };
}

/** It lists base models, and not the deployment. */
export function azure(base) {
  const chat = ({ body }) =>
    "max_tokens" in body ? chatError(400, "Unsupported parameter: 'max_tokens'") : chatReply();
  const routes = {
    "GET /openai/v1/models": { body: { data: [{ id: "gpt-4o", lifecycle_status: "generally-available" }] } },
    [`POST ${base}/chat/completions`]: chat,
  };
  return { model: "mine", base, routes };
}

export const anthropicError = (status, type, message, more = {}, headers = {}) => ({
  status,
  headers,
  body: { type: "error", error: { type, message, ...more }, request_id: "req_1" },
});

export const anthropicReply = (more = {}) => ({
  body: {
    content: [{ type: "text", text: "B" }],
    stop_reason: "end_turn",
    usage: { input_tokens: 30, cache_creation_input_tokens: 6, cache_read_input_tokens: 64, output_tokens: 2 },
    ...more,
  },
});

export function anthropic({ contextTokens = 200_000 } = {}) {
  const keyed = guarded("x-api-key", KEY, anthropicError(401, "authentication_error", "invalid x-api-key"));
  const routes = {
    "GET /v1/models/claude": keyed({ body: { id: "claude-20260101", max_input_tokens: contextTokens } }),
    "POST /v1/messages": keyed(anthropicReply()),
  };
  return { model: "claude", profile: "anthropic", routes };
}

export const geminiError = (code, status, message, ...details) => ({
  status: code,
  body: JSON.stringify({ error: { code, message, status, details } }, null, 2),
});

export const geminiReply = (candidate = {}) => ({
  body: {
    candidates: [{ content: { role: "model", parts: [{ text: "B" }] }, finishReason: "STOP", ...candidate }],
    usageMetadata: {
      promptTokenCount: 100,
      cachedContentTokenCount: 64,
      candidatesTokenCount: 1,
      thoughtsTokenCount: 1,
    },
  },
});

export function gemini() {
  const badKey = geminiError(400, "INVALID_ARGUMENT", "API key not valid.", { reason: "API_KEY_INVALID" });
  const keyed = guarded("x-goog-api-key", KEY, badKey);
  const model = { name: "models/gemini-2.5-flash", version: "001", inputTokenLimit: 1_048_576 };
  const routes = {
    "GET /v1beta/models/gemini-2.5-flash": keyed({ body: model }),
    "POST /v1beta/models/gemini-2.5-flash:generateContent": keyed(geminiReply()),
  };
  return { model: "gemini-2.5-flash", profile: "gemini", base: "/v1beta", routes };
}
