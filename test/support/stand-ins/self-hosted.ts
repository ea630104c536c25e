// The routes and shapes of the self-hosted servers, written from their sources. None of them runs a model.
import { completion } from "../model-server.ts";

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

const list = (...data) => ({ body: { object: "list", data } });
const CHAT = "POST /v1/chat/completions";

export const plain = () => ({
  model: "m",
  routes: { "GET /v1/models": list({ id: "m", owned_by: "acme" }), [CHAT]: chatReply() },
});

/**
 * `seen` holds, for each request, the media that the model would get: images, lists of frames, or files. `images` is
 * its cache by uuid, which it trusts over any bytes.
 */
export function vllm({ root = "/weights/step-1" } = {}) {
  const seen = [];
  const images = new Map();
  function chat({ body }) {
    const given = body.messages.flatMap(({ content }) => content);
    const miss = given
      .filter(({ uuid }) => uuid)
      .findIndex((part) => part.image_url === null && !images.has(part.uuid));
    if (miss >= 0) return chatError(400, `Cache miss for image at index ${miss} but data is not provided.`);
    for (const part of given) if (part.uuid && !images.has(part.uuid)) images.set(part.uuid, part);
    const parts = given.map((part) => images.get(part.uuid) ?? part);
    const kept = body.media_io_kwargs?.video?.num_frames ?? 32;
    const media = parts.flatMap(({ image_url, video_url }) => {
      if (!image_url && !video_url) return [];
      const [kind, ...data] = (image_url ?? video_url).url.split(",");
      const bytes = data.map((one) => Buffer.from(one, "base64"));
      if (kind === "data:video/jpeg;base64") return [{ frames: bytes.slice(0, kept) }];
      return [kind === "data:video/mp4;base64" ? { mp4: bytes[0], kept } : { image: bytes[0] }];
    });
    seen.push({ media, text: parts.flatMap((part) => part.text ?? []).join("") });
    const logprobs = body.logprobs ? chatLogprobs(["B", { B: 0.5, A: 0.25, I: 0.125 }]) : null;
    const prompt = parts.map((part) => part.text ?? (part.type ? "<media>" : part)).join("");
    return { body: { ...chatReply({}, { logprobs }).body, prompt_text: body.return_prompt_text ? prompt : null } };
  }
  const card = { owned_by: "vllm", created: Math.random() };
  const models = list(
    { ...card, id: "m", root, parent: null, max_model_len: 65_536 },
    { ...card, id: "tuned", root: "/adapters/a", parent: "m", max_model_len: null },
  );
  return { model: "m", seen, images, routes: { "GET /health": {}, "GET /v1/models": models, [CHAT]: chat } };
}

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
