// The routes and shapes of the self-hosted servers, written from their sources. None of them runs a model.
import { completion } from "./model-server.ts";

const USAGE = { prompt_tokens: 100, completion_tokens: 2, prompt_tokens_details: { cached_tokens: 64 } };

export const chatReply = (message = {}, choice = {}) => ({
  body: { ...completion("B", { message: { content: "B", ...message }, ...choice }), usage: USAGE },
});

/** Each step is the token that was written, and the probabilities of the likeliest. */
export const chatLogprobs = (...steps) => ({
  content: steps.map(([token, likeliest = { [token]: 1 }]) => ({
    token,
    top_logprobs: Object.entries(likeliest).map(([token, chance]) => ({ token, logprob: Math.log(chance) })),
  })),
});

export const chatError = (status, message, more = {}, headers = {}) => ({
  status,
  headers,
  body: { error: { message, type: "BadRequestError", param: null, code: status, ...more } },
});

export const sglangError = (status, message) => ({
  status,
  body: { object: "error", message, type: "BadRequestError", param: null, code: status },
});

export const list = (...data) => ({ body: { object: "list", data } });
export const CHAT = "POST /v1/chat/completions";

export const plain = () => ({
  model: "m",
  routes: { "GET /v1/models": list({ id: "m", owned_by: "acme" }), [CHAT]: chatReply() },
});

export const sglang = () => ({
  model: "m",
  routes: {
    "GET /health": {},
    "GET /v1/models": list(
      { id: "m", owned_by: "sglang", root: "m", max_model_len: 32_768 },
      { id: "tuned", owned_by: "sglang", root: "/adapters/a", parent: "m" },
    ),
    "GET /model_info": { body: { model_path: "/weights/step-1", weight_version: "default" } },
    [CHAT]: chatReply(),
  },
});

export const llamaCpp = () => ({
  model: "m",
  routes: {
    "GET /health": { body: { status: "ok" } },
    "GET /v1/models": list({ id: "a", aliases: ["a", "m"], owned_by: "llamacpp", meta: { size: 500 } }),
    "GET /props": { body: { model_path: "/weights/m.gguf", default_generation_settings: { n_ctx: 4096 } } },
    [CHAT]: chatReply(),
  },
});

const TRANSFORMERS_FIELDS = ["model", "messages", "temperature", "max_tokens", "chat_template_kwargs", "seed"];

export const transformers = () => ({
  model: "m",
  routes: {
    "GET /health": { body: { status: "ok" } },
    "GET /v1/models": list({ id: "m", owned_by: "local", created: 0, status: { value: "loaded" } }),
    [CHAT]: ({ body }) => {
      const unknown = Object.keys(body).filter((name) => !TRANSFORMERS_FIELDS.includes(name));
      const refusal = (status, detail) => ({ status, body: { detail } });
      if (unknown.length > 0) return refusal(422, `Unexpected fields in the request: {'${unknown}'}`);
      return body.model === "m" ? chatReply() : refusal(400, `Server is pinned to 'm'; requested '${body.model}'.`);
    },
  },
});

export const ollama = () => ({
  model: "m",
  routes: {
    "GET /v1/models": list({ id: "m:latest", owned_by: "library" }),
    "GET /api/tags": { body: { models: [{ name: "m:latest", digest: "0123456789abcdef" }] } },
    [CHAT]: chatReply(),
  },
});
