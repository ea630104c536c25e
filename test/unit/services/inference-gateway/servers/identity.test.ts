import { expect, test } from "vitest";
import { profileOfHost } from "../../../../../services/inference-gateway/servers/profiles.ts";
import { anthropic, anthropicError, gemini, geminiError, openai } from "../../../../support/stand-ins/hosted.ts";
import { chatError, llamaCpp, ollama, plain, sglang, transformers } from "../../../../support/stand-ins/self-hosted.ts";
import { connected } from "../../../../support/stand-ins/serve.ts";
import { vllm } from "../../../../support/stand-ins/vllm.ts";

const withRoutes = (standIn, routes) => ({ ...standIn, routes: { ...standIn.routes, ...routes } });
const count = ({ requests }, route) => requests.filter((request) => request.route === route).length;

test.each([
  ["vllm", vllm, "/weights/step-1", 65_536],
  ["sglang", sglang, "/weights/step-1", 32_768],
  ["llama-cpp", llamaCpp, "/weights/m.gguf (500 bytes)", 4096],
  ["transformers", transformers, "m", undefined],
  ["ollama", ollama, "m:latest (0123456789ab)", undefined],
  ["openai-compatible", plain, "m", undefined],
  ["openai", openai, "gpt-4o", undefined],
  ["anthropic", anthropic, "claude-20260101", 200_000],
  ["gemini", gemini, "models/gemini-2.5-flash (version 001)", 1_048_576],
])(
  "%s is identified without a call, alike after a restart, and then answers",
  async (profile, standIn, serves, contextTokens) => {
    const { identity, server, ask } = await connected(standIn());
    expect(identity).toEqual({ profile, serves, contextTokens });
    expect(server.requests.filter(({ body }) => body)).toEqual([]);
    expect((await connected(standIn())).identity).toEqual(identity);
    const reply = { text: "B", finish: "stop", promptTokens: 100, completionTokens: 2, cachedTokens: 64 };
    // Only vLLM's stand-in counts its prompt.
    const counted = profile === "vllm" && { promptTokens: 4, cachedTokens: undefined };
    expect((await ask()).reply).toEqual({ ...reply, ...counted });
  },
);

test.each([
  ["https://api.openai.com/v1", "openai"],
  ["https://eu.api.openai.com/v1", "openai"],
  ["https://api.anthropic.com/v1", "anthropic"],
  ["https://generativelanguage.googleapis.com/v1beta", "gemini"],
  ["https://generativelanguage.googleapis.com/v1beta/openai", undefined],
  ["https://api.openai.com.example/v1", undefined],
])("the text of %s names the profile %s", (endpoint, name) => {
  expect(profileOfHost(endpoint)?.name).toBe(name);
});

test("a named profile wins over what the server says", async () => {
  expect((await connected(plain(), { profile: "vllm" })).identity).toMatchObject({ profile: "vllm", serves: "m" });
});

test("other weights under the same name are told apart", async () => {
  expect((await connected(vllm({ root: "/weights/step-2" }))).identity.serves).toBe("/weights/step-2");
  const { server, identify } = await connected(sglang());
  server.routes["GET /model_info"] = { body: { model_path: "/weights/step-1", weight_version: "7" } };
  expect((await identify()).identity.serves).toBe("/weights/step-1 (version 7)");
});

test.each([
  [vllm, "tuned", 65_536],
  [sglang, "m:tuned", 32_768],
])("an adapter is known together with its base (%#)", async (standIn, servedModel, contextTokens) => {
  const { identity } = await connected(standIn(), { servedModel });
  expect(identity).toMatchObject({ serves: "/weights/step-1 + /adapters/a", contextTokens });
});

test.each([
  ["vllm", vllm()],
  ["sglang", sglang()],
  ["llama-cpp", llamaCpp()],
  ["transformers", transformers()],
  ["ollama", ollama()],
  ["openai", withRoutes(openai(), { "GET /v1/models/x": chatError(404, "The model 'x' does not exist") })],
  ["anthropic", withRoutes(anthropic(), { "GET /v1/models/x": anthropicError(404, "not_found_error", "model: x") })],
  ["gemini", withRoutes(gemini(), { "GET /v1beta/models/x": geminiError(404, "NOT_FOUND", "models/x is not found") })],
])("%s: an unknown model is permanent, and names the flag", async (_, standIn) => {
  const { fault } = await connected(standIn, { servedModel: "x" });
  expect(fault).toMatchObject({ kind: "permanent", reason: "MODEL_UNKNOWN" });
  expect(fault.message).toContain("--served-model");
});

test.each([
  [openai, "authorization"],
  [anthropic, "x-api-key"],
  [gemini, "x-goog-api-key"],
])("a refused key is permanent (%#)", async (standIn, header) => {
  const wrong = standIn();
  for (const [route, answer] of Object.entries(wrong.routes)) {
    wrong.routes[route] = (request) => answer({ ...request, headers: { [header]: "another" } });
  }
  expect((await connected(wrong)).fault).toMatchObject({ kind: "permanent", reason: "KEY_REFUSED" });
});

test.each([vllm, sglang, llamaCpp, transformers])("a failing health route means away (%#)", async (standIn) => {
  const { fault } = await connected(withRoutes(standIn(), { "GET /health": { status: 503 } }));
  expect(fault.kind).toBe("away");
});

test("llama-server is away while it loads", async () => {
  const loading = chatError(503, "Loading model", { type: "unavailable_error" });
  const { fault } = await connected(withRoutes(llamaCpp(), { "GET /v1/models": loading, "GET /health": loading }));
  expect(fault).toMatchObject({ kind: "away", reason: "LOADING" });
});

test("a proxy may hide the routes beside /v1, but a passing fault of one never changes the identity", async () => {
  const hidden = withRoutes(llamaCpp(), { "GET /health": { status: 403 }, "GET /props": { status: 404 } });
  expect((await connected(hidden)).identity.serves).toBe("a (500 bytes)");
  expect((await connected(withRoutes(llamaCpp(), { "GET /props": { status: 500 } }))).fault.kind).toBe("transient");
});

test.each([
  ["SGLang's slow health check", sglang, "GET /health"],
  ["a hosted API's model", anthropic, "GET /v1/models/claude"],
])("%s is asked for again only after an outage", async (_, standIn, route) => {
  const { server, identify, ask } = await connected(standIn());
  await identify();
  expect(count(server, route)).toBe(1);
  server.next = { status: 502 };
  await ask();
  await identify();
  expect(count(server, route)).toBe(2);
});

test("a key that may not look models up is tried on one token, once", async () => {
  const refusal = chatError(403, "Missing scopes: api.model.read");
  const { identity, server, identify } = await connected(withRoutes(openai(), { "GET /v1/models/gpt-4o": refusal }));
  await identify();
  expect(identity.serves).toBe("gpt-4o");
  expect(count(server, "POST /v1/chat/completions")).toBe(1);
});

test("an endpoint's query goes with every request", async () => {
  const { server } = await connected({ ...llamaCpp(), base: "/v1?tenant=a" });
  expect(server.requests.map(({ url }) => url)).toEqual([
    "/v1/models?tenant=a",
    "/health?tenant=a",
    "/props?tenant=a&model=a",
  ]);
});
